#include "data/column_names.hpp"

#include <algorithm>
#include <cctype>
#include <string>
#include <vector>

namespace shoal {
namespace {

// Each word of these lists stands between spaces.
constexpr std::string_view kBeings =
    " patient subject subj participant user customer client person individual speaker writer author"
    " respondent volunteer employee donor player animal mouse rat ";
// Alone, these often name a property: the size of a family, or whether someone is a student.
constexpr std::string_view kPeople =
    " pat pt cust emp student member applicant borrower driver child family household ";
constexpr std::string_view kThings =
    " account acct application case claim device encounter image invoice item loan machine order"
    " passenger policy product record row sample serial session ticket transaction visit ";
constexpr std::string_view kIdWords = " id identifier uid uuid guid pid sid mrn ssn usubjid ";
constexpr std::string_view kNumberWords = " # no nr nbr num number code key ";
// Before "id", these make the code of a category, or a flag.
constexpr std::string_view kCodeWords =
    " type category cat class kind status level grade gender sex race color colour source method"
    " mode reason disposition has valid ";
constexpr std::string_view kContacts =
    " email mail address addr street phone telephone mobile iban ip username fullname ";
constexpr std::string_view kNameParts = " first last given middle family sur fore maiden ";

bool is_listed(std::string_view list, std::string_view word) {
  return !word.empty() && list.find(' ' + std::string(word) + ' ') != std::string_view::npos;
}

bool is_person(std::string_view word) {
  return is_listed(kBeings, word) || is_listed(kPeople, word);
}

bool is_entity(std::string_view word) { return is_person(word) || is_listed(kThings, word); }

// In lower case, and apart also where "UserID", "userid" and "subject#" join them.
std::vector<std::string> words_of_name(std::string_view name) {
  std::vector<std::string> words;
  unsigned char before = ' ';
  for (const unsigned char letter : name) {
    const auto in_word = [](unsigned char one) { return std::isalnum(one) != 0 || one >= 0x80U; };
    const bool hump = std::islower(before) != 0 && std::isupper(letter) != 0;
    if (letter == '#' || (in_word(letter) && (hump || !in_word(before)))) words.emplace_back();
    if (letter == '#' || in_word(letter)) words.back() += static_cast<char>(std::tolower(letter));
    before = letter;
  }
  for (const std::string_view end : {"id", "no", "number", "name"}) {
    if (words.empty() || !words.back().ends_with(end)) continue;
    const std::string start = words.back().substr(0, words.back().size() - end.size());
    if (!is_entity(start) && !is_listed(kNameParts, start)) continue;
    words.back() = start;
    words.emplace_back(end);
  }
  return words;
}

Naming::Kind kind_of_name(std::vector<std::string> words) {
  using enum Naming::Kind;
  const auto has = [&](std::string_view list) {
    return std::ranges::any_of(words, [&](const auto& word) { return is_listed(list, word); });
  };
  if (words.size() == 2 && words[0] == "id" && is_entity(words[1])) return kId;
  const std::size_t all = words.size();
  while (!words.empty() && is_listed(kNumberWords, words.back())) words.pop_back();
  if (words.empty()) return kOther;
  const std::string& last = words.back();
  const std::string before = words.size() > 1 ? words[words.size() - 2] : "";
  if (is_listed(kIdWords, last)) return is_listed(kCodeWords, before) ? kOther : kId;
  if (words.size() < all && is_entity(last)) return kId;
  if (words.size() == 1 && is_listed(kBeings, last)) return kEntity;
  if (last == "name" && is_listed(kNameParts, before)) return kNamePart;
  const bool full_name =
      last == "name" && (before.empty() || before == "full" || is_person(before));
  if (full_name || is_listed(kContacts, last)) return kContact;
  if (has(" date datetime timestamp ")) return kDate;
  return has(" time ts at ") ? kTime : kOther;
}

}  // namespace

Naming naming_of(std::string_view name) {
  const auto words = words_of_name(name);
  const auto is_of_birth = [](const std::string& word) {
    return word.starts_with("birth") || is_listed(" born dob ", word);
  };
  return {kind_of_name(words), std::ranges::any_of(words, is_person),
          std::ranges::any_of(words, is_of_birth)};
}

}  // namespace shoal
