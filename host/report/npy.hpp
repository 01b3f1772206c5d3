// NumPy's .npy format, version 1.0.
#pragma once

#include <fmt/core.h>

#include <array>
#include <bit>
#include <cstddef>
#include <string>

namespace shoal {

// What precedes the bytes of a float32 array of this shape in C order.
inline std::string npy_header(const std::array<std::size_t, 3>& shape) {
  static_assert(std::endian::native == std::endian::little);
  constexpr std::size_t kPrefix = 10;  // the magic string, the version and the length
  constexpr std::size_t kAlignment = 64;
  std::string fields =
      fmt::format("{{'descr': '<f4', 'fortran_order': False, 'shape': ({}, {}, {})}}", shape[0],
                  shape[1], shape[2]);
  fields.append(kAlignment - 1 - (kPrefix + fields.size()) % kAlignment, ' ');
  fields += '\n';
  const std::string version_and_length{1, 0, static_cast<char>(fields.size() % 256),
                                       static_cast<char>(fields.size() / 256)};
  return "\x93NUMPY" + version_and_length + fields;
}

}  // namespace shoal
