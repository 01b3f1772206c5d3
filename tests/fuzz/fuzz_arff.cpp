// Weka's ARFF.
#include "exercise.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view text = shoal::testing::as_text(data, size);
  if (text.find("@relation") == std::string_view::npos) return -1;
  shoal::testing::exercise(text);
  return 0;
}
