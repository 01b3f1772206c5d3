#include "search/baselines.hpp"

#include <cmath>
#include <vector>

#include "bounds/kl_inverse.hpp"
#include "stats/estimate.hpp"

namespace shoal::search {
namespace {

double risk_at_centre(const Engine& engine, Problem problem, const Progress& progress) {
  problem.initial = {};
  problem.clock = make_clock(ClockKind::kDiscrete, std::vector{0.0});
  problem.score_rows = kAllRows;
  return estimate(simulate(engine, problem, {kFirstSideChain, 1}, progress)[0],
                  Quantity::kTrainRisk)
      .mean;
}

}  // namespace

HoldOut hold_out_bound(const Engine& engine, const Plan& warm, double delta,
                       const Progress& progress) {
  const Split& split = warm.data.split;
  const double risk = risk_at_centre(engine, warm.problem, progress);
  return {split.prior, split.certified, risk,
          kl_inverse(risk, -std::log(delta) / warm.data.draws.certified)};
}

Guess blind_guess(const Engine& engine, const Plan& plan, const Progress& progress) {
  const Dataset& data = plan.data;
  if (data.classes.empty()) {
    Problem at_zero = plan.problem;
    at_zero.reparameterization = std::make_shared<ReparameterizationTable>();
    return {.risk = risk_at_centre(engine, at_zero, progress)};
  }
  const ClassShare commonest = data.commonest_class(data.draws.certified_rows());
  return {commonest.label, 1 - commonest.share};
}

}  // namespace shoal::search
