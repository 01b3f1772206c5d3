// Decodes one element of a binary array.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace shoal {

struct ElementType {
  enum class Kind : std::uint8_t { kUnsigned, kSigned, kFloat, kBytes, kUtf32 };

  Kind kind = Kind::kUnsigned;
  std::size_t bytes = 1;  // for a number 1, 2, 4 or 8, and for a float not 1
  bool big_endian = false;

  [[nodiscard]] bool is_text() const { return kind == Kind::kBytes || kind == Kind::kUtf32; }
};

// Of consecutive elements, which must not be text.
std::vector<double> decode_numbers(std::string_view bytes, const ElementType& type);

// As a text table would spell it. A string of bytes is not yet decoded.
std::string decode_label(std::string_view element, const ElementType& type);

}  // namespace shoal
