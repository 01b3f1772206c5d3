#pragma once

#include <fmt/core.h>

#include <string_view>

#include "shoal/errors.hpp"

namespace shoal {

inline InputError damaged_file(std::string_view file, std::string_view how) {
  return {fmt::format("{} is not as a run leaves it: {}", file, how),
          "Restore the file, or repeat the run"};
}

}  // namespace shoal
