// What a sweep keeps of its finished runs.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "analysis/curves.hpp"
#include "cli/sweep_grid.hpp"
#include "io/verdict.hpp"

namespace shoal {

template <class Archive>
void serialize(Archive& archive, Estimate& estimate) {
  archive(estimate.mean, estimate.standard_error);
}

template <class Archive>
void serialize(Archive& archive, Column& column) {
  archive(column.name, column.error_bar, column.kind, column.values, column.note,
          column.why_partly_empty);
}

}  // namespace shoal

namespace shoal::cli {

struct SweptRun {
  const GridPoint* point = nullptr;
  std::size_t problem = 0;  // from 1; runs that share it bound the same risk on the same data
  std::uint64_t certified_rows = 0;
  std::uint64_t draws = 0;  // the bound's n
  double beta = kNoValue;
  Curves at_best;  // the best time alone
  std::string leading_kl;
  std::uint64_t diverged = 0;
  Verdict verdict;
  std::vector<Finding> findings;
  std::string guarantee;                     // as the terminal gives it
  std::map<std::string, double> common_row;  // of curves.csv, at the sweep's common time

  [[nodiscard]] double at_common_time(const std::string& name) const {
    const auto found = common_row.find(name);
    return found == common_row.end() ? kNoValue : found->second;
  }
  [[nodiscard]] double time() const { return at_best.times.front(); }
  [[nodiscard]] double beta_over_n() const { return beta / static_cast<double>(draws); }
  [[nodiscard]] Estimate value(std::string_view name) const {
    const Column& column = at_best.column(name);
    // The best time of a run that diverged and earned nothing is only its first.
    const bool misleads = diverged > 0 && !verdict.certificate;
    return misleads && column.kind != ColumnKind::kCertified ? Estimate{} : column.at(0);
  }
};

// A checkpoint's note: what the run's result.json does not give back.
template <class Archive>
void serialize(Archive& archive, SweptRun& run) {
  archive(run.certified_rows, run.beta, run.at_best.times, run.at_best.columns, run.leading_kl,
          run.diverged, run.guarantee);
}

struct SweepResults {
  const Grid* grid = nullptr;
  std::optional<double> common_time;  // of the whole grid
  std::vector<SweptRun> runs;
  std::vector<std::string> problems;  // each as SavedResult has it

  // The first with the least certificate, or null if none is below 1.
  [[nodiscard]] const SweptRun* best() const {
    const auto least = std::ranges::min_element(
        runs, {}, [](const SweptRun& run) { return run.verdict.certificate.value_or(1); });
    return least != runs.end() && least->verdict.certificate ? &*least : nullptr;
  }
};

}  // namespace shoal::cli
