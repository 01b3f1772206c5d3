// Counts how often a bound falls below the truth, and how far above it lies on average.
#pragma once

#include <gtest/gtest.h>

#include <cmath>

namespace shoal::testing {

inline constexpr double kDelta = 0.05;

class Covered {
 public:
  // One data set's bound. A NaN is a failure, and spoils the slack too.
  void add(double bound, double truth, bool other_bounds_hold = true) {
    failures_ += bound >= truth && other_bounds_hold ? 0 : 1;
    slack_ += bound - truth;
    ++data_sets_;
  }

  // The upper side, `most_slack`, is what a constant 1 or a needlessly loose bound would miss.
  [[nodiscard]] ::testing::AssertionResult holds_within(double most_slack) const {
    return described(failures_ <= most_failures() && slack_ / data_sets_ < most_slack);
  }

  // For a twin that leaves out what the bound needs.
  [[nodiscard]] ::testing::AssertionResult fails_on(double share) const {
    return described(failures_ > share * data_sets_ && failures_ > most_failures());
  }

 private:
  // The count is at most binomial, and this is three of its deviations above its mean.
  [[nodiscard]] double most_failures() const {
    return data_sets_ * kDelta + 3 * std::sqrt(data_sets_ * kDelta * (1 - kDelta));
  }

  [[nodiscard]] ::testing::AssertionResult described(bool as_expected) const {
    return ::testing::AssertionResult(as_expected)
           << "the bound fails on " << failures_ << " of " << data_sets_
           << " data sets, and its mean slack is " << slack_ / data_sets_;
  }

  double failures_ = 0;
  double slack_ = 0;
  double data_sets_ = 0;
};

}  // namespace shoal::testing
