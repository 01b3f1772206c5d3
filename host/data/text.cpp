#include "data/text.hpp"

#include <fast_float/fast_float.h>
#include <fmt/core.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <memory>
#include <system_error>

namespace shoal {
namespace {

bool is_ascii(std::string_view text) {
  unsigned char bits = 0;
  for (const char character : text) bits |= static_cast<unsigned char>(character);
  return bits < 0x80U;
}

char lower(char character) {
  return character >= 'A' && character <= 'Z' ? static_cast<char>(character - 'A' + 'a')
                                              : character;
}

const utf8proc_uint8_t* bytes_of(std::string_view text) {
  return reinterpret_cast<const utf8proc_uint8_t*>(text.data());
}

// Unicode's NFKC. Text that is not UTF-8, as an option's may be, stays as it is.
std::string composed(std::string_view text, bool fold_case) {
  if (is_ascii(text)) return std::string(text);
  utf8proc_uint8_t* mapped = nullptr;
  const auto size = utf8proc_map(
      bytes_of(text), std::ssize(text), &mapped,
      // NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange): these are flags
      static_cast<utf8proc_option_t>(UTF8PROC_STABLE | UTF8PROC_COMPOSE | UTF8PROC_COMPAT |
                                     (fold_case ? UTF8PROC_CASEFOLD : 0) | UTF8PROC_IGNORE));
  const std::unique_ptr<void, void (*)(void*)> owner(mapped, std::free);
  return size < 0 ? std::string(text) : std::string(reinterpret_cast<char*>(mapped), size);
}

std::string normal_form(std::string_view word, bool fold_case) {
  std::string key;
  for (const char character : composed(word, fold_case)) {
    if (character != ' ' && character != '\t' && character != '\n') {
      key += fold_case ? lower(character) : character;
    } else if (!key.empty() && key.back() != ' ') {
      key += ' ';
    }
  }
  if (key.ends_with(' ')) key.pop_back();
  // Only after a word, so that "." and ".." stay apart.
  const std::size_t last = key.find_last_not_of(". ");
  if (last != std::string::npos && last + 2 == key.size()) key.pop_back();
  return key;
}

}  // namespace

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

bool is_utf8(std::string_view text) {
  if (is_ascii(text)) return true;
  while (!text.empty()) {
    utf8proc_int32_t character = 0;
    const auto size = utf8proc_iterate(bytes_of(text), std::ssize(text), &character);
    if (size <= 0) return false;
    text.remove_prefix(size);
  }
  return true;
}

std::string folded(std::string_view word) { return normal_form(word, true); }

std::string evened(std::string_view word) { return normal_form(word, false); }

std::string_view without_single_quotes(std::string_view text) {
  const bool quoted = text.size() >= 2 && text.front() == '\'' && text.back() == '\'';
  return quoted ? trimmed(text.substr(1, text.size() - 2)) : text;
}

bool is_missing(std::string_view cell) {
  if (!cell.empty() && cell.back() >= '0' && cell.back() <= '9') return false;
  constexpr std::array<std::string_view, 9> kMarks{"",     "?",   ".",    "na",  "n/a",
                                                   "#n/a", "nan", "-nan", "null"};
  return std::ranges::any_of(
      kMarks, [&](std::string_view mark) { return std::ranges::equal(cell, mark, {}, lower); });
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
