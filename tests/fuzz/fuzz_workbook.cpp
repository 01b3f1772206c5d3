// A workbook's rows, shared strings and styles, with zero bytes between them. They are zipped here,
// since no change to an archive would pass its checksums.
#include <algorithm>

#include "../workbooks.hpp"
#include "exercise.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  std::string_view rest = shoal::testing::as_text(data, size);
  shoal::testing::TestWorkbook book{{{}}};
  for (std::string* part : {&book.tabs[0].rows, &book.strings, &book.styles, &book.properties}) {
    *part = rest.substr(0, rest.find('\0'));
    rest.remove_prefix(std::min(part->size() + 1, rest.size()));
  }
  shoal::testing::exercise(book.bytes());
  return 0;
}
