// The entropy flow of a plan, solved on a grid. It prints nothing.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "analysis/curves.hpp"
#include "flow/entropy_terms.hpp"
#include "flow/flow_plan.hpp"
#include "flow/smoothness.hpp"

namespace shoal::flow {

// All that is measured at one time.
struct Moment {
  double time = 0;
  EntropyTerms terms;
  Smoothness smoothness;
  double lost_mass = 0;
  double prior_lost_mass = 0;
  double edge_height = 0;  // the posterior's highest at the edge so far, as a share of its peak
  // The posterior's absolute second differences, summed along its rougher axis. For a normal law
  // that is about the square of the spacing over the deviation.
  double roughness = 0;

  // With more missing, the terms and the constants say nothing, and are not worked out.
  [[nodiscard]] bool holds_its_mass() const {
    constexpr double kMostMissing = 0.01;
    return std::abs(lost_mass) <= kMostMissing;
  }
};

enum class Verdict : std::uint8_t { kHolds, kFails, kUnknown, kDoesNotApply };
inline constexpr std::array<std::string_view, 4> kVerdictNames{"holds", "fails", "unknown",
                                                               "does not apply"};

struct Assumption {
  Verdict verdict = Verdict::kDoesNotApply;
  std::string reason;
};

struct FlowResult {
  Grid grid;
  Point centre{};          // the weights are this plus the grid's coordinates
  std::vector<Laws> laws;  // at each reported time
  Curves curves;
  Smoothness smoothness;  // over all times, reported or not
  Assumption theorem14;
  Assumption proposition13;
  std::vector<std::string> warnings;
  double seconds = 0;
};

// The first step tabulates the training step, which can take longer than all that follow.
enum class Phase : std::uint8_t { kTabulating, kStepping };
// Gets the share of the phase that is done. If it returns false, the solver throws Interrupted.
using FlowProgress = std::function<bool(Phase, double)>;

FlowResult solve_flow(const FlowPlan& plan, const FlowProgress& progress = {});

}  // namespace shoal::flow
