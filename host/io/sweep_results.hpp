// What a sweep keeps of its finished runs.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "config/sweep_grid.hpp"
#include "io/verdict.hpp"

namespace shoal {

// All of it is read back from the run's folder, so that the sweep and its page rank the runs alike.
struct SweptRun {
  using Row = std::map<std::string, double>;  // of curves.csv

  const GridPoint* point = nullptr;
  std::size_t problem = 0;  // from 1; runs that share it bound the same risk on the same data
  SavedResult result;
  Verdict verdict;
  Row best_row;
  Row common_row;  // at the sweep's common time

  [[nodiscard]] double beta() const { return result.beta.value_or(kNoValue); }
  [[nodiscard]] double beta_over_n() const { return beta() / static_cast<double>(result.draws); }
  [[nodiscard]] double at_common_time(const std::string& name) const {
    return cell(common_row, name);
  }
  [[nodiscard]] double at_best_time(const std::string& name) const {
    // The best time of a run that diverged and earned nothing is only its first.
    const bool misleads = result.diverged > 0 && !verdict.certificate;
    const auto kind = result.kinds.find(name);
    const bool certified = kind != result.kinds.end() && kind->second == "certified";
    return misleads && !certified ? kNoValue : cell(best_row, name);
  }

 private:
  static double cell(const Row& row, const std::string& name) {
    return row.contains(name) ? row.at(name) : kNoValue;
  }
};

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

}  // namespace shoal
