// IDX images, with their labels after the word "labels".
#include "exercise.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  constexpr std::string_view kBetween = "labels";
  if (size < 2 || data[0] != 0 || data[1] != 0) return -1;
  const std::string_view bytes = shoal::testing::as_text(data, size);
  const std::size_t end = bytes.find(kBetween);
  shoal::testing::exercise(bytes.substr(0, end),
                           end < size ? bytes.substr(end + kBetween.size()) : "");
  return 0;
}
