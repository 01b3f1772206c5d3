// Writes workbooks, for the tests and the fuzz target.
#pragma once

#include <fmt/core.h>
#include <zlib.h>

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace shoal::testing {

using ZipParts = std::map<std::string, std::string>;

// Stored, and not compressed. `stated_size`, if given, is a lie about each member.
inline std::string zipped(const ZipParts& parts, std::uint32_t stated_size = 0) {
  const auto little = [](std::size_t value, std::size_t bytes) {
    std::string text(bytes, '\0');
    for (std::size_t i = 0; i < bytes; ++i, value >>= 8U) text[i] = static_cast<char>(value);
    return text;
  };
  std::string members;
  std::string directory;
  for (const auto& [name, bytes] : parts) {
    std::string fields = little(20, 10);
    fields += little(crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()), 4);
    fields += little(bytes.size(), 4) + little(stated_size > 0 ? stated_size : bytes.size(), 4);
    fields += little(name.size(), 4);
    directory += fmt::format("PK\x01\x02{}{}{}{}{}", little(20, 2), fields, little(0, 10),
                             little(members.size(), 4), name);
    members += fmt::format("PK\x03\x04{}{}{}", fields, name, bytes);
  }
  return fmt::format("{0}{1}PK\x05\x06{2}{3}{3}{4}{5}", members, directory, little(0, 4),
                     little(parts.size(), 2), little(directory.size(), 4),
                     little(members.size(), 6));
}

// All is XML, without the elements that enclose it.
struct TestWorkbook {
  struct Tab {
    std::string rows;
    std::string attributes = "name='Data'";
  };

  std::vector<Tab> tabs;
  std::string strings;
  std::string styles = "<cellXfs><xf numFmtId='0'/><xf numFmtId='14'/></cellXfs>";
  std::string properties;

  [[nodiscard]] ZipParts parts() const {
    const auto relation = [](const std::string& id, const char* type, const std::string& target) {
      return fmt::format(
          "<Relationship Id='{}' Target='{}' "
          "Type='http://schemas.openxmlformats.org/officeDocument/2006/relationships/{}'/>",
          id, target, type);
    };
    const auto in = [](const char* name, const std::string& content) {
      return fmt::format("<{0}>{1}</{0}>", name, content);
    };
    ZipParts all{
        {"_rels/.rels", in("Relationships", relation("a", "officeDocument", "xl/workbook.xml"))},
        {"xl/sharedStrings.xml", in("sst", strings)},
        {"xl/styles.xml", in("styleSheet", styles)}};
    std::string relations = relation("s", "sharedStrings", "sharedStrings.xml") +
                            relation("t", "styles", "/xl/styles.xml");
    std::string sheets;
    for (std::size_t i = 0; i < tabs.size(); ++i) {
      const std::string part = fmt::format("worksheets/{}.xml", i);
      all["xl/" + part] = in("worksheet", in("sheetData", tabs[i].rows));
      relations += relation(std::to_string(i), "worksheet", part);
      sheets += fmt::format("<x:sheet {} r:id='{}'/>", tabs[i].attributes, i);
    }
    all["xl/_rels/workbook.xml.rels"] = in("Relationships", relations);
    all["xl/workbook.xml"] = in("x:workbook", properties + in("x:sheets", sheets));
    return all;
  }
  [[nodiscard]] std::string bytes() const { return zipped(parts()); }
};

inline std::string text_cell(const std::string& text) {
  return fmt::format("<c t='inlineStr'><is><t>{}</t></is></c>", text);
}

// From lines of cells between commas. Those that begin with a digit or a minus are numbers.
inline std::string sheet_rows(std::string_view csv) {
  std::string rows;
  std::string cells;
  while (!csv.empty()) {
    const std::string cell(csv.substr(0, csv.find_first_of(",\n")));
    const bool number = cell.find_first_of("-0123456789") == 0 || cell.empty();
    cells += number ? fmt::format("<c><v>{}</v></c>", cell) : text_cell(cell);
    if (csv[cell.size()] == '\n') {
      rows += fmt::format("<row>{}</row>", cells);
      cells.clear();
    }
    csv.remove_prefix(cell.size() + 1);
  }
  return rows;
}

inline std::string workbook_of(const std::string& rows) { return TestWorkbook{{{rows}}}.bytes(); }

}  // namespace shoal::testing
