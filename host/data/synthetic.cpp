#include "data/synthetic.hpp"

#include <fmt/core.h>

#include <cmath>

#include "shoal/random/normal.hpp"
#include "shoal/random/stream.hpp"

namespace shoal {

RawTable gaussian_table(std::uint32_t rows, std::uint32_t features, TargetKind kind,
                        std::uint64_t seed) {
  RawTable table{.source = "synthetic data", .target_name = "y"};
  for (std::uint32_t i = 0; i < features; ++i) {
    table.feature_names.push_back(fmt::format("x{}", i + 1));
  }
  const PhiloxKey key = PhiloxKey::from_seed(seed);
  for (std::uint32_t row = 0; row < rows; ++row) {
    const Stream<OneLane> stream(key, {row});
    const auto normal = [&](std::uint32_t index) {
      const auto words = stream.words(Purpose::kSyntheticData, index, 0);
      return normal_pair(words[0], words[1])[0];
    };
    double target = normal(features) / 2;
    for (std::uint32_t i = 0; i < features; ++i) {
      table.features.push_back(normal(i));
      target += table.features.back() / std::sqrt(features);
    }
    if (kind == TargetKind::kSign) target = std::copysign(1.0, target);
    table.targets.push_back(fmt::format("{}", target));
    table.lines.push_back(row + 1);
  }
  return table;
}

}  // namespace shoal
