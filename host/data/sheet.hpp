// The cells of a workbook's sheet, as text (ECMA-376, SpreadsheetML).
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "data/input_file.hpp"

namespace shoal {

// Many short texts in one block.
class TextList {
 public:
  void add(std::string_view text) { ends_.push_back(all_.append(text).size()); }
  [[nodiscard]] std::size_t size() const { return ends_.size(); }
  [[nodiscard]] std::string_view operator[](std::size_t index) const {
    const std::size_t begin = index == 0 ? 0 : ends_[index - 1];
    return std::string_view(all_).substr(begin, ends_[index] - begin);
  }

 private:
  std::string all_;
  std::vector<std::size_t> ends_;
};

// Only its format tells a date from a number.
enum class NumberStyle : std::uint8_t { kPlain, kMoment, kDuration };

// What the sheets of a workbook share.
struct SheetContext {
  TextList strings;
  std::vector<NumberStyle> styles;
  bool from_1904 = false;
};

TextList read_shared_strings(InputFile& part);
std::vector<NumberStyle> read_number_styles(InputFile& part);

struct Worksheet {
  static constexpr std::uint32_t kWidest = 16384;

  struct Cell {
    enum class Kind : std::uint8_t { kShared, kText, kNumber };

    std::uint32_t row = 0;   // from 1
    std::uint32_t text = 0;  // its place among the shared strings, or among the sheet's own
    std::uint16_t column = 0;
    Kind kind = Kind::kText;
  };

  std::vector<Cell> cells;  // those that hold something, row by row
  TextList texts;
  std::size_t errors = 0;  // which are missing values
  std::string first_error;
  std::string first_uncomputed;  // the place of a formula that was saved without its value

  [[nodiscard]] std::string_view text_of(const Cell& cell, const SheetContext& context) const {
    return cell.kind == Cell::Kind::kShared ? context.strings[cell.text] : texts[cell.text];
  }
};

Worksheet read_sheet(InputFile& part, const SheetContext& context);

// As "B7" for row 7 and column 1.
std::string cell_name(std::uint32_t row, std::uint32_t column);

}  // namespace shoal
