// LIBSVM text.
#include <string>

#include "exercise.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  // Sound rows above the input keep it from being taken for a table.
  std::string text = "+1 1:0.5 2:1 3:-2 4:7\n-1 1:2 2:3 3:4 4:0.25\n";
  shoal::testing::exercise(text.append(shoal::testing::as_text(data, size)));
  return 0;
}
