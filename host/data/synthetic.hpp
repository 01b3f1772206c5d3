// Tables of standard normal features, for benchmarks and self-checks.
#pragma once

#include <cstdint>

#include "data/raw_table.hpp"

namespace shoal {

enum class TargetKind : std::uint8_t { kNumber, kSign, kClass };

// The target is the features' sum over the root of their number, plus normal noise of deviation
// 1/2; or the sign of that; or which of the first `classes` features is largest, except in the
// first rows, which name each class in turn.
RawTable gaussian_table(std::uint32_t rows, std::uint32_t features, TargetKind kind,
                        std::uint64_t seed, std::uint32_t classes = 0);

}  // namespace shoal
