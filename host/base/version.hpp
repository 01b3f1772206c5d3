// Which build this is.
#pragma once

#include <string>
#include <string_view>

namespace shoal {

// The version of an output folder's layout, which result.json and a configuration file carry.
inline constexpr int kFormatVersion = 1;

std::string_view version();

// "unknown" for a build outside a git checkout.
std::string_view commit();

inline std::string build_name() {
  return "shoal " + std::string(version()) + " (" + std::string(commit()) + ")";
}

}  // namespace shoal
