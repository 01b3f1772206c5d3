// The formats that are only named, and what may follow a gzip archive.
#include "files.hpp"
#include "workbooks.hpp"

namespace shoal::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

TEST(OtherFormats, AreNamedWithTheWayToUseThem) {
  struct Case {
    std::string bytes;
    const char* name;
    const char* way;
  };
  const std::string tar = std::string(257, '\0') + std::string("ustar\0", 6);
  for (const auto& [bytes, name, way] : std::vector<Case>{
           {"PAR1\x15\x04", "Parquet", "read_parquet"},
           {{"ARROW1\0\0", 8}, "Feather", "read_feather"},
           {"{\"a\":1,\"y\":2}\n{\"a\":3,\"y\":4}\n", "JSON lines", "lines=True"},
           {"[1,2,3]\n[4,5,6]\n", "JSON lines", "lines=True"},
           {"\xEF\xBB\xBF[\r\n  {\r\n    \"a\": 1", "a JSON file", "read_json(FILE)"},
           {gzipped("{\"a\":{\"0\":1}}"), "a JSON file", "read_json(FILE)"},
           {"\xD0\xCF\x11\xE0\xA1\xB1", "old .xls", "save it as .xlsx"},
           {"BZh91AY&SY", "bzip2", "--data -"},
           {"\xFD\x37zXZ", "xz", "--data -"},
           {"\x28\xB5\x2F\xFD", "Zstandard", "--data -"},
           {gzipped(tar), "tar archive", "tar -xOf"},
           {zipped({{"META-INF/manifest.xml", ""}}), ".ods", "save it as .xlsx"},
           {zipped({{"_rels/.rels", ""}, {"xl/workbook.bin", ""}}), ".xlsb", "save it as .xlsx"},
           {zipped({{"t.csv", "a,y\n"}}), "zip archive of \"t.csv\"", "unzip -p"}}) {
    EXPECT_THAT(refusal_of(bytes), AllOf(HasSubstr(name), HasSubstr(way)));
  }
}

TEST(OtherFormats, AreNotSeenInAHeader) {
  for (const char* header :
       {"PAR1,y", "FEA1,y", "ARROW1,y", "[mm],[kg]", "[1],[2]", "{a},y", "%,y"}) {
    EXPECT_EQ(
        cells_of(read_bytes(fmt::format("{}\n1,2\n3,4\n", header), {.dialect = {.header = 1}})),
        "1,2/3,4");
  }
}

TEST(Gzip, PaddingMayFollowAMemberAndNothingElse) {
  const std::string first = gzipped("a,y\n1,p\n");
  for (const std::string& padding : Strings{{'\0'}, std::string(600'000, '\0'), "\r\n"}) {
    EXPECT_EQ(cells_of(read_bytes(first + padding)), "1,p");
    EXPECT_EQ(cells_of(read_bytes(fmt::format("{0}{1}{2}{1}", first, padding, gzipped("2,q\n")))),
              "1,p/2,q");
    EXPECT_THAT(refusal_of(first + padding + "2,q\n"), HasSubstr("other data after its end"));
  }
}

}  // namespace
}  // namespace shoal::testing
