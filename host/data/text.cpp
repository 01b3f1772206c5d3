#include "data/text.hpp"

#include <fast_float/fast_float.h>
#include <fmt/core.h>

#include <cmath>
#include <memory>
#include <system_error>

namespace shoal {

std::string_view trimmed(std::string_view text) {
  const std::size_t first = text.find_first_not_of(" \t");
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(" \t") + 1 - first);
}

std::optional<double> parse_number(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  double value = 0;
  const char* end = std::to_address(text.end());
  const auto parsed = fast_float::from_chars(std::to_address(text.begin()), end, value);
  if (parsed.ec != std::errc{} || parsed.ptr != end || !std::isfinite(value)) return std::nullopt;
  return value;
}

std::string in_quotes(std::string_view text) {
  constexpr std::size_t kLongest = 60;
  std::string shown = "\"";
  for (const char character : text) {
    const auto byte = static_cast<unsigned char>(character);
    const bool continues_character = (byte & 0xC0U) == 0x80U;
    if (shown.size() > kLongest && !continues_character) return shown + "...\"";
    shown +=
        byte < 0x20U || byte == 0x7FU ? fmt::format("\\x{:02x}", byte) : std::string(1, character);
  }
  return shown + '"';
}

std::string quoted_list(std::span<const std::string> items) {
  constexpr std::size_t kMost = 6;
  std::string list;
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (i == kMost) return fmt::format("{} and {} more", list, items.size() - kMost);
    list += (i == 0 ? "" : ", ") + in_quotes(items[i]);
  }
  return list;
}

}  // namespace shoal
