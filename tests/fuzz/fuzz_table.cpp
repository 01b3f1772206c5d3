// Text tables, and gzip round them.
#include "exercise.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  shoal::testing::exercise(shoal::testing::as_text(data, size));
  return 0;
}
