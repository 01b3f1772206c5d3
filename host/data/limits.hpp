// The largest input that is read. docs/reference/input.md states the same figures.
#pragma once

#include <cstddef>

namespace shoal {

inline constexpr std::size_t kMostRows = 50'000'000;
inline constexpr std::size_t kMostColumns = 1'000'000;
inline constexpr std::size_t kMostValues = 1'000'000'000;
// A word is held as its number in a float32.
inline constexpr std::size_t kMostWordsInColumn = std::size_t{1} << 24U;
inline constexpr std::size_t kMostRowBytes = std::size_t{64} << 20U;
inline constexpr std::size_t kMostFileBytes = std::size_t{32} << 30U;
// The XML that is read of a workbook, unpacked.
inline constexpr std::size_t kMostWorkbookBytes = std::size_t{4} << 30U;

// Tables of measurements shrink some tenfold, and a bomb a thousandfold.
inline constexpr std::size_t kMostExpansion = 250;
inline constexpr std::size_t kHarmlessBytes = std::size_t{32} << 20U;

inline bool expands_too_far(std::size_t packed, std::size_t unpacked) {
  return unpacked > kHarmlessBytes && unpacked / kMostExpansion > packed;
}

}  // namespace shoal
