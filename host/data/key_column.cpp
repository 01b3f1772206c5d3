#include "data/key_column.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <map>
#include <optional>
#include <unordered_map>
#include <utility>

#include "data/column_names.hpp"
#include "data/text.hpp"

namespace shoal {
namespace {

using Role = KeyColumn::Role;

// With fewer rows or values, the content shows nothing.
constexpr std::size_t kFewestToJudge = 20;
constexpr std::size_t kEnoughToJudge = 2000;

// What the values that are not missing have in common.
struct Spread {
  std::vector<double> values;
  std::size_t distinct = 0;
  std::size_t commonest = 0;  // its rows
  std::size_t rises = 0;
  double lowest = 0;
  double highest = 0;
  bool whole = true;

  explicit Spread(std::vector<double> all) : values(std::move(all)) {
    std::erase_if(values, [](double value) { return std::isnan(value); });
    if (values.empty()) return;
    for (std::size_t i = 1; i < values.size(); ++i) rises += values[i] > values[i - 1] ? 1 : 0;
    std::ranges::sort(values);
    for (std::size_t i = 0, run = 0; i < values.size(); ++i) {
      run = i > 0 && values[i] == values[i - 1] ? run + 1 : 1;
      distinct += run == 1 ? 1 : 0;
      commonest = std::max(commonest, run);
      whole = whole && values[i] == std::floor(values[i]);
    }
    lowest = values.front();
    highest = values.back();
  }
};

bool is_email(const std::string& word) {
  const std::size_t at = word.find('@');
  return at != std::string::npos && at > 0 && word.find('.', at) != std::string::npos &&
         word.find(' ') == std::string::npos;
}

bool is_hash(const std::string& word) {
  constexpr std::size_t kShortestHash = 16;
  return word.size() >= kShortestHash &&
         word.find_first_not_of("0123456789abcdef-") == std::string::npos;
}

// "p017" and "p120" have the stem "p".
std::optional<std::string_view> stem_of(std::string_view word) {
  const std::size_t digits = word.find_first_of("0123456789");
  if (digits == std::string_view::npos) return std::nullopt;
  if (word.find_first_not_of("0123456789", digits) != std::string_view::npos) return std::nullopt;
  return word.substr(0, digits);
}

// "9817-bgeae" and "5863-ahgcc" have one shape, whose letters and digits may differ.
bool have_one_long_shape(const std::vector<std::string>& words) {
  constexpr std::size_t kShortest = 8;
  const auto is_digit = [](unsigned char one) { return std::isdigit(one) != 0; };
  const auto is_letter = [](unsigned char one) { return std::isalpha(one) != 0; };
  const auto shape = [](unsigned char one) { return std::isalnum(one) != 0 ? 'a' : one; };
  const auto is_code = [&](const std::string& word) {
    return std::ranges::any_of(word, is_digit) && std::ranges::any_of(word, is_letter);
  };
  const auto is_alike = [&](const std::string& word) {
    return std::ranges::equal(word, words.front(), {}, shape, shape);
  };
  return words.front().size() >= kShortest && std::ranges::all_of(words, is_alike) &&
         2 * std::ranges::count_if(words, is_code) > std::ssize(words);
}

// Sentences that seldom recur. Those that do are no sign that their rows belong together.
bool has_free_text(const TableColumn& column, const Spread& spread) {
  const auto is_sentence = [](const std::string& word) {
    return std::ranges::count(word, ' ') >= 3;
  };
  return column.content != Content::kCategorical && spread.distinct >= kFewestToJudge / 2 &&
         2 * spread.distinct > spread.values.size() &&
         2 * std::ranges::count_if(column.words, is_sentence) > std::ssize(column.words);
}

bool has_words_of_ids(const TableColumn& column, std::size_t rows) {
  const auto& words = column.words;
  const auto mostly = [&](const auto& is_so) {
    return 2 * std::ranges::count_if(words, is_so) > std::ssize(words);
  };
  if (mostly(is_email) || mostly(is_hash)) return true;
  // The user has said that these are categories.
  if (column.content == Content::kCategorical || words.size() < kFewestToJudge / 2) return false;
  const auto stem = stem_of(words.front());
  const auto is_numbered = [&](const std::string& word) { return stem && stem_of(word) == stem; };
  return (rows >= kFewestToJudge && 2 * words.size() > rows) ||
         (words.size() >= kFewestToJudge &&
          (std::ranges::all_of(words, is_numbered) || have_one_long_shape(words)));
}

// Prices differ from each other too, so an id must also rise or fill its range. A name that says
// nothing of an id speaks against one, and then no value may repeat.
bool has_numbers_of_ids(const Spread& spread, const RawTable& table) {
  const std::size_t count = spread.values.size();
  if (!spread.whole || count < kFewestToJudge) return false;
  const bool dense = spread.highest - spread.lowest < 2 * static_cast<double>(table.rows());
  if (spread.distinct == count && (dense || spread.rises + 1 == count)) return true;
  return !table.columns.named && 10 * spread.distinct >= 9 * count && 4 * spread.rises >= 3 * count;
}

bool has_dates(const KeyColumn& key, const Spread& spread, Naming::Kind named) {
  constexpr double kLeastDay = 1e4;     // as spreadsheets count them
  constexpr double kLeastSecond = 1e8;  // from 1970
  if (key.column.is_text()) return !parse_dates(key.column.words).empty();
  return (named == Naming::Kind::kDate && spread.lowest > kLeastDay) ||
         (named == Naming::Kind::kTime && spread.lowest > kLeastSecond) ||
         (spread.whole && spread.values.size() >= kFewestToJudge &&
          std::ranges::all_of(spread.values, is_date_number));
}

Role role_of(const KeyColumn& key, const RawTable& table) {
  using enum Naming::Kind;
  constexpr double kLeastPhoneNumber = 1e5;
  const Naming::Kind named = naming_of(key.column.name).kind;
  if (named == kId) return Role::kId;
  const Spread spread(key.values);
  const bool text = key.column.is_text();
  if (spread.values.empty()) return Role::kNone;
  if (has_dates(key, spread, named)) return Role::kDate;
  // Not a flag, such as whether the person has a telephone.
  const bool varied = spread.distinct > 2 && 2 * spread.commonest <= spread.values.size();
  if (named == kEntity && varied && spread.whole) return Role::kId;
  if (named == kNamePart && text) return Role::kPersonal;
  if (named == kContact && spread.distinct > 3 && (text || spread.lowest > kLeastPhoneNumber)) {
    return Role::kId;
  }
  if (text && has_free_text(key.column, spread)) return Role::kFreeText;
  // The only feature of a small experiment may well count up.
  const bool id = text ? has_words_of_ids(key.column, table.rows())
                       : table.columns.features.size() > 1 && has_numbers_of_ids(spread, table);
  return id ? Role::kId : Role::kNone;
}

// Numbers if all are, and exactly so; otherwise words.
KeyColumn key_from_cells(TableColumn column, const std::vector<std::string>& cells) {
  KeyColumn key{std::move(column)};
  const auto is_exact = [](const std::string& cell) {
    return cell.empty() || std::abs(parse_number(cell).value_or(HUGE_VAL)) < 0x1p53;
  };
  const bool numbers = std::ranges::all_of(cells, is_exact);
  key.column.content = numbers ? Content::kNumbers : Content::kWords;
  std::unordered_map<std::string, double> codes;
  for (const std::string& cell : cells) {
    if (numbers || cell.empty()) {
      key.values.push_back(parse_number(cell).value_or(NAN));
      continue;
    }
    const auto [entry, is_new] = codes.try_emplace(folded(cell), codes.size());
    if (is_new) key.column.words.push_back(entry->first);
    key.values.push_back(entry->second);
  }
  return key;
}

KeyColumn key_from_feature(const RawTable& table, std::size_t feature, std::size_t rows) {
  KeyColumn key{table.columns.features[feature], std::vector<double>(rows)};
  for (std::size_t row = 0; row < rows; ++row) key.values[row] = table.feature(row, feature);
  return key;
}

// Most features are measurements, which their first rows show.
std::optional<KeyColumn> key_among_features(const RawTable& table, std::size_t feature) {
  const TableColumn& column = table.columns.features[feature];
  if (!column.is_text() && naming_of(column.name).kind == Naming::Kind::kOther) {
    const double first = table.feature(0, feature);
    if (first - std::floor(first) > 0) return std::nullopt;
    const auto start = key_from_feature(table, feature, std::min(table.rows(), kEnoughToJudge));
    if (role_of(start, table) == Role::kNone) return std::nullopt;
  }
  KeyColumn key = key_from_feature(table, feature, table.rows());
  key.role = role_of(key, table);
  return key.role == Role::kNone ? std::nullopt : std::optional(std::move(key));
}

}  // namespace

std::vector<KeyColumn> take_key_columns(RawTable& table, bool among_features) {
  std::map<std::size_t, KeyColumn> found;
  for (std::size_t i = 0; i < table.columns.keys.size(); ++i) {
    std::vector<std::string> cells = std::exchange(table.key_cells[i], {});
    std::ranges::replace_if(cells, [](const std::string& cell) { return is_missing(cell); }, "");
    KeyColumn key = key_from_cells(table.columns.keys[i], cells);
    key.role = role_of(key, table);
    found.emplace(table.columns.keys[i].index, std::move(key));
  }
  const auto& features = table.columns.features;
  const bool has_columns = table.bytes.empty() && !table.columns.sparse;
  for (std::size_t i = 0; among_features && has_columns && i < features.size(); ++i) {
    if (found.contains(features[i].index)) continue;
    if (auto key = key_among_features(table, i)) found.emplace(features[i].index, *std::move(key));
  }
  std::vector<KeyColumn> keys;
  keys.reserve(found.size());
  for (auto& [index, key] : found) keys.push_back(std::move(key));
  return keys;
}

std::vector<double> times_of(const KeyColumn& key) {
  if (!key.column.is_text()) return key.values;
  const auto dates = parse_dates(key.column.words);
  if (dates.empty()) return {};
  std::vector<double> times = key.values;
  for (double& time : times) {
    if (!std::isnan(time)) time = dates[static_cast<std::size_t>(time)];
  }
  return times;
}

}  // namespace shoal
