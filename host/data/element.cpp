#include "data/element.hpp"

#include <fmt/core.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "data/text.hpp"

namespace shoal {
namespace {

using Kind = ElementType::Kind;

template <class Value>
Value load(std::string_view bytes, bool big_endian) {
  static_assert(std::endian::native == std::endian::little);
  std::array<char, sizeof(Value)> ordered{};
  std::copy_n(bytes.begin(), ordered.size(), ordered.begin());
  if (big_endian) std::ranges::reverse(ordered);
  return std::bit_cast<Value>(ordered);
}

template <class Value>
std::vector<double> load_all(std::string_view bytes, bool big_endian) {
  std::vector<double> values(bytes.size() / sizeof(Value));
  for (std::size_t i = 0; i < values.size(); ++i) {
    values[i] = static_cast<double>(load<Value>(bytes.substr(i * sizeof(Value)), big_endian));
  }
  return values;
}

double from_half(double bits) {
  const auto word = static_cast<unsigned>(bits);
  const auto exponent = static_cast<int>(word >> 10U & 0x1FU);
  const double fraction = word & 0x3FFU;
  double size = std::ldexp(exponent == 0 ? 2 * fraction : 1024 + fraction, exponent - 25);
  if (exponent == 0x1F) size = fraction == 0 ? HUGE_VAL : std::nan("");
  return word >> 15U == 0 ? size : -size;
}

template <class Unsigned>
std::vector<double> load_whole(std::string_view bytes, const ElementType& type) {
  return type.kind == Kind::kSigned ? load_all<std::make_signed_t<Unsigned>>(bytes, type.big_endian)
                                    : load_all<Unsigned>(bytes, type.big_endian);
}

// NumPy pads a string with zeros.
std::string decode_text(std::string_view element, const ElementType& type) {
  if (type.kind == Kind::kBytes) return std::string(element.substr(0, element.find('\0')));
  const ElementType unit{Kind::kUnsigned, 4, type.big_endian};
  std::string text;
  for (const double code : decode_numbers(element, unit)) {
    if (code == 0) break;
    constexpr utf8proc_int32_t kReplacement = 0xFFFD;
    const auto character = static_cast<utf8proc_int32_t>(std::min(code, 0x1p24));
    std::array<utf8proc_uint8_t, 4> encoded{};
    const auto size = utf8proc_encode_char(
        utf8proc_codepoint_valid(character) ? character : kReplacement, encoded.data());
    text.append(encoded.begin(), encoded.begin() + size);
  }
  return text;
}

}  // namespace

std::vector<double> decode_numbers(std::string_view bytes, const ElementType& type) {
  if (type.kind == Kind::kFloat && type.bytes == 8) return load_all<double>(bytes, type.big_endian);
  if (type.kind == Kind::kFloat && type.bytes == 4) return load_all<float>(bytes, type.big_endian);
  if (type.bytes == 8) return load_whole<std::uint64_t>(bytes, type);
  if (type.bytes == 4) return load_whole<std::uint32_t>(bytes, type);
  if (type.bytes == 1) return load_whole<std::uint8_t>(bytes, type);
  auto values = load_whole<std::uint16_t>(bytes, type);
  if (type.kind == Kind::kFloat) std::ranges::transform(values, values.begin(), from_half);
  return values;
}

std::string decode_label(std::string_view element, const ElementType& type) {
  if (type.is_text()) return std::string(trimmed(decode_text(element, type)));
  const double value = decode_numbers(element, type).front();
  const bool single = type.kind == Kind::kFloat && type.bytes == 4;
  return single ? fmt::format("{}", static_cast<float>(value)) : fmt::format("{}", value);
}

}  // namespace shoal
