// What the tests share.
#pragma once

#include <gtest/gtest.h>

#include <cmath>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "cpu/cpu_backend.hpp"
#include "data/raw_table.hpp"
#include "workflows/run_plan.hpp"

namespace shoal::testing {

// Seeds are fixed, but another compiler or CPU rounds otherwise. Among some thousand comparisons,
// this many standard errors leave a false alarm about one chance in a thousand.
inline constexpr double kStandardErrors = 5;

inline ::testing::AssertionResult within_error(const Estimate& got, double exact) {
  const double allowed = kStandardErrors * got.standard_error + 1e-6 * std::abs(exact);
  if (std::abs(got.mean - exact) <= allowed) return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure()
         << got.mean << " +- " << got.standard_error << " should be " << exact;
}

template <class Term>
Estimate mean_of(std::size_t count, const Term& term) {
  double sum = 0;
  double squares = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const double value = term(i);
    sum += value;
    squares += value * value;
  }
  const auto n = static_cast<double>(count);
  return {sum / n, std::sqrt((squares / n - sum * sum / n / n) / (n - 1))};
}

inline const cpu::Target& fastest_target() {
#ifdef SHOAL_SANITIZED
  return *cpu::supported_targets().back();  // the SIMD code is not optimized there
#else
  return *cpu::supported_targets().front();
#endif
}

inline std::unique_ptr<Backend> cpu_backend(unsigned threads = 2) {
  return cpu::open_backend(fastest_target(), threads);
}

inline Result run_on_cpu(const Plan& plan) { return run(plan, {.backend = cpu_backend()}); }

inline RawTable table_of(const std::string& csv) { return parse_csv_table(csv, "table.csv", {}); }

// Every row is certified, and reaches the model as it stands.
inline constexpr Preparation kAsItStands{
    .prior_fraction = 0, .test_fraction = 0, .standardize = false, .bias = false};

class NoCallback final : public ProgressCallback {
 public:
  void report(double /*chains*/, Pausable* /*block*/) override {}
};

// One chain, replayed alone.
struct Replay {
  Tally tally;
  std::vector<float> weights;  // by time and parameter

  Replay(Worker& worker, const Problem& problem, std::uint64_t chain)
      : weights(std::size_t{problem.times()} * problem.dimension) {
    NoCallback callback;
    tally = worker.run({chain, 1, weights.data(), problem.dimension}, callback);
  }

  [[nodiscard]] double last(Quantity quantity) const {
    return estimate(tally.back(), quantity).mean;
  }
};

}  // namespace shoal::testing
