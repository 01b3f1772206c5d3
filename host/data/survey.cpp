#include "data/survey.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <map>
#include <set>

#include "data/text.hpp"

namespace shoal {
namespace {

bool is_among(std::string_view spaced_list, std::string_view word) {
  return !word.empty() && spaced_list.find(' ' + std::string(word) + ' ') != std::string_view::npos;
}

bool erase_mark(std::string& text, std::string_view mark) {
  const std::size_t place = text.find(mark);
  if (place != std::string::npos) text.erase(place, mark.size());
  return place != std::string::npos;
}

bool has_currency_sign(std::string_view unit) {
  constexpr std::size_t kLongest = 4;  // as US$
  constexpr std::array<std::string_view, 12> kSigns{"$", "€", "£", "¥", "₹", "₩",
                                                    "₽", "₺", "₪", "₫", "฿", "¢"};
  return unit.size() <= kLongest &&
         std::ranges::any_of(kSigns, [&](std::string_view sign) { return unit.ends_with(sign); });
}

bool may_follow_number(const std::string& unit) {
  constexpr std::size_t kLongest = 10;
  const auto is_letter = [](unsigned char one) {
    return std::isalpha(one) != 0 || one >= 0x80U || one == '/';
  };
  return unit == "%" || is_currency(unit) ||
         (unit.size() <= kLongest && std::ranges::all_of(unit, is_letter));
}

// The commonest, unless bare numbers are commoner and cannot be in it.
std::string usual_unit(const std::map<std::string, std::size_t>& units, std::size_t bare) {
  const auto most =
      std::ranges::max_element(units, {}, [](const auto& entry) { return entry.second; });
  return most != units.end() && (most->second > bare || is_currency(most->first)) ? most->first
                                                                                  : "";
}

}  // namespace

bool is_currency(std::string_view unit) {
  return has_currency_sign(unit) ||
         is_among(
             " aud brl cad chf cny czk dkk eur gbp hkd huf inr jpy krw mxn nok nzd pln rub sek sgd"
             " usd zar fr kr rs zł kč ",
             unit);
}

bool Amount::is_in(std::string_view wanted) const {
  if (unit == wanted) return true;
  return unit.empty() &&
         (is_currency(wanted) || number.find_first_of("123456789") == std::string::npos);
}

std::optional<Amount> amount_of(std::string_view cell) {
  constexpr std::string_view kNumerals = "0123456789";
  std::size_t first = cell.find_first_of(kNumerals);
  if (first == std::string_view::npos) return std::nullopt;
  if (is_written_number(cell)) return Amount{std::string(cell), ""};
  if (first > 0 && cell[first - 1] == '.') --first;
  const std::size_t end = cell.find_last_of(kNumerals) + 1;
  std::string number(cell.substr(first, end - first));
  if (!is_written_number(number)) return std::nullopt;
  std::string before(cell.substr(0, first));
  std::string after(cell.substr(end));
  // Letters that touch the number, as in rs123, make a code.
  if (!before.empty() && std::isalpha(static_cast<unsigned char>(before.back())) != 0) {
    return std::nullopt;
  }
  const bool owed = after.ends_with(')') && erase_mark(before, "(") && erase_mark(after, ")");
  const bool negative = owed || erase_mark(before, "-") || erase_mark(before, "\u2212");
  if (!negative) erase_mark(before, "+");
  before = folded(before);
  after = folded(after);
  const bool fits =
      before.empty() ? may_follow_number(after) : after.empty() && is_currency(before);
  const bool numbered = before.empty() && after.empty() && number.size() < 3;  // as (1) and (2) are
  if (!fits || numbered) return std::nullopt;
  return Amount{negative ? '-' + number : number, before + after};
}

bool stands_for_no_number(std::string_view cell) {
  return is_among(" - -- \u2013 \u2014 n.a none missing unknown #div/0! #null! #num! #value! ",
                  folded(cell));
}

Survey survey_cells(std::span<const std::string> cells) {
  constexpr std::size_t kFewValues = 20;
  constexpr std::size_t kFewestWords = 3;
  if (std::ranges::all_of(cells, is_written_number) && !cells.empty()) return {Content::kNumbers};
  std::map<std::string_view, std::size_t> counts;
  for (const std::string& cell : cells) ++counts[cell];
  std::erase_if(counts, [](const auto& entry) {
    return is_missing(entry.first) || (is_word(entry.first) && stands_for_no_number(entry.first));
  });
  std::map<std::string, std::size_t> units;
  for (const auto& [cell, count] : counts) {
    if (const auto amount = amount_of(cell)) units[amount->unit] += count;
  }
  const std::size_t bare = units[""];
  units.erase("");
  Survey survey{.unit = usual_unit(units, bare), .distinct = counts.size()};
  std::size_t distinct_words = 0;
  for (const auto& [cell, count] : counts) {
    if (const auto amount = amount_of(cell); amount && amount->is_in(survey.unit)) continue;
    ++distinct_words;
    survey.words += count;
  }
  if (counts.empty()) return survey;
  // Codes such as 2, 4 and "more" are few. Ticket numbers have words of many kinds among them.
  const bool codes = counts.size() <= kFewValues && survey.words >= (bare > 0 ? kFewestWords : 1);
  const bool varied = distinct_words > kFewValues / 2 ||
                      (distinct_words >= kFewestWords && 5 * distinct_words >= counts.size());
  survey.content = codes || varied ? Content::kMixed : Content::kNumbers;
  if (distinct_words == counts.size()) survey.content = Content::kWords;
  return survey;
}

}  // namespace shoal
