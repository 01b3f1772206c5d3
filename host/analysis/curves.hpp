// The table of results: one row for each reported time.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "stats/estimate.hpp"

namespace shoal {

enum class ColumnKind : std::uint8_t {
  kMeasured,     // a Monte Carlo mean that bounds nothing
  kEstimated,    // a bound, known up to its standard error
  kCertified,    // a bound, Monte Carlo error included
  kConditional,  // a bound if its note is true
  kTrueKl,       // an estimate of what the KL bounds bound
};
inline constexpr std::array<std::string_view, 5> kKindNames{"measured", "estimated", "certified",
                                                            "conditional", "estimated"};

enum class ErrorBar : std::uint8_t { kNone, kStandardError };

struct Column {
  std::string name;
  ErrorBar error_bar = ErrorBar::kStandardError;
  ColumnKind kind = ColumnKind::kMeasured;
  Estimates values;  // none if the column does not apply
  std::string note;  // why it does not, or the condition of a conditional one
  std::string why_partly_empty;

  [[nodiscard]] bool is_given() const { return !values.empty(); }
  [[nodiscard]] Estimate at(std::size_t time) const {
    return is_given() ? values[time] : Estimate{};
  }

  [[nodiscard]] Column withheld(std::string reason) const;
  [[nodiscard]] Column given(ColumnKind as, Estimates estimates, std::string condition = "") const;
};

struct Curves {
  std::vector<double> times;
  std::vector<Column> columns;

  // These throw std::out_of_range for a name that no column has.
  [[nodiscard]] const Column& column(std::string_view name) const;
  [[nodiscard]] Estimates operator[](std::string_view name) const;
};

// Numbers are written in full, so that none reads back lower than it was.
std::string to_csv(const Curves& curves);

}  // namespace shoal
