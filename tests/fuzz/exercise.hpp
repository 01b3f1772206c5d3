// What every fuzz target does with its input.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace shoal::testing {

inline std::string_view as_text(const std::uint8_t* data, std::size_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

// Reads the bytes as a training file and, if they are one, encodes them and reads them again as a
// file to predict. Aborts on a malformed table, and lets any exception but InputError through.
// Empty `labels` stand for no such file.
void exercise(std::string_view data, std::string_view labels = {});

}  // namespace shoal::testing
