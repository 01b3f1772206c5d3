// The KL at one time, and the terms of its rate (docs/flow.md). v is the posterior over the prior.
#pragma once

#include "flow/grid.hpp"
#include "flow/prior_step.hpp"
#include "flow/training_step.hpp"

namespace shoal::flow {

struct Laws {
  Field posterior;
  Field prior;

  [[nodiscard]] Field log_ratio() const;
};

struct EntropyTerms {
  double kl = 0;
  double rate = 0;  // from the two Boltzmann equations, and not from the next two
  double expansion = 0;
  double bregman = 0;
  double step_kl = 0;        // Corollary 11's positive term
  double negative_rate = 0;  // and its negative one
  // The mass that meets a density too small for the grid to know, so that ln v is only a guess.
  double blind_mass = 0;
};

EntropyTerms entropy_terms(const Laws& laws, TrainingStep& training, const PriorStep& prior_step,
                           bool prior_moves);

}  // namespace shoal::flow
