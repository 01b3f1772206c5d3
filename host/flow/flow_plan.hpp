// What is settled before a flow is solved, and what the grid cannot do.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "flow/potential.hpp"
#include "plan/plan.hpp"

namespace shoal::flow {

enum class FlowPrior : std::uint8_t { kGaussian, kMoving, kBox, kDiffusive };
inline constexpr std::array<std::string_view, 4> kFlowPriorNames{"invariant", "moving", "box",
                                                                 "diffusive"};

struct FlowPlan {
  Plan run;
  FlowPrior prior = FlowPrior::kGaussian;
  std::optional<Potential> potential;
  double diffusion_time = kNoValue;

  [[nodiscard]] bool has_laplace_noise() const { return run.step().noise() == NoiseKind::kLaplace; }
  // The deviation of the prior's step, or Laplace's scale.
  [[nodiscard]] double prior_noise() const;
  // The prior's modified log-Sobolev constant, or kNoValue if no theorem gives one.
  [[nodiscard]] double lsi_constant() const;
};

// Throws InputError, with the reason, for what the grid cannot do.
FlowPlan make_flow_plan(const Settings& settings, const InputRows& rows);

}  // namespace shoal::flow
