// A potential of degree above 2 has lighter tails than the start, so Proposition 13 fails for it.
// Otherwise, without given constants, it holds on any grid, and only their size matters.
#include "flow/flow_plan.hpp"

#include <fmt/core.h>

#include <cmath>

#include "shoal/errors.hpp"
#include "shoal/theory.hpp"

namespace shoal::flow {
namespace {

constexpr std::uint64_t kFewestPoints = 8;
constexpr std::array<std::uint64_t, kMostParameters> kMostPoints{20'000, 2000};

void refuse(bool given, const std::string& problem, const std::string& remedy) {
  if (given) throw InputError(problem, remedy);
}

void check_algorithm(const Settings& settings) {
  const StepSettings& step = settings.step;
  const AlgorithmDescriptor& algorithm = algorithm_named(step.algorithm);
  refuse(
      algorithm.kind != StepKind::kPlain,
      fmt::format(
          "the flow does not cover --algorithm {}: {}", step.algorithm,
          algorithm.kind == StepKind::kMetropolis
              ? "its bounds rest on the Gibbs law, and name no prior step to compare its own with"
              : "the grid takes only a plain gradient step"),
      "Use --algorithm sgld or sgd");
  const bool plain = !algorithm.noise;
  refuse(plain && settings.clip,
         "the flow does not cover --clip with --algorithm sgd: the density jumps where clipping "
         "sets in",
         "Leave --clip out, or use --algorithm sgld");
  refuse(plain && step.init_std == 0.0,
         "plain SGD from --init-std 0 has no density, and is infinitely far from any prior, in KL",
         "Give --init-std a positive number");

  const std::uint64_t batch = batch_rows(settings);
  const auto refuse_batch = [&](bool given, std::string_view other, std::string_view reason) {
    refuse(given && batch != kAllRows && batch != 1,
           fmt::format("the flow does not cover --batch {}{} with --{}: {}", batch,
                       settings.batch ? "" : ", the default,", other, reason),
           "Give --batch full or --batch 1");
  };
  constexpr std::string_view kRough =
      "only Gaussian noise smooths the law of a batch's mean enough";
  refuse_batch(plain, "algorithm sgd", kRough);
  refuse_batch(step.noise == NoiseKind::kLaplace, "noise laplace", kRough);
  refuse_batch(settings.clip.has_value(), "clip", "a clipped mean is no sum of independent rows");
}

void check_prior(const Settings& settings, const FlowSettings& flow) {
  const StepSettings& step = settings.step;
  const bool has_no_prior = !algorithm_named(step.algorithm).noise && step.lambda == 0.0;
  if (flow.potential.empty()) {
    refuse(flow.diffusion_time.has_value(), "--diffusion-time does not apply without --potential",
           "Give both, or neither");
    refuse(has_no_prior, "plain SGD with --lambda 0 has no prior to measure the KL from",
           "Give it weight decay, or give --potential and --diffusion-time");
    return;
  }
  const auto refuse_beside = [](bool given, std::string_view option, std::string_view reason) {
    refuse(given, fmt::format("--{} does not go with --potential: {}", option, reason),
           "Give only one of them");
  };
  refuse_beside(step.box.has_value(), "box", "each sets the prior");
  refuse_beside(step.prior == PriorKind::kMoving, "prior moving", "each sets the prior");
  refuse_beside(step.noise == NoiseKind::kLaplace, "noise laplace",
                "its prior is the same step with g = 0");
  refuse_beside(step.init_std == 0.0, "init-std 0",
                "a point start is infinitely far from the prior, in KL");
  refuse(
      has_no_prior && !flow.diffusion_time,
      "--potential needs --diffusion-time here: plain SGD with --lambda 0 has no noise to set it",
      "Give the time for which one step of the prior diffuses");
}

void check_size(const Plan& plan, const FlowSettings& flow) {
  const std::size_t dimension = plan.problem.dimension;
  refuse(dimension > kMostParameters,
         fmt::format("the model has {} parameters, and a grid holds one or two", dimension),
         "Use one feature, or two with --no-bias: see --ignore, --features and --synthetic");
  refuse(plan.problem.family() == Family::kLayered,
         fmt::format("the flow does not cover the {} model", plan.model().name),
         "Use --model linear, logistic or double-well");
  const std::uint64_t points = flow.grid_points.value_or(kFewestPoints);
  refuse(points < kFewestPoints || points > kMostPoints.at(dimension - 1),
         fmt::format("--grid-points is {}", points),
         fmt::format("Give it a whole number from {} to {}", kFewestPoints,
                     kMostPoints.at(dimension - 1)));
}

}  // namespace

double FlowPlan::prior_noise() const {
  return potential ? std::sqrt(2 * diffusion_time) : run.step().sigma;
}

double FlowPlan::lsi_constant() const {
  if (potential) return potential->modified_lsi_constant(diffusion_time);
  if (prior != FlowPrior::kGaussian) return kNoValue;
  return theory::convex_modified_lsi_constant(
      theory::gaussian_diffusion(run.step().gamma, run.step().sigma));
}

FlowPlan make_flow_plan(const Settings& settings, const InputRows& rows) {
  const FlowSettings& flow = settings.flow;
  check_algorithm(settings);
  check_prior(settings, flow);
  refuse(flow.grid_radius && settings.step.box,
         "--grid-radius does not go with --box: the grid fills the box", "Leave it out");
  FlowPlan plan{.run = make_plan(settings, rows)};
  check_size(plan.run, flow);

  const Step& step = plan.run.step();
  if (!flow.potential.empty()) {
    plan.prior = FlowPrior::kDiffusive;
    plan.potential.emplace(flow.potential);
    plan.diffusion_time = flow.diffusion_time.value_or(step.sigma * step.sigma / 2);
  } else if (step.box > 0) {
    plan.prior = FlowPrior::kBox;
  } else if (step.prior_moves()) {
    plan.prior = FlowPrior::kMoving;
  }
  return plan;
}

}  // namespace shoal::flow
