// NumPy's .npz format: named arrays in a zip archive.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace shoal {

struct NamedArray {
  enum class Type : std::uint8_t { kFloat64, kFloat32, kInt64 };  // in the file

  std::string name;
  std::vector<std::size_t> shape;
  std::vector<double> values;  // in C order
  Type type = Type::kFloat64;
};

// The same arrays give the same bytes.
std::string to_npz(const std::vector<NamedArray>& arrays);

// Reads what to_npz wrote, and throws InputError, naming `source`, for anything else.
std::vector<NamedArray> from_npz(std::string_view bytes, const std::string& source);

}  // namespace shoal
