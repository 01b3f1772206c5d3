// Which build this is.
#pragma once

#include <string_view>

namespace shoal {

std::string_view version();

// "unknown" for a build outside a git checkout.
std::string_view commit();

}  // namespace shoal
