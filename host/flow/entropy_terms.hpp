// The KL at one time, and the terms of its rate (docs/methods/flow.md). v is the posterior over the
// prior.
#pragma once

#include "flow/grid.hpp"
#include "flow/prior_step.hpp"
#include "flow/training_step.hpp"
#include "stats/estimate.hpp"

namespace shoal::flow {

struct Laws {
  Field posterior;
  Field prior;

  [[nodiscard]] Field log_ratio() const;
};

struct EntropyTerms {
  double kl = kNoValue;
  double rate = kNoValue;  // from the two Boltzmann equations, and not from the next two
  double expansion = kNoValue;
  double bregman = kNoValue;
  double step_kl = kNoValue;        // Corollary 11's positive term
  double negative_rate = kNoValue;  // and its negative one
  // The mass that meets a density too small for the grid to know, so that ln v is only a guess.
  double blind_mass = kNoValue;
};

EntropyTerms entropy_terms(const Laws& laws, TrainingStep& training, const PriorStep& prior_step,
                           bool prior_moves);

}  // namespace shoal::flow
