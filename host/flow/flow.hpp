// The entropy flow of a plan, solved on a grid. It prints nothing.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "flow/entropy_terms.hpp"
#include "flow/flow_plan.hpp"
#include "flow/smoothness.hpp"
#include "report/curves.hpp"

namespace shoal::flow {

// All that is measured at one time.
struct Moment {
  double time = 0;
  EntropyTerms terms;
  Smoothness smoothness;
  double lost_mass = 0;
  double prior_lost_mass = 0;
  double edge_mass = 0;
  // The posterior's absolute second differences, summed along its rougher axis. For a normal law
  // that is about the square of the spacing over the deviation.
  double roughness = 0;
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

// `progress` gets the share that is done. If it returns false, this throws Interrupted.
FlowResult solve_flow(const FlowPlan& plan, const std::function<bool(double)>& progress = {});

}  // namespace shoal::flow
