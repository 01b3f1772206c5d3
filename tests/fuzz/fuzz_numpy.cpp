// NumPy's arrays and archives.
#include "exercise.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  constexpr std::string_view kMagic = "\x93NUMPY";
  const std::string_view bytes = shoal::testing::as_text(data, size);
  if (!bytes.starts_with(kMagic) && !bytes.starts_with("PK")) return -1;
  // A second array is the file of labels.
  const std::size_t second = bytes.starts_with(kMagic) ? bytes.find(kMagic, 1) : size;
  shoal::testing::exercise(bytes.substr(0, second), second < size ? bytes.substr(second) : "");
  return 0;
}
