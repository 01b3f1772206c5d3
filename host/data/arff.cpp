// Weka's ARFF. Each of its lines becomes a line of CSV, with the names on that of @data.
#include "data/formats.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <ctime>
#include <memory>
#include <set>
#include <utility>

#include "data/made_csv.hpp"
#include "data/text.hpp"
#include "shoal/errors.hpp"

namespace shoal {
namespace {

struct ArffToken {
  std::string text;
  bool quoted = false;

  [[nodiscard]] bool is(std::string_view mark) const { return !quoted && text == mark; }
};

struct ArffAttribute {
  enum class Type : std::uint8_t { kNumeric, kNominal, kString, kDate };

  std::string name;
  Type type = Type::kNumeric;
  std::set<std::string> values;
  std::string omitted = "0";  // the cell that a sparse row leaves out
  std::string date_pattern;   // for strptime. Empty if it has no equal of the declared one
  bool date_goes_on = false;  // with fractions of a second or a zone, which are passed over
};

// Empty where strptime has no such field.
std::string_view strptime_field(char letter, std::size_t count) {
  if (letter == 'y') return count == 2 ? "%y" : "%Y";
  if (letter == 'M') return count > 2 ? "%b" : "%m";
  constexpr std::string_view kLetters = "dHhmsaE";
  constexpr std::string_view kFields = "%d%H%I%M%S%p%a";
  const std::size_t place = kLetters.find(letter);
  return place == std::string_view::npos ? "" : kFields.substr(2 * place, 2);
}

// From a pattern of Java's SimpleDateFormat, which settles what 01/02/2024 means.
void set_date_pattern(ArffAttribute& attribute, std::string_view java) {
  std::string pattern;
  bool literal = false;
  while (!java.empty()) {
    const char first = java.front();
    const bool letter = (first >= 'a' && first <= 'z') || (first >= 'A' && first <= 'Z');
    std::size_t count = 1;
    if (first == '\'') {
      literal = !literal;
    } else if (literal || !letter) {
      pattern.append(first == '%' ? 2 : 1, first);
    } else {
      count = std::min(java.find_first_not_of(first), java.size());
      if (strptime_field(first, count).empty()) break;
      pattern += strptime_field(first, count);
    }
    java.remove_prefix(count);
  }
  attribute.date_goes_on = !java.empty();
  const bool has_year = pattern.find("%Y") != pattern.npos || pattern.find("%y") != pattern.npos;
  if (has_year && java.find_first_not_of("SzZX.:' ") == java.npos) attribute.date_pattern = pattern;
}

// Whether a CSV file's reader could take these nominal values for numbers, or merge some. Other
// words are left to it, so that it still finds ids among them.
bool needs_saying(const std::set<std::string>& values) {
  constexpr std::string_view kNumerals = "0123456789";
  std::set<std::string> keys;
  for (const std::string& value : values) {
    const auto [key, is_new] = keys.insert(folded(value));
    if (!is_new || is_written_number(value)) return true;
    const std::size_t first = key->find_first_of(kNumerals);
    if (first == std::string::npos) continue;
    const bool lettered = key->find_first_of("abcdefghijklmnopqrstuvwxyz") != std::string::npos;
    const std::string core = key->substr(first, key->find_last_of(kNumerals) + 1 - first);
    if (!lettered && is_written_number(core)) return true;  // as 10% and $5 are
  }
  return false;
}

class ArffReader {
 public:
  explicit ArffReader(Lines& lines) : lines_(&lines) {
    std::set<std::string> names;
    while (next_line()) {
      const std::string keyword = tokens_.empty() ? "" : folded(tokens_.front().text);
      if (keyword.empty() || keyword == "@relation") continue;
      if (keyword == "@data" && !attributes_.empty()) {
        if (tokens_.size() > 1) refuse("a row stands beside @data", "Give it a line of its own");
        data_line_ = lines.number();
        return;
      }
      if (keyword != "@attribute" || tokens_.size() < 3) {
        refuse(fmt::format("{} declares no attribute", in_quotes(line_)),
               "Write @attribute NAME TYPE for each column, and then @data");
      }
      attributes_.push_back(declared());
      if (!names.insert(attributes_.back().name).second) {
        refuse("a second attribute is named " + in_quotes(tokens_[1].text), "Rename it");
      }
      if (attributes_.size() > kMostColumns) {
        refuse(fmt::format("there are more than {} attributes", kMostColumns), "Give fewer");
      }
    }
    refuse("the ARFF file ends before @data", "Download or save it again");
  }

  [[nodiscard]] const std::vector<ArffAttribute>& attributes() const { return attributes_; }
  [[nodiscard]] std::size_t data_line() const { return data_line_; }

  bool add_line(std::string& csv) {
    if (++lines_made_ < data_line_) return true;
    if (lines_made_ == data_line_) {
      for (const ArffAttribute& attribute : attributes_) {
        append_quoted(csv, attribute.name);
        csv += ',';
      }
    } else {
      if (!next_line()) return false;
      if (tokens_.empty()) return true;
      drop_weight();
      tokens_.front().is("{") ? add_sparse_row(csv) : add_dense_row(csv);
    }
    csv.pop_back();
    return true;
  }

 private:
  using Type = ArffAttribute::Type;

  [[noreturn]] void refuse(std::string_view fault, const std::string& remedy) const {
    throw InputError(fmt::format("{}, line {}: {}", lines_->source(), lines_->number(), fault),
                     remedy);
  }

  // As in Weka, commas and spaces both separate.
  bool next_line() {
    tokens_.clear();
    if (!lines_->next(line_)) return false;
    std::string_view rest = line_;
    while (true) {
      const std::string_view gap = rest.substr(0, rest.find_first_not_of(" \t,"));
      rest.remove_prefix(gap.size());
      if (rest.empty() || rest.front() == '%') return true;
      if (std::ranges::count(gap, ',') > (tokens_.empty() ? 0 : 1)) {
        refuse("a value is empty", "Write ? for a missing value");
      }
      if (tokens_.size() > 2 * kMostColumns) refuse("the line has too many values", "Give fewer");
      tokens_.push_back(take_token(rest));
      // Its name is of no use, and may hold anything.
      if (tokens_.size() == 1 && data_line_ == 0 && folded(tokens_[0].text) == "@relation")
        return true;
    }
  }

  ArffToken take_token(std::string_view& rest) const {
    const char quote = rest.front();
    if (quote != '\'' && quote != '"') {
      const std::string_view word =
          rest.substr(0, std::max<std::size_t>(rest.find_first_of(" \t,{}%"), 1));
      rest.remove_prefix(word.size());
      return {std::string(word)};
    }
    ArffToken token{.quoted = true};
    for (std::size_t at = 1; at < rest.size(); ++at) {
      if (rest[at] == quote) {
        rest.remove_prefix(at + 1);
        return token;
      }
      const bool escaped = rest[at] == '\\' && at + 1 < rest.size();
      const char character = rest[escaped ? ++at : at];
      const bool spaces = escaped && (character == 'n' || character == 'r' || character == 't');
      token.text += spaces ? ' ' : character;
    }
    refuse("a quote is never closed", "Close it, and write a quote inside a value as \\'");
  }

  [[nodiscard]] ArffAttribute declared() const {
    ArffAttribute attribute{std::string(trimmed(tokens_[1].text))};
    const std::string type = folded(tokens_[2].text.substr(0, tokens_[2].text.find('[')));
    if (tokens_[2].is("{")) {
      if (!tokens_.back().is("}")) refuse("the list of values has no end", "Close it with }");
      attribute.type = Type::kNominal;
      for (std::size_t i = 3; i + 1 < tokens_.size(); ++i) attribute.values.insert(tokens_[i].text);
      attribute.omitted.clear();
      append_quoted(attribute.omitted, attribute.values.empty() ? "" : tokens_[3].text);
    } else if (type == "string") {
      attribute.type = Type::kString;
      attribute.omitted = "?";
    } else if (type == "date") {
      attribute.type = Type::kDate;
      attribute.omitted = "1970-01-01";
      set_date_pattern(attribute, tokens_.size() > 3 ? tokens_[3].text : "yyyy-MM-dd'T'HH:mm:ss");
    } else if (type != "numeric" && type != "real" && type != "integer") {
      refuse(fmt::format("the attribute {} has the type {}", in_quotes(attribute.name),
                         in_quotes(tokens_[2].text)),
             "Make it numeric, string, date or a list in braces, and put quotes round a name with "
             "spaces");
    }
    return attribute;
  }

  void drop_weight() {
    const std::size_t size = tokens_.size();
    if (size < 4 || !tokens_[size - 3].is("{") || !tokens_[size - 1].is("}")) return;
    if (parse_number(tokens_[size - 2].text) != 1.0) {
      refuse(fmt::format("the row has the weight {}, and a certificate counts rows alike",
                         in_quotes(tokens_[size - 2].text)),
             "Remove the weights");
    }
    tokens_.resize(size - 3);
  }

  void add_dense_row(std::string& csv) const {
    if (tokens_.size() != attributes_.size()) {
      refuse(fmt::format("the row has {} values, and {} attributes are declared", tokens_.size(),
                         attributes_.size()),
             "Write ? for a missing value, and put quotes round one with a space, a comma or %");
    }
    for (std::size_t i = 0; i < tokens_.size(); ++i) add_cell(csv, attributes_[i], tokens_[i]);
  }

  void add_sparse_row(std::string& csv) const {
    const std::string remedy = "Write it as {0 2.5, 3 red}, with rising indices from 0";
    if (tokens_.size() % 2 != 0 || !tokens_.back().is("}"))
      refuse("the sparse row is broken", remedy);
    std::size_t next = 0;
    const auto fill_up_to = [&](std::size_t end) {
      for (; next < end; ++next) csv.append(attributes_[next].omitted) += ',';
    };
    for (std::size_t i = 1; i + 1 < tokens_.size(); i += 2) {
      const std::string& text = tokens_[i].text;
      const char* end = std::to_address(text.end());
      std::size_t index = SIZE_MAX;
      const bool whole = std::from_chars(text.data(), end, index).ptr == end;
      if (!whole || index < next || index >= attributes_.size()) {
        refuse(fmt::format("the index {} is out of order, or not among the {} attributes",
                           in_quotes(text), attributes_.size()),
               remedy);
      }
      fill_up_to(index);
      add_cell(csv, attributes_[next++], tokens_[i + 1]);
    }
    fill_up_to(attributes_.size());
  }

  void add_cell(std::string& csv, const ArffAttribute& attribute, const ArffToken& token) const {
    const auto require = [&](bool holds, std::string_view wanted) {
      if (holds) return;
      refuse(fmt::format("{} is not {} of the attribute {}", in_quotes(token.text), wanted,
                         in_quotes(attribute.name)),
             "Correct the value or the declaration, or write ? for a missing value");
    };
    if (token.is("?") || (attribute.type == Type::kNumeric && is_missing(token.text))) {
      csv += '?';
    } else if (attribute.type == Type::kNumeric) {
      require(parse_number(token.text).has_value(), "a finite number, and so no value");
      csv += token.text;
    } else if (!attribute.date_pattern.empty()) {
      std::tm date{.tm_mday = 1};
      const char* rest = strptime(token.text.c_str(), attribute.date_pattern.c_str(), &date);
      require(rest != nullptr && (*rest == '\0' || attribute.date_goes_on), "a date in the format");
      csv += fmt::format("{:04}-{:02}-{:02}", date.tm_year + 1900, date.tm_mon + 1, date.tm_mday);
      if (date.tm_hour + date.tm_min + date.tm_sec > 0) {
        csv += fmt::format(" {:02}:{:02}:{:02}", date.tm_hour, date.tm_min, date.tm_sec);
      }
    } else {
      require(attribute.type != Type::kNominal || attribute.values.contains(token.text),
              "a declared value");
      append_quoted(csv, token.text);
    }
    csv += ',';
  }

  Lines* lines_;
  std::string_view line_;
  std::vector<ArffToken> tokens_;  // of that line
  std::vector<ArffAttribute> attributes_;
  std::size_t data_line_ = 0;
  std::size_t lines_made_ = 0;
};

}  // namespace

bool is_arff(Lines sample) {
  constexpr std::size_t kLongPreface = 1000;
  std::size_t comments = 0;
  for (std::string_view line; sample.next(line);) {
    line = trimmed(line);
    if (line.starts_with('%')) {
      ++comments;
    } else if (!line.empty()) {
      const std::string keyword = folded(line.substr(0, line.find_first_of(" \t")));
      return keyword == "@relation" || keyword == "@attribute";
    }
  }
  return comments >= kLongPreface;
}

RawTable read_arff(Lines& lines, const ColumnChoice& given) {
  ArffReader reader(lines);
  ColumnChoice choice = given;
  choice.dialect = {};
  choice.dialect.header = reader.data_line();
  choice.dialect.decimal = DecimalMark::kPoint;
  for (const ArffAttribute& attribute : reader.attributes()) {
    if (needs_saying(attribute.values)) choice.categorical.push_back(attribute.name);
  }
  RawTable table =
      read_made_csv(lines.source(), [&](std::string& csv) { return reader.add_line(csv); }, choice);
  table.columns.reading.dialect.encoding = lines.given_encoding();
  // What follows the header's place says what was passed over.
  const std::size_t more = table.format.find(", ");
  table.format = "ARFF" + (more == std::string::npos ? "" : table.format.substr(more));
  return table;
}

}  // namespace shoal
