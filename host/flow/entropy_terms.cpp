#include "flow/entropy_terms.hpp"

#include <algorithm>
#include <cmath>

namespace shoal::flow {
namespace {

double floored(double mass) { return std::max(mass, kLeastMass); }

}  // namespace

Field Laws::log_ratio() const {
  Field logs(posterior.size());
  for (std::size_t i = 0; i < logs.size(); ++i) {
    logs[i] = std::log(floored(posterior[i]) / floored(prior[i]));
  }
  return logs;
}

EntropyTerms entropy_terms(const Laws& laws, TrainingStep& training, const PriorStep& prior_step,
                           bool prior_moves) {
  const auto& [posterior, prior] = laws;
  const Field log_v = laws.log_ratio();
  Field v(posterior.size());
  for (std::size_t i = 0; i < v.size(); ++i) v[i] = posterior[i] / floored(prior[i]);
  const Field mean_v = prior_step.mean_of(v);
  const Field trained = training.after(posterior);
  const Field untrained = prior_step.after(posterior);
  const Field next_prior = prior_moves ? prior_step.after(prior) : prior;
  // Steps that leave the grid are left out of the Bregman term, which so stays a sum of D >= 0.
  const Field staying = prior_step.mean_of(Field(v.size(), 1));

  EntropyTerms terms{.kl = 0,
                     .rate = 0,
                     .expansion = 0,
                     .bregman = 0,
                     .step_kl = training.step_kl(posterior),
                     .negative_rate = 0,
                     .blind_mass = 0};
  for (std::size_t i = 0; i < v.size(); ++i) {
    const double mass = posterior[i];
    terms.kl += mass * log_v[i];
    terms.rate += (trained[i] - mass) * (log_v[i] + 1) - v[i] * (next_prior[i] - prior[i]);
    terms.expansion += (trained[i] - untrained[i]) * log_v[i];
    terms.bregman +=
        mass * staying[i] * (log_v[i] - 1) - untrained[i] * log_v[i] + prior[i] * mean_v[i];
    terms.negative_rate +=
        mass * (log_v[i] - std::log(floored(mean_v[i])) - 1) + prior[i] * mean_v[i];
    if (std::min(mass, prior[i]) <= kLeastMass) terms.blind_mass += trained[i] + untrained[i];
  }
  return terms;
}

}  // namespace shoal::flow
