#include "search/baselines.hpp"

#include <cmath>

#include "bounds/kl_inverse.hpp"
#include "engine/risk_at_centre.hpp"

namespace shoal::search {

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
