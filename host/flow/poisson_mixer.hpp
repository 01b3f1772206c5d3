// Solves the Boltzmann equation du/dt = (P* - I) u with no error in time: u_t is the mean of the
// discrete chain's laws under Poisson weights.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <span>

#include "bounds/poisson_law.hpp"
#include "flow/grid.hpp"

namespace shoal::flow {

class PoissonMixer {
 public:
  using Step = std::function<Field(const Field&)>;

  // The times rise, and must outlive it. Poisson weights below `least_weight` may be left out.
  PoissonMixer(Field start, Step step, std::span<const double> times, double least_weight);

  // The law at the next of the times.
  Field next();

 private:
  struct Mixture {
    StepLaw steps;
    Field law;
  };

  // Adds the chain's present law to each time that weighs it.
  void add_law();

  Field law_;
  std::uint64_t steps_ = 0;
  Step step_;
  std::span<const double> waiting_;
  double least_weight_;
  std::deque<Mixture> open_;
};

}  // namespace shoal::flow
