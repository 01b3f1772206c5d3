// Tables of standard normal features, for experiments, benchmarks and self-checks.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

#include "data/raw_table.hpp"

namespace shoal {

enum class TargetKind : std::uint8_t { kNumber, kSign, kClass };

// The target is the features' sum over the root of their number, plus normal noise of deviation
// 1/2; or the sign of that; or which of the first `classes` features is largest, except in the
// first rows, which name each class in turn.
RawTable gaussian_table(std::uint32_t rows, std::uint32_t features, TargetKind kind,
                        std::uint64_t seed, std::uint32_t classes = 0);

// The first and the last are gaussian_table's numbers, and the second its signs.
enum class SyntheticLaw : std::uint8_t { kLinear, kHalfspace, kRandomLabels, kDoubleWell };
inline constexpr std::array<std::string_view, 4> kSyntheticNames{"linear", "halfspace",
                                                                 "random-labels", "double-well"};

// A score that is affine in the features.
struct AffineScore {
  std::span<const double> slopes;
  double offset = 0;
};

struct SyntheticSource {
  SyntheticLaw law = SyntheticLaw::kLinear;
  std::uint32_t features = 0;
  std::uint64_t seed = 0;

  [[nodiscard]] bool has_labels() const {
    return law == SyntheticLaw::kHalfspace || law == SyntheticLaw::kRandomLabels;
  }
  // Rows with different numbers are independent.
  [[nodiscard]] RawTable table(std::uint64_t first_row, std::uint64_t rows) const;

  // For the half-space: the chance that the label is not the score's sign, a tie counting as -1.
  [[nodiscard]] double error_rate(AffineScore score) const;
  // For a number: the mean of min((score - target)^2 / 2, cap) / cap.
  [[nodiscard]] double capped_loss(AffineScore score, double cap) const;
};

}  // namespace shoal
