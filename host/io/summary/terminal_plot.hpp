// The risks and the certificate over time, in plain ASCII.
#pragma once

#include <cstddef>
#include <string>

#include "analysis/curves.hpp"

namespace shoal {

// Ends in a blank line, and is empty where fewer than two times have anything to show. `best` is
// the index of the time to mark, if the run has a certificate below 1 there.
std::string terminal_plot(const Curves& curves, std::size_t best);

}  // namespace shoal
