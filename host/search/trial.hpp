// One way to train, tried on a few pilot chains.
#pragma once

#include <cstdint>

#include "engine/simulate.hpp"
#include "plan/plan.hpp"
#include "search/cost.hpp"
#include "search/request.hpp"

namespace shoal::search {

struct Trial {
  const Plan* family = nullptr;  // with its centre trained, and without test rows
  Machine machine;
  double prior_std = 0;
  std::string algorithm = kMomentum;
  bool bounded_loss = false;
  double beta = 0;
  double eta = 0;  // of SGLD, before it is held to what the prior allows
  std::uint64_t steps = 1;

  // What the pilot chains showed.
  double certificate = 1;  // as the final run might give it; it certifies nothing
  double best_share = 1;   // of the steps

  [[nodiscard]] bool anneals() const { return algorithm != kMiniBatch; }
  // Those of a run of so many steps.
  [[nodiscard]] Settings settings() const;
  [[nodiscard]] Problem problem() const;
  // More steps would gain next to nothing.
  [[nodiscard]] double useful_steps() const;

  [[nodiscard]] std::uint64_t pilot_chains() const;
  [[nodiscard]] std::uint64_t fewest_final_chains() const;

  // By the cost model, with the pilots that tune the steps.
  [[nodiscard]] double least_cost() const;
  void fit_steps_to(double cost);

  void run(const Engine& engine, const Progress& progress);
};

// With the temperature and step that suit most problems of its size.
Trial first_trial(const Plan& family, Machine machine, double score_width,
                  const std::string& algorithm, bool bounded_loss);

}  // namespace shoal::search
