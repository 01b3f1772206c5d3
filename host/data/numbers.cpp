#include "data/numbers.hpp"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <memory>
#include <string>
#include <system_error>

#include "data/text.hpp"

namespace shoal {
namespace {

constexpr std::string_view kDigits = "0123456789";
constexpr double kNoNumber = std::numeric_limits<double>::quiet_NaN();

[[gnu::flatten]] double parse_plain(std::string_view text, DecimalMark mark) {
  const fast_float::parse_options options(fast_float::chars_format::general,
                                          mark == DecimalMark::kPoint ? '.' : ',');
  double value = 0;
  const char* end = std::to_address(text.end());
  const auto parsed =
      fast_float::from_chars_advanced(std::to_address(text.begin()), end, value, options);
  if (parsed.ec != std::errc{} || parsed.ptr != end || !std::isfinite(value)) return kNoNumber;
  return value;
}

bool take(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

std::string_view take_digits(std::string_view& text) {
  const std::string_view digits = text.substr(0, text.find_first_not_of(kDigits));
  text.remove_prefix(digits.size());
  return digits;
}

double parse_grouped(std::string_view text, DecimalMark mark) {
  std::string plain(take_digits(text));
  if (plain.empty() || plain.size() > 3 || plain.front() == '0') return kNoNumber;
  const std::array<std::string_view, 6> gaps{
      mark == DecimalMark::kPoint ? "," : ".", " ", "'", "\u00A0", "\u202F", "\u2019"};
  const auto* gap =
      std::ranges::find_if(gaps, [&](std::string_view one) { return text.starts_with(one); });
  if (gap == gaps.end()) return kNoNumber;
  while (take(text, *gap)) {
    const std::string_view group = take_digits(text);
    if (group.size() != 3) return kNoNumber;
    plain += group;
  }
  return parse_plain(plain.append(text), mark);
}

}  // namespace

double written_number(std::string_view text, DecimalMark mark) {
  if (const double plain = parse_plain(text, mark); !std::isnan(plain)) return plain;
  const bool negative = take(text, "-") || take(text, "\u2212");
  if (!negative) take(text, "+");
  if (text.starts_with('-')) return kNoNumber;
  double size = parse_plain(text, mark);
  if (std::isnan(size)) size = parse_grouped(text, mark);
  return negative ? -size : size;
}

bool is_written_number(std::string_view text) {
  return !std::isnan(written_number(text, DecimalMark::kPoint)) ||
         !std::isnan(written_number(text, DecimalMark::kComma));
}

bool is_word(std::string_view cell) { return !is_missing(cell) && !is_written_number(cell); }

std::optional<DecimalMark> mark_shown_by(std::string_view text) {
  const bool point = !std::isnan(written_number(text, DecimalMark::kPoint));
  const bool comma = !std::isnan(written_number(text, DecimalMark::kComma));
  if (point == comma) return std::nullopt;
  return point ? DecimalMark::kPoint : DecimalMark::kComma;
}

}  // namespace shoal
