// The table of results: one row for each reported time.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "stats/estimate.hpp"

namespace shoal {

enum class ColumnKind : std::uint8_t {
  kMeasured,   // a Monte Carlo mean that bounds nothing
  kEstimated,  // a bound, known up to its standard error
  kCertified,  // a bound, Monte Carlo error included
};

struct Column {
  std::string name;
  ColumnKind kind = ColumnKind::kMeasured;
  std::vector<Estimate> values;
};

struct Curves {
  std::vector<double> times;
  std::vector<Column> columns;

  // Throws std::out_of_range for a name that no column has.
  [[nodiscard]] const std::vector<Estimate>& operator[](std::string_view name) const;
};

// Numbers are written in full, so that none reads back lower than it was.
std::string to_csv(const Curves& curves);

}  // namespace shoal
