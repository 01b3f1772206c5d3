#include "data/table_body.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <set>
#include <utility>

#include "data/text.hpp"
#include "shoal/errors.hpp"

namespace shoal {
namespace {

bool repeats_header(const RecordView& record, const Layout& layout) {
  const auto& names = layout.names;
  return !names.empty() && record.cells.size() >= names.size() &&
         std::equal(names.begin(), names.end(), record.cells.begin()) &&
         std::ranges::any_of(names, is_word);
}

// As colours and ranks do.
bool rows_start_with_hash(std::span<const CsvRecord> sample, const Layout& layout,
                          const ColumnChoice& choice) {
  const auto is_row = [&](const CsvRecord& record) {
    return record.starts_with_hash && record.line >= layout.first_line &&
           !is_comment(record, layout.width) && !is_missing(record.cells.front());
  };
  const auto has_hash = [](const TableColumn& column) {
    return std::ranges::any_of(column.words, [](const auto& word) { return word[0] == '#'; });
  };
  return std::ranges::any_of(sample, is_row) ||
         (choice.like != nullptr && std::ranges::any_of(choice.like->features, has_hash));
}

// "total" for "Total:" and "TOTAL (n = 20)". Empty for a cell that names no totals.
std::string_view name_of_totals(std::string_view cell) {
  constexpr std::array<std::string_view, 9> kNames{
      "total", "totals", "grand total", "sum", "summe", "gesamt", "totaal", "mean", "average"};
  cell = trimmed(cell.substr(0, cell.find_first_of(":(")));
  const auto lower_case = [](unsigned char letter) { return std::tolower(letter); };
  const auto* found = std::ranges::find_if(kNames, [&](std::string_view name) {
    return std::ranges::equal(cell, name, {}, lower_case);
  });
  return found == kNames.end() ? "" : *found;
}

// Holds back what may end the table, until a row shows that the table goes on.
class BodyReader {
 public:
  BodyReader(const std::string& source, const Layout& layout, const ColumnChoice& choice,
             const std::function<void(const RecordView&)>& use)
      : source_(&source), layout_(&layout), choice_(&choice), use_(&use) {
    if (choice.like == nullptr) return;
    categories_ = {"mean", "average"};  // the prior rows need not have shown every category
    for (const TableColumn& column : choice.like->features) {
      for (const std::string& word : column.words) categories_.insert(name_of_totals(word));
    }
  }

  void add_gap(const RecordView& record) {
    after_gap_ = true;
    const bool among_rows =
        record.line > layout_->first_line && record.cells.size() >= layout_->width;
    if (among_rows && empty_row_ == 0) empty_row_ = record.line;
  }

  void add(const RecordView& record) {
    constexpr std::size_t kLongestFooter = 50;
    if (has_rows_ && held_.size() < kLongestFooter && may_be_footer(record)) {
      held_.push_back(record.as<std::string>());
      return;
    }
    if (!has_rows_) categories_.insert(name_of_totals(record.cells.front()));
    for (const CsvRecord& earlier : held_) hand_on(earlier.as<std::string_view>());
    held_.clear();
    hand_on(record);
    has_rows_ = true;
    after_gap_ = false;
  }

  [[nodiscard]] std::size_t footer_line() const { return held_.empty() ? 0 : held_.front().line; }

 private:
  bool may_be_footer(const RecordView& record) {
    const std::size_t width = layout_->width;
    const auto first = std::ranges::find_if_not(record.cells, &std::string_view::empty);
    if (width == 1 || first == record.cells.end()) return false;
    const bool set_apart = after_gap_ || !held_.empty();
    if (!set_apart && first->front() >= '-' && first->front() <= '9') return false;
    // A name that stands twice is a category.
    if (const auto name = name_of_totals(*first); !name.empty()) {
      return categories_.insert(name).second;
    }
    const std::size_t filled = record.cells.size() - std::ranges::count(record.cells, "");
    if (set_apart) return is_word(*first) && (record.cells.size() < width || 2 * filled <= width);
    if (filled > 1 || first != record.cells.begin() || !is_word(*first)) return false;
    const auto is_separator = [](char one) { return one == ',' || one == ';' || one == '\t'; };
    if (std::cmp_greater_equal(std::ranges::count_if(*first, is_separator) + 1, width))
      return false;
    // A new row may lack all but its first cell, so only a remark such as "Source: x" is none.
    return !choice_->may_lack_target || first->find(": ") != std::string_view::npos;
  }

  void hand_on(const RecordView& record) const {
    if (choice_->may_lack_target && empty_row_ > 0) {
      // Passing over it would shift every later answer by a row.
      throw InputError(fmt::format("{}, line {}: the row is empty", *source_, empty_row_),
                       "Write NA in its cells, or remove it");
    }
    if (repeats_header(record, *layout_)) {
      throw InputError(
          fmt::format("{}, line {}: the header stands here again", *source_, record.line),
          "Remove the line");
    }
    (*use_)(record);
  }

  const std::string* source_;
  const Layout* layout_;
  const ColumnChoice* choice_;
  const std::function<void(const RecordView&)>* use_;
  std::vector<CsvRecord> held_;
  std::set<std::string_view> categories_;  // among the names of totals
  std::size_t empty_row_ = 0;              // its line
  bool has_rows_ = false;
  bool after_gap_ = false;
};

}  // namespace

PassedOver for_each_row(Lines& lines, Separator separator, const Layout& layout,
                        std::span<const CsvRecord> sample, const ColumnChoice& choice,
                        const std::function<void(const RecordView&)>& use) {
  const bool hashes = rows_start_with_hash(sample, layout, choice);
  RecordReader reader(lines, character_of(separator));
  BodyReader body(lines.source(), layout, choice, use);
  PassedOver passed;
  for (RecordView record; reader.next(record);) {
    if (record.line == layout.header_line) continue;
    const bool like_a_row = hashes && record.starts_with_hash && record.line > layout.header_line &&
                            !is_plain_comment(record.cells.front());
    if (record.filled() == 0 && record.fault.empty()) {
      body.add_gap(record);
    } else if (!like_a_row &&
               (record.line < layout.first_line || is_comment(record, layout.width))) {
      ++passed.lines;
    } else {
      body.add(record);
    }
  }
  passed.footer_line = body.footer_line();
  return passed;
}

}  // namespace shoal
