// NumPy's .npy format, version 1.0.
#pragma once

#include <fmt/format.h>

#include <bit>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace shoal {

// What precedes the bytes of an array of this shape in C order. The default type is float32.
inline std::string npy_header(const std::vector<std::size_t>& shape,
                              std::string_view type = "<f4") {
  static_assert(std::endian::native == std::endian::little);
  constexpr std::size_t kPrefix = 10;  // the magic string, the version and the length
  constexpr std::size_t kAlignment = 64;
  std::string fields = fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({}{})}}",
                                   type, fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
  fields.append(kAlignment - 1 - (kPrefix + fields.size()) % kAlignment, ' ');
  fields += '\n';
  const std::string version_and_length{1, 0, static_cast<char>(fields.size() % 256),
                                       static_cast<char>(fields.size() / 256)};
  return "\x93NUMPY" + version_and_length + fields;
}

}  // namespace shoal
