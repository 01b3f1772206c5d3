#include "data/synthetic.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "shoal/random/normal.hpp"

namespace shoal {

RawTable gaussian_table(std::uint32_t rows, std::uint32_t features, TargetKind kind,
                        std::uint64_t seed, std::uint32_t classes) {
  RawTable table{.source = "synthetic data", .columns = Columns::numbered(features)};
  table.columns.target = TableColumn{"y", table.columns.count++};
  for (std::uint32_t row = 0; row < rows; ++row) {
    const auto normal = [&](std::uint32_t index) {
      return addressed_normal(seed, Purpose::kSyntheticData, row, index);
    };
    double target = normal(features) / 2;
    for (std::uint32_t i = 0; i < features; ++i) {
      table.features.push_back(normal(i));
      target += table.features.back() / std::sqrt(features);
    }
    if (kind == TargetKind::kSign) target = std::copysign(1.0, target);
    if (kind == TargetKind::kClass) {
      const double* first = &table.features[std::size_t{row} * features];
      const auto largest = std::max_element(first, first + std::min(features, classes)) - first;
      target = row < classes ? row : static_cast<double>(largest);
    }
    table.targets.push_back(fmt::format("{}", target));
    table.lines.push_back(row + 1);
  }
  return table;
}

}  // namespace shoal
