// Fixed maps from grey images to inputs (docs/methods/inputs.md). Stored results name them, so a
// map that changes needs a new name.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace shoal {

inline constexpr std::array<std::string_view, 3> kFilterNames{"upright", "gabor", "scattering"};

struct Filters {
  bool upright = false;
  unsigned order = 0;  // of the moduli: 1 for gabor, and 2 for scattering
  std::size_t height = 0;
  std::size_t width = 0;

  [[nodiscard]] bool any() const { return upright || order > 0; }
  [[nodiscard]] std::vector<std::string> names() const;
  [[nodiscard]] std::size_t outputs() const;

  // Both are by image. An image's outputs depend on it alone.
  [[nodiscard]] std::vector<float> apply(std::span<const float> images) const;
};

// Without the images' size. Throws InputError.
Filters filters_named(const std::vector<std::string>& names);

}  // namespace shoal
