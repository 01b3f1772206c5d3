#include "data/sheet.hpp"

#include <fmt/core.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <chrono>
#include <cmath>
#include <map>
#include <memory>
#include <optional>

#include "data/limits.hpp"
#include "data/text.hpp"
#include "data/xml.hpp"
#include "shoal/errors.hpp"

namespace shoal {
namespace {

std::optional<std::uint32_t> xml_count(std::string_view text, int base = 10) {
  std::uint32_t count = 0;
  const char* end = std::to_address(text.end());
  const auto parsed = std::from_chars(std::to_address(text.begin()), end, count, base);
  return parsed.ec == std::errc{} && parsed.ptr == end ? std::optional(count) : std::nullopt;
}

// A character that XML cannot hold is written as _x000D_ is.
void undo_cell_escapes(std::string& text) {
  constexpr std::size_t kSize = 7;
  if (text.find("_x") == std::string::npos) return;
  std::string plain;
  for (std::string_view rest = text; !rest.empty();) {
    const bool fits = rest.size() >= kSize && rest.starts_with("_x") && rest[kSize - 1] == '_';
    const auto code = fits ? xml_count(rest.substr(2, 4), 16) : std::nullopt;
    if (!code || !utf8proc_codepoint_valid(static_cast<utf8proc_int32_t>(*code))) {
      plain += rest.front();
      rest.remove_prefix(1);
      continue;
    }
    std::array<utf8proc_uint8_t, 4> bytes{};
    const auto size = utf8proc_encode_char(static_cast<utf8proc_int32_t>(*code), bytes.data());
    plain.append(bytes.begin(), bytes.begin() + size);
    rest.remove_prefix(kSize);
  }
  text = plain;
}

// Gathers a value, or the runs of a rich string without their phonetic readings.
struct CellText {
  std::string text;
  bool wanted = false;
  bool phonetic = false;

  void mark(std::string_view name, bool opens) {
    if (name == "rPh") phonetic = opens;
    wanted = opens && !phonetic && (name == "t" || name == "v");
  }
  void add(std::string_view piece) {
    if (wanted) text += piece;
  }
};

// The formats that a workbook may use without defining them. Those from 27 on are East Asian and
// Thai, but for 45 to 47.
NumberStyle built_in_style(std::uint32_t id) {
  if (id == 46 || id == 79) return NumberStyle::kDuration;
  const bool moment = (id >= 14 && id <= 22) || (id >= 27 && id <= 36) || id == 45 || id == 47 ||
                      (id >= 50 && id <= 58) || (id >= 71 && id <= 81);
  return moment ? NumberStyle::kMoment : NumberStyle::kPlain;
}

// Letters count unless they are quoted, escaped, or in brackets as colours and currencies are.
NumberStyle style_of_code(std::string_view code) {
  NumberStyle style = NumberStyle::kPlain;
  bool has_digits = false;
  for (std::size_t at = 0; at < code.size() && code[at] != ';'; ++at) {
    const char character = code[at];
    if (character == '"' || character == '[') {
      const std::size_t end =
          std::min(code.find(character == '"' ? '"' : ']', at + 1), code.size());
      const std::string_view inside = code.substr(at + 1, end - at - 1);
      const bool elapsed = !inside.empty() && inside.find_first_not_of("hHmMsS") == inside.npos;
      if (character == '[' && elapsed) return NumberStyle::kDuration;
      at = end;
    } else if (character == '\\' || character == '_' || character == '*') {
      ++at;
    } else if (character == '0' || character == '#') {
      has_digits = true;
    } else if (!has_digits && std::string_view("yYmMdDhHsS").find(character) != code.npos) {
      style = NumberStyle::kMoment;  // after digits it is a unit, as in 0.0 m
    }
  }
  return style;
}

// `days` count from 1900 or 1904. Empty where a spreadsheet shows no date either.
std::string moment_text(double days, NumberStyle style, bool from_1904) {
  namespace chrono = std::chrono;
  constexpr double kYear10000 = 2'958'466;
  constexpr std::int64_t kDay = 86'400;
  if (days < 0 || days >= kYear10000) return "";
  const std::int64_t seconds = std::llround(days * kDay);
  const auto clock = [](std::int64_t time) {
    return fmt::format("{:02}:{:02}:{:02}", time / 3600, time / 60 % 60, time % 60);
  };
  if (style == NumberStyle::kDuration || seconds < kDay) return clock(seconds);
  // The system of 1900 counts a 29 February that never was, as day 60.
  const chrono::sys_days zero =
      from_1904 ? chrono::year(1904) / 1 / 1 : chrono::year(1899) / 12 / (days < 60 ? 31 : 30);
  const chrono::year_month_day date(zero + chrono::days(seconds / kDay));
  const std::string day =
      fmt::format("{}-{:02}-{:02}", int{date.year()}, unsigned{date.month()}, unsigned{date.day()});
  return seconds % kDay == 0 ? day : day + ' ' + clock(seconds % kDay);
}

class SheetReader {
 public:
  SheetReader(const std::string& source, const SheetContext& context, Worksheet& sheet)
      : source_(&source), context_(&context), sheet_(&sheet) {}

  void open(const XmlTag& tag) {
    if (tag.name == "sheetData") in_data_ = true;
    if (!in_data_) return;
    value_.mark(tag.name, true);
    if (tag.name == "c") {
      begin_cell(tag);
    } else if (tag.name == "f") {
      has_formula_ = true;
    } else if (tag.name == "v") {
      has_value_ = true;
    } else if (tag.name == "row") {
      const std::uint32_t row = tag["r"].empty() ? row_ + 1 : xml_count(tag["r"]).value_or(0);
      if (row <= row_ || row > kMostRows) refuse("the next row's number is out of order");
      row_ = row;
      next_column_ = column_ = 0;
    }
  }

  void close(std::string_view name) {
    if (name == "sheetData") in_data_ = false;
    value_.mark(name, false);
    if (in_data_ && name == "c") end_cell();
  }

  void add(std::string_view piece) { value_.add(piece); }

 private:
  using Kind = Worksheet::Cell::Kind;

  [[noreturn]] void refuse(std::string_view fault) const {
    throw InputError(
        fmt::format("{} is damaged at cell {}: {}", *source_, cell_name(row_, column_), fault),
        "Open the file in a spreadsheet, and save it again");
  }

  void begin_cell(const XmlTag& tag) {
    std::uint32_t number = 0;
    for (const char letter : tag["r"].substr(0, 4)) {
      if (letter >= 'A' && letter <= 'Z') number = 26 * number + (letter - 'A' + 1);
    }
    column_ = number == 0 ? next_column_ : number - 1;
    type_ = tag["t"];
    const std::uint32_t style = xml_count(tag["s"]).value_or(0);
    style_ = style < context_->styles.size() ? context_->styles[style] : NumberStyle::kPlain;
    has_formula_ = has_value_ = false;
    value_.text.clear();
  }

  void end_cell() {
    if (row_ == 0 || column_ < next_column_ || column_ >= Worksheet::kWidest) {
      refuse("it is out of order");
    }
    next_column_ = column_ + 1;
    std::string& text = value_.text;
    if (text.empty()) {
      const bool uncomputed = has_formula_ && !(has_value_ && type_ == "str");
      if (!uncomputed) return;
      if (sheet_->first_uncomputed.empty()) sheet_->first_uncomputed = cell_name(row_, column_);
      keep_text("#N/A");
    } else if (type_.empty() || type_ == "n") {
      keep_number(trimmed(text));
    } else if (type_ == "s") {
      const std::uint32_t index = xml_count(trimmed(text)).value_or(UINT32_MAX);
      if (index >= context_->strings.size()) refuse("its text is not among the shared strings");
      if (!trimmed(context_->strings[index]).empty()) keep(Kind::kShared, index);
    } else if (type_ == "b") {
      keep_text(text == "0" || text == "false" ? "FALSE" : "TRUE");
    } else if (type_ == "e") {
      keep_error(text);
    } else {
      undo_cell_escapes(text);
      if (!trimmed(text).empty()) keep_text(text);
    }
  }

  void keep_error(const std::string& error) {
    if (error != "#N/A" && sheet_->errors++ == 0) {
      sheet_->first_error = fmt::format("{} in {}", in_quotes(error), cell_name(row_, column_));
    }
    keep_text("#N/A");
  }

  void keep_number(std::string_view text) {
    const auto number = parse_number(text);
    if (!number) return keep_text(text);
    if (style_ != NumberStyle::kPlain) {
      const std::string moment = moment_text(*number, style_, context_->from_1904);
      if (!moment.empty()) return keep_text(moment);
    }
    // Excel saves 0.8 as 0.80000000000000004. A long id keeps its digits.
    const bool whole = text.find_first_not_of("0123456789") == std::string_view::npos;
    keep_text(whole ? std::string(text) : fmt::format("{}", *number), Kind::kNumber);
  }

  void keep_text(std::string_view text, Kind kind = Kind::kText) {
    keep(kind, static_cast<std::uint32_t>(sheet_->texts.size()));
    sheet_->texts.add(text);
  }

  void keep(Kind kind, std::uint32_t text) {
    sheet_->cells.push_back({row_, text, static_cast<std::uint16_t>(column_), kind});
  }

  const std::string* source_;
  const SheetContext* context_;
  Worksheet* sheet_;
  bool in_data_ = false;
  std::uint32_t row_ = 0;
  std::uint32_t column_ = 0;
  std::uint32_t next_column_ = 0;
  std::string type_;
  NumberStyle style_ = NumberStyle::kPlain;
  bool has_formula_ = false;
  bool has_value_ = false;
  CellText value_;
};

}  // namespace

std::string cell_name(std::uint32_t row, std::uint32_t column) {
  std::string name = std::to_string(row);
  for (std::uint32_t left = column + 1; left > 0; left = (left - 1) / 26) {
    name.insert(name.begin(), static_cast<char>('A' + (left - 1) % 26));
  }
  return name;
}

TextList read_shared_strings(InputFile& part) {
  TextList strings;
  CellText item;
  walk_xml(part, {.open = [&](const XmlTag& tag) { item.mark(tag.name, true); },
                  .close =
                      [&](std::string_view name) {
                        item.mark(name, false);
                        if (name != "si") return;
                        undo_cell_escapes(item.text);
                        strings.add(item.text);
                        item.text.clear();
                      },
                  .text = [&](std::string_view piece) { item.add(piece); }});
  return strings;
}

std::vector<NumberStyle> read_number_styles(InputFile& part) {
  std::map<std::uint32_t, NumberStyle> defined;
  std::vector<NumberStyle> styles;
  std::string list;  // other lists have elements of the same names
  const auto is_list = [](std::string_view name) { return name == "numFmts" || name == "cellXfs"; };
  const auto open = [&](const XmlTag& tag) {
    const std::uint32_t id = xml_count(tag["numFmtId"]).value_or(0);
    if (is_list(tag.name)) {
      list = tag.name;
    } else if (list == "numFmts" && tag.name == "numFmt") {
      defined[id] = style_of_code(tag["formatCode"]);
    } else if (list == "cellXfs" && tag.name == "xf") {
      styles.push_back(defined.contains(id) ? defined[id] : built_in_style(id));
    }
  };
  const auto close = [&](std::string_view name) {
    if (is_list(name)) list.clear();
  };
  walk_xml(part, {open, close});
  return styles;
}

Worksheet read_sheet(InputFile& part, const SheetContext& context) {
  Worksheet sheet;
  SheetReader reader(part.path(), context, sheet);
  walk_xml(part, {.open = [&](const XmlTag& tag) { reader.open(tag); },
                  .close = [&](std::string_view name) { reader.close(name); },
                  .text = [&](std::string_view piece) { reader.add(piece); }});
  return sheet;
}

}  // namespace shoal
