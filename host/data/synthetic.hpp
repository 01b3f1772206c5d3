// Tables of standard normal features, for benchmarks and self-checks.
#pragma once

#include <cstdint>

#include "data/raw_table.hpp"

namespace shoal {

enum class TargetKind : std::uint8_t { kNumber, kSign };

// The target is the features' sum over the root of their number, plus normal noise of deviation
// 1/2; or the sign of that.
RawTable gaussian_table(std::uint32_t rows, std::uint32_t features, TargetKind kind,
                        std::uint64_t seed);

}  // namespace shoal
