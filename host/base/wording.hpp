// Numbers as the commands and the report show them to a person.
#pragma once

#include <fmt/core.h>

#include <cmath>
#include <cstdint>
#include <string>
#include <string_view>

namespace shoal {

inline std::string with_commas(std::uint64_t count) {
  if (count < 1000) return std::to_string(count);
  return fmt::format("{},{:03}", with_commas(count / 1000), count % 1000);
}

inline std::string counted(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", with_commas(count), noun, count == 1 ? "" : "s");
}

// A bound must not read lower than it is.
inline double rounded_up(double bound) { return std::ceil(bound * 1e4) / 1e4; }

}  // namespace shoal
