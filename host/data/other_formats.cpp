// Formats that are recognised only to say how to use them.
#include "data/formats.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "data/text.hpp"
#include "data/zip_archive.hpp"
#include "shoal/errors.hpp"

namespace shoal {
namespace {

using std::string_view_literals::operator""sv;

struct OtherFormat {
  std::string_view mark;  // bytes of the file, or the name of an archive's member
  std::string_view name;
  std::string remedy;
  std::size_t offset = 0;
};

std::string by_pandas(std::string_view call) {
  return fmt::format("Save it as CSV, as pandas.{}.to_csv(\"table.csv\", index=False) does", call);
}

std::string by_pipe(std::string_view command) {
  return fmt::format("Unpack it, or pipe `{} FILE` into --data -", command);
}

constexpr const char* kBySpreadsheet = "Open it in a spreadsheet, and save it as .xlsx or CSV";

// No mark may be the beginning of a header, as PAR1 alone could be.
std::vector<OtherFormat> marked_formats() {
  return {
      {"PAR1\x15", "a Parquet file", by_pandas("read_parquet(FILE)")},
      {"ARROW1\0\0"sv, "a Feather (Arrow) file", by_pandas("read_feather(FILE)")},
      {"FEA1\0"sv, "a Feather file", by_pandas("read_feather(FILE)")},
      {"\xD0\xCF\x11\xE0", "an old .xls workbook, or a workbook with a password",
       "Open it in a spreadsheet, and save it as .xlsx without a password, or as CSV"},
      {"\x89HDF\r\n", "an HDF5 file", by_pandas("read_hdf(FILE)")},
      {"SQLite format 3\0"sv, "an SQLite database",
       "Save a table as CSV, as `sqlite3 -header -csv FILE \"select * from TABLE\"` does"},
      {"<stata_dta>", "a Stata file", by_pandas("read_stata(FILE)")},
      {"$FL2@(#)", "an SPSS file", by_pandas("read_spss(FILE)")},
      {"$FL3@(#)", "an SPSS file", by_pandas("read_spss(FILE)")},
      {"MATLAB 5.0 MAT", "a MATLAB file", "Save it as CSV, with writetable"},
      {"MATLAB 7.3 MAT", "a MATLAB file", "Save it as CSV, with writetable"},
      {"X\n\0\0\0"sv, "a file of R", "Save it as CSV, with write.csv"},
      {"RDX2\nX\n", "a file of R", "Save it as CSV, with write.csv"},
      {"RDX3\nX\n", "a file of R", "Save it as CSV, with write.csv"},
      {"\x80\x04\x95", "a Python pickle", "Save the table as CSV, or the arrays with numpy.savez"},
      {"\x80\x05\x95", "a Python pickle", "Save the table as CSV, or the arrays with numpy.savez"},
      {"<?xml ", "an XML file", kBySpreadsheet},
      {"1AY&SY", "compressed with bzip2", by_pipe("bzip2 -dc"), 4},
      {"\xFD\x37zXZ", "compressed with xz", by_pipe("xz -dc")},
      {"\x28\xB5\x2F\xFD", "compressed with Zstandard", by_pipe("zstd -dc")},
      {"\x04\x22\x4D\x18", "compressed with LZ4", by_pipe("lz4 -dc")},
      {"\x1F\x9D", "packed by compress (.Z)", by_pipe("gzip -dc")},
      {"\x1F\x8B", "gzipped twice", by_pipe("gzip -dc")},
      {"7z\xBC\xAF\x27\x1C", "a 7-Zip archive", by_pipe("7z e -so")},
      {"Rar!\x1A\x07", "a RAR archive", "Unpack it, and give the table in it"},
      {"ustar\0"sv, "a tar archive", by_pipe("tar -xOf"), 257},
      {"ustar  \0"sv, "a tar archive", by_pipe("tar -xOf"), 257}};
}

[[noreturn]] void refuse_format(const std::string& path, const OtherFormat& format) {
  throw InputError(fmt::format("{} is {}, which shoal does not read", path, format.name),
                   format.remedy);
}

// A header may begin with a bracket too, as "[mm],[kg]" does.
void refuse_json(const std::string& path, std::string_view text) {
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  std::string start;
  for (const char character : text) {
    if (start.size() < 2 && std::string_view(" \t\r\n").find(character) == text.npos)
      start += character;
  }
  const std::string_view first = trimmed(text.substr(0, text.find_first_of("\r\n")));
  const bool list = first.starts_with('[') && first.find(']') + 1 == first.size() &&
                    first.find_first_of("-0123456789\"") == 1 && first.find(',') != text.npos;
  if (start != "{\"" && start != "[{" && start != "[[" && !list) return;
  if (text.find("\n{\"") != text.npos || (list && text.find("\n[") != text.npos)) {
    refuse_format(path, {"", "a file of JSON lines", by_pandas("read_json(FILE, lines=True)")});
  }
  refuse_format(path, {"", "a JSON file", by_pandas("read_json(FILE)")});
}

}  // namespace

void refuse_other_format(InputFile& file) {
  constexpr std::size_t kJudgedBytes = std::size_t{1} << 16U;
  const std::string_view start = file.peek(kJudgedBytes);
  for (const OtherFormat& format : marked_formats()) {
    if (start.substr(std::min(format.offset, start.size())).starts_with(format.mark)) {
      refuse_format(file.path(), format);
    }
  }
  refuse_json(file.path(), start);
}

void refuse_other_archive(const ZipArchive& archive) {
  for (const OtherFormat& format : std::vector<OtherFormat>{
           {"META-INF/manifest.xml", "an OpenDocument file, such as .ods", kBySpreadsheet},
           {"xl/workbook.bin", "a binary .xlsb workbook", kBySpreadsheet},
           {"Index/Document.iwa", "a file of Apple Numbers", "Export it as .xlsx or CSV"},
           {"word/document.xml", "a Word document", "Copy its table to a spreadsheet"}}) {
    if (archive.find(std::string(format.mark))) refuse_format(archive.path(), format);
  }
  if (is_workbook(archive) || !archive.arrays().empty()) return;
  std::vector<std::string> names;
  for (const ZipArchive::Member& member : archive.members()) names.push_back(member.name);
  throw InputError(fmt::format("{} is a zip archive of {}, and no workbook or NumPy archive",
                               archive.path(), names.empty() ? "nothing" : quoted_list(names)),
                   "Unpack it, or pipe `unzip -p FILE MEMBER` into --data -");
}

}  // namespace shoal
