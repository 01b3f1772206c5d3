// Finds a workbook's sheet, and reads it as the CSV file that a spreadsheet would save.
#include "data/formats.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <numeric>
#include <utility>

#include "base/wording.hpp"
#include "data/made_csv.hpp"
#include "data/sheet.hpp"
#include "data/text.hpp"
#include "data/xml.hpp"
#include "data/zip_archive.hpp"
#include "shoal/errors.hpp"

namespace shoal {
namespace {

constexpr std::string_view kPackageRelations = "_rels/.rels";

class Workbook {
 public:
  struct Tab {
    std::string name;
    std::string part;  // empty for a chart
    bool hidden = false;
  };

  explicit Workbook(const ZipArchive& archive) : archive_(&archive) {
    for (const ZipArchive::Member& member : archive.members()) {
      packed_ += std::min<std::size_t>(member.packed_size, kMostWorkbookBytes);
    }
    const std::string main = part_of_type(relations_of(""), "/officeDocument");
    const Relations relations = relations_of(main);
    InputFile book = open(main);
    walk_xml(book, {[&](const XmlTag& tag) { note(tag, relations); }});
    if (const std::string name = part_of_type(relations, "/styles"); archive.find(name)) {
      InputFile part = open(name);
      context_.styles = read_number_styles(part);
    }
    if (const std::string name = part_of_type(relations, "/sharedStrings"); archive.find(name)) {
      InputFile part = open(name);
      context_.strings = read_shared_strings(part);
    }
  }

  [[nodiscard]] const std::string& path() const { return archive_->path(); }
  [[nodiscard]] const std::vector<Tab>& tabs() const { return tabs_; }
  [[nodiscard]] const SheetContext& context() const { return context_; }
  [[nodiscard]] std::size_t packed_size() const { return packed_; }
  [[nodiscard]] std::string title(const Tab& tab) const {
    return fmt::format("{}, sheet {}", path(), in_quotes(tab.name));
  }

  Worksheet read(const Tab& tab) {
    if (tab.part.empty()) return {};
    InputFile part = open(tab.part, title(tab));
    return read_sheet(part, context_);
  }

 private:
  struct Relation {
    std::string type;
    std::string part;
  };
  using Relations = std::map<std::string, Relation>;  // by id

  static std::string part_of_type(const Relations& relations, std::string_view type) {
    for (const auto& [id, relation] : relations) {
      if (relation.type.ends_with(type)) return relation.part;
    }
    return "";
  }

  // The guards go by the stated sizes, to which the archive holds its members.
  InputFile open(const std::string& name, const std::string& title = "") {
    const auto member = archive_->find(name);
    if (!member) {
      throw InputError(
          fmt::format("{} is no whole workbook: it lacks the part {}", path(), in_quotes(name)),
          "Open the file in a spreadsheet, and save it again as .xlsx or CSV");
    }
    unpacked_ += std::min<std::size_t>(member->size, kMostWorkbookBytes + 1);
    if (unpacked_ > kMostWorkbookBytes) {
      throw InputError(
          fmt::format("{} unpacks to more than {} GiB", path(), kMostWorkbookBytes >> 30U),
          "Save the table as CSV");
    }
    if (expands_too_far(packed_, unpacked_) || expands_too_far(member->packed_size, member->size)) {
      throw InputError(
          fmt::format("{} unpacks to more than {} times its size", path(), kMostExpansion),
          "If it really is a table, save it as CSV");
    }
    return archive_->open_as(
        *member, title.empty() ? fmt::format("{}, part {}", path(), in_quotes(name)) : title);
  }

  // Those of the whole package belong to the empty name.
  Relations relations_of(const std::filesystem::path& owner) {
    const std::filesystem::path folder = owner.parent_path();
    InputFile part = open(folder / "_rels" / (owner.filename().string() + ".rels"));
    Relations relations;
    walk_xml(part, {[&](const XmlTag& tag) {
               if (tag.name != "Relationship") return;
               relations[std::string(tag["Id"])] = {
                   std::string(tag["Type"]),
                   (folder / tag["Target"]).lexically_normal().relative_path()};
             }});
    return relations;
  }

  void note(const XmlTag& tag, const Relations& relations) {
    // An extension has an element of the same name, without the attribute.
    if (tag.name == "workbookPr" && (tag["date1904"] == "1" || tag["date1904"] == "true")) {
      context_.from_1904 = true;
    }
    if (tag.name != "sheet") return;
    const auto found = relations.find(std::string(tag["id"]));
    const bool has_cells = found != relations.end() && found->second.type.ends_with("/worksheet");
    tabs_.push_back({std::string(tag["name"]), has_cells ? found->second.part : "",
                     tag["state"] == "hidden" || tag["state"] == "veryHidden"});
  }

  const ZipArchive* archive_;
  std::vector<Tab> tabs_;
  SheetContext context_;
  std::size_t packed_ = 0;
  std::size_t unpacked_ = 0;
};

struct ChosenSheet {
  const Workbook::Tab* tab = nullptr;
  Worksheet sheet;
};

InputError ask_for_sheet(const Workbook& book, std::string_view fault) {
  std::vector<std::string> names(book.tabs().size());
  std::ranges::transform(book.tabs(), names.begin(), &Workbook::Tab::name);
  return {fmt::format("{} {}", book.path(), fault),
          fmt::format("Give --sheet a number from 1 to {}, or one of {}", names.size(),
                      quoted_list(names))};
}

ChosenSheet sheet_named(Workbook& book, const std::string& wanted) {
  const auto& tabs = book.tabs();
  auto found = std::ranges::find(tabs, wanted, &Workbook::Tab::name);
  const auto has_name = [&](const Workbook::Tab& tab) {
    return folded(tab.name) == folded(wanted);
  };
  if (found == tabs.end()) found = std::ranges::find_if(tabs, has_name);
  for (auto tab = tabs.begin(); tab != tabs.end() && found == tabs.end(); ++tab) {
    if (wanted == std::to_string(tab - tabs.begin() + 1)) found = tab;
  }
  if (found == tabs.end()) throw ask_for_sheet(book, "has no sheet " + in_quotes(wanted));
  ChosenSheet chosen{&*found, book.read(*found)};
  if (!chosen.sheet.cells.empty()) return chosen;
  throw ask_for_sheet(book, "has no cells in the sheet " + in_quotes(found->name));
}

// 0 for an empty sheet, 2 where several rows have several cells, and 1 for mere notes.
int likeness_to_table(const Worksheet& sheet) {
  std::uint32_t first_wide_row = 0;
  for (std::size_t i = 1; i < sheet.cells.size(); ++i) {
    const std::uint32_t row = sheet.cells[i].row;
    if (row != sheet.cells[i - 1].row) continue;
    if (first_wide_row != 0 && first_wide_row != row) return 2;
    first_wide_row = row;
  }
  return sheet.cells.empty() ? 0 : 1;
}

ChosenSheet only_table(Workbook& book) {
  ChosenSheet chosen;
  const Workbook::Tab* rival = nullptr;
  int best = 0;
  for (const Workbook::Tab& tab : book.tabs()) {
    if (tab.hidden || (best == 2 && rival != nullptr)) continue;
    Worksheet sheet = book.read(tab);
    const int likeness = likeness_to_table(sheet);
    if (likeness == best) rival = &tab;
    if (likeness <= best) continue;
    best = likeness;
    rival = nullptr;
    chosen = {&tab, std::move(sheet)};
  }
  if (chosen.tab == nullptr) {
    if (std::ranges::any_of(book.tabs(), &Workbook::Tab::hidden)) {
      throw ask_for_sheet(book, "has no cells in a visible sheet");
    }
    throw InputError(book.path() + " is an empty workbook",
                     "Give a table with one row for each example");
  }
  if (rival == nullptr) return chosen;
  throw ask_for_sheet(book, fmt::format("may have its table in the sheet {} or in {}",
                                        in_quotes(chosen.tab->name), in_quotes(rival->name)));
}

// Text is quoted only where it must be, so that NA and a number that was typed as text mean what
// they do in a CSV file.
void append_sheet_cell(std::string& csv, std::string_view text, bool decimal_comma) {
  if (decimal_comma && text.find('.') != std::string_view::npos) {
    std::string number(text);
    std::ranges::replace(number, '.', ',');
    return append_quoted(csv, number);
  }
  const auto is_special = [](char one) {
    return one == ',' || one == '"' || (one >= 0 && one < ' ');
  };
  const bool like_comment = trimmed(text).find_first_of("#`") == 0 && text != "#N/A";
  if (like_comment || std::ranges::any_of(text, is_special)) return append_quoted(csv, text);
  csv += text;
}

// Gaps and shared strings can make much text of little XML.
void refuse_vast_sheet(const Workbook& book, const ChosenSheet& chosen, std::size_t width) {
  const Worksheet& sheet = chosen.sheet;
  std::size_t bytes = sheet.cells.back().row * width;
  for (const Worksheet::Cell& cell : sheet.cells)
    bytes += sheet.text_of(cell, book.context()).size();
  if (!expands_too_far(book.packed_size(), bytes)) return;
  const auto widest = std::ranges::max(sheet.cells, {}, &Worksheet::Cell::column);
  throw InputError(
      fmt::format("{} reaches to cell {}, and as text is more than {} times the file's size",
                  book.title(*chosen.tab), cell_name(sheet.cells.back().row, widest.column),
                  kMostExpansion),
      "Delete any stray cells far from the table, or save it as CSV");
}

// `places` gives each of the sheet's columns its place in the table.
RawTable read_sheet_columns(const Workbook& book, const ChosenSheet& chosen,
                            const std::vector<std::size_t>& places, const ColumnChoice& choice) {
  const Worksheet& sheet = chosen.sheet;
  refuse_vast_sheet(book, chosen, places.back() + 1);
  const bool commas = choice.dialect.decimal == DecimalMark::kComma;
  auto cell = sheet.cells.begin();
  std::uint32_t row = 0;
  const auto add_line = [&](std::string& csv) {
    if (cell == sheet.cells.end()) return false;
    std::size_t place = 0;
    for (++row; cell != sheet.cells.end() && cell->row == row; ++cell) {
      csv.append(places[cell->column] - place, ',');
      place = places[cell->column];
      append_sheet_cell(csv, sheet.text_of(*cell, book.context()),
                        commas && cell->kind == Worksheet::Cell::Kind::kNumber);
    }
    csv.append(places.back() - place, ',');
    return true;
  };
  return read_made_csv(book.title(*chosen.tab), add_line, choice);
}

// Empty columns are margins under a header. Without one they may be missing values, and leaving
// them out would shift the others.
RawTable read_sheet_table(const Workbook& book, const ChosenSheet& chosen,
                          const ColumnChoice& choice) {
  const auto& cells = chosen.sheet.cells;
  std::vector<std::size_t> places(std::ranges::max(cells, {}, &Worksheet::Cell::column).column + 1);
  for (const Worksheet::Cell& cell : cells) places[cell.column] = 1;
  std::exclusive_scan(places.begin(), places.end(), places.begin(), std::size_t{0});
  if (places.back() + 1 < places.size() && choice.dialect.header != kNoHeader) {
    RawTable table = read_sheet_columns(book, chosen, places, choice);
    if (table.columns.named) return table;
  }
  std::iota(places.begin(), places.end(), std::size_t{0});
  return read_sheet_columns(book, chosen, places, choice);
}

// --decimal speaks of numbers that were typed as text. True numbers leave no doubt.
ColumnChoice choice_for_sheet(const Worksheet& sheet, const ColumnChoice& given) {
  ColumnChoice choice = given;
  choice.dialect = {};
  choice.dialect.header = given.dialect.header;
  choice.dialect.decimal = given.dialect.decimal;
  const auto has_point = [&](const Worksheet::Cell& cell) {
    return cell.kind == Worksheet::Cell::Kind::kNumber &&
           sheet.texts[cell.text].find('.') != std::string_view::npos;
  };
  if (!choice.dialect.decimal && std::ranges::any_of(sheet.cells, has_point)) {
    choice.dialect.decimal = DecimalMark::kPoint;
  }
  return choice;
}

}  // namespace

bool is_workbook(const ZipArchive& archive) {
  return archive.find(std::string(kPackageRelations)).has_value();
}

RawTable read_workbook(const ZipArchive& archive, const SheetChoice& wanted,
                       const ColumnChoice& choice) {
  Workbook book(archive);
  const bool named = wanted.name && (!wanted.shared || book.tabs().size() > 1);
  const ChosenSheet chosen = named ? sheet_named(book, *wanted.name) : only_table(book);
  const Worksheet& sheet = chosen.sheet;
  if (!sheet.first_uncomputed.empty()) {
    throw InputError(fmt::format("{}, cell {}: the formula was saved without its value",
                                 book.title(*chosen.tab), sheet.first_uncomputed),
                     "Open the file in a spreadsheet, and save it again");
  }
  RawTable table = read_sheet_table(book, chosen, choice_for_sheet(sheet, choice));
  table.source = book.path();
  table.format = fmt::format("workbook, sheet {}, {}", in_quotes(chosen.tab->name), table.format);
  table.row_noun = "row";
  if (sheet.errors == 0) return table;
  table.findings.push_back(
      {"error_cells",
       fmt::format("{} has {} with an error, first {}. Errors are read as missing values.",
                   book.path(), counted(sheet.errors, "cell"), sheet.first_error)});
  return table;
}

}  // namespace shoal
