// The inverse of the binary KL divergence.
#pragma once

namespace shoal {

// The largest p with kl(q || p) <= c, rounded upward. A negative c counts as 0, and a NaN gives 1.
double kl_inverse(double q, double c);

}  // namespace shoal
