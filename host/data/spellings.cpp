#include "data/spellings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cmath>

#include "data/text.hpp"

namespace shoal {
namespace {

// Whether the value loses something of the text. Programs write 1 as +1, 1.0 and 1.0e+00 too.
bool says_more_than_its_value(std::string_view text, double value) {
  constexpr double kMostExact = 0x1p53;
  text.remove_prefix(text.find_first_not_of("+-"));
  if (text.size() > 1 && text[0] == '0' && text[1] != '.') return true;
  if (text.find_first_of("eE") != std::string_view::npos) {
    return text.find_first_of("+-") == std::string_view::npos;
  }
  return value == std::floor(value) ? std::abs(value) >= kMostExact : text.ends_with('0');
}

// Too short for a word, or with every letter doubled, as in a genotype or a credit rating.
bool is_code_of_letters(const std::string& key) {
  constexpr std::string_view kShortWords = " y n m f no ok ja si on ";
  if (kShortWords.find(' ' + key + ' ') != std::string_view::npos) return false;
  std::size_t letters = 0;
  bool doubled = true;
  for (std::size_t i = 0; i < key.size(); ++i) {
    const auto byte = static_cast<unsigned char>(key[i]);
    if (std::isalpha(byte) == 0 && byte < 0xC0U) continue;
    ++letters;
    doubled = doubled && ((i > 0 && key[i - 1] == key[i]) || key[i + 1] == key[i]);
  }
  return letters < 3 || doubled;
}

}  // namespace

std::string category_key(std::string_view word, SpellingRule rule) {
  if (rule == Spellings::kKeep) return std::string(word);
  word = trimmed(word);
  const auto value = parse_number(word);
  if (!value || (!rule && says_more_than_its_value(word, *value))) return folded(word);
  return fmt::format("{}", *value + 0.0);  // the sum turns -0 into 0
}

bool may_differ(std::string_view one, std::string_view other) {
  if (parse_number(trimmed(one))) return category_key(one, {}) != category_key(other, {});
  return is_code_of_letters(folded(one)) && evened(one) != evened(other);
}

Finding merged_spellings(const std::string& place, std::string_view one, std::string_view other) {
  return {"spelling", fmt::format("{}: {} is read as {}. If they differ, say --spellings keep.",
                                  place, in_quotes(one), in_quotes(other))};
}

InputError doubtful_spellings(const std::string& place, std::string_view one,
                              std::string_view other) {
  return {fmt::format("{}: {} and {} may be two values, or two spellings of one", place,
                      in_quotes(one), in_quotes(other)),
          "Say --spellings keep for two, or --spellings merge for one"};
}

}  // namespace shoal
