// The risk of one fixed model.
#pragma once

#include <vector>

#include "engine/simulate.hpp"
#include "stats/clock_table.hpp"
#include "stats/estimate.hpp"

namespace shoal {

// That of the problem's centre, on all certified rows.
inline double risk_at_centre(const Engine& engine, Problem problem, const Progress& progress) {
  problem.initial = {};
  problem.clock = make_clock(ClockKind::kDiscrete, std::vector{0.0});
  problem.score_rows = kAllRows;
  return estimate(simulate(engine, problem, {kFirstSideChain, 1}, progress)[0],
                  Quantity::kTrainRisk)
      .mean;
}

}  // namespace shoal
