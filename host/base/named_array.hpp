#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace shoal {

struct NamedArray {
  enum class Type : std::uint8_t { kFloat64, kFloat32, kInt64 };  // in the file

  std::string name;
  std::vector<std::size_t> shape;
  std::vector<double> values;  // in C order
  Type type = Type::kFloat64;
};

}  // namespace shoal
