#include "config/step.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "bounds/gaussian_kl.hpp"
#include "config/validation.hpp"
#include "shoal/errors.hpp"

namespace shoal {
namespace {

// sigma / prior_std is sqrt(2 gamma). At these limits a step's noise still spans some hundred
// float32 steps of a typical weight, so that rounding does not change its law.
constexpr double kSmallestGamma = 1e-10;
constexpr double kLargestWidthOverNoise = 1e5;
constexpr double kLargestDrift = 1e12;
// Folding a longer move would leave few of its digits.
constexpr double kLargestNoiseOverBox = 100;

double gamma_for_prior(const Step& step, double noise_std) {
  if (noise_std < step.prior_std) return gamma_for_decay(std::pow(noise_std / step.prior_std, 2));
  throw InputError(
      fmt::format("one step's noise, of deviation {:g}, is no smaller than the prior's "
                  "width, {:g}, which would need lambda eta >= 1",
                  noise_std, step.prior_std),
      step.noise() ? "Raise --prior-std, or lower the noise: sigma^2 = 2 eta / beta"
                   : "For plain SGD that noise is the prior's alone: give --lambda");
}

void require_followable_decay(const Step& step) {
  if (static_cast<float>(step.gamma) >= 1) {
    throw InputError(
        fmt::format("lambda times eta is {:g}, so the weight decay overshoots zero", step.gamma),
        "Lower --lambda or --eta until their product is below 1");
  }
  if (step.gamma >= kSmallestGamma) return;
  throw InputError(
      fmt::format("lambda times eta is {:g}, too little for float32 weights to follow", step.gamma),
      fmt::format("Raise --lambda, or lower --prior-std, until it is at least {:g}",
                  kSmallestGamma));
}

void require_followable_noise(const Step& step, double noise) {
  if (typical_weight(step) > kLargestWidthOverNoise * noise || step.eta > kLargestDrift * noise) {
    throw InputError(fmt::format("a step's noise, {:g}, would be lost in float32 beside weights "
                                 "that start near {:g}, and --eta {:g}",
                                 noise, typical_weight(step), step.eta),
                     "Raise the noise, or narrow the start");
  }
  if (step.box == 0 || noise <= kLargestNoiseOverBox * step.box) return;
  throw InputError(fmt::format("a step's noise, {:g}, dwarfs --box {:g}", noise, step.box),
                   "Lower --eta, or widen the box");
}

void resolve_decay(const StepSettings& settings, Step& step) {
  const double noise_std =
      step.sigma * (step.noise() == NoiseKind::kLaplace ? std::numbers::sqrt2 : 1);
  step.prior_std = settings.prior_std.value_or(kDefaultPriorStd);
  step.gamma = settings.lambda ? *settings.lambda * step.eta : gamma_for_prior(step, noise_std);
  step.lambda = settings.lambda.value_or(step.gamma / step.eta);
  require_followable_decay(step);
  const double noise_share = std::sqrt(variance_decay(step.gamma));
  if (settings.lambda && settings.prior_std) {
    step.sigma = step.prior_std * noise_share;
    step.beta = 2 * step.eta / std::pow(step.sigma, 2);
  } else if (settings.lambda) {
    step.prior_std = noise_std / noise_share;
  }
}

void resolve_descent(const StepSettings& settings, Step& step) {
  step.eta =
      settings.eta.value_or(settings.optimizer == Optimizer::kAdam ? kDefaultAdamEta : kDefaultEta);
  if (settings.optimizer != Optimizer::kPlain) {
    step.momentum = settings.momentum.value_or(kDefaultMomentum);
  }
  const bool noisy = step.noise().has_value();
  if (!noisy && settings.lambda == 0.0) {
    step.init_std = settings.init_std.value_or(kDefaultPriorStd);
    return;
  }
  const bool moves =
      noisy && !settings.box &&
      (step.noise() == NoiseKind::kLaplace || settings.lambda == 0.0 || settings.init_std == 0.0);
  step.prior = settings.prior.value_or(moves ? PriorKind::kMoving : PriorKind::kInvariant);
  step.beta = settings.sigma ? 2 * step.eta / std::pow(*settings.sigma, 2)
                             : settings.beta.value_or(kDefaultBeta);
  step.sigma = settings.sigma.value_or(std::sqrt(2 * step.eta / step.beta));
  if (settings.lambda != 0.0 && !settings.box) resolve_decay(settings, step);
  step.init_std = settings.init_std.value_or(step.prior_std);
  if (noisy) require_followable_noise(step, step.sigma);
}

// The Gibbs law is the one that Langevin dynamics with the same beta and lambda tends to.
void resolve_gibbs_law(const StepSettings& settings, double default_beta, Step& step) {
  step.prior = PriorKind::kInvariant;
  step.beta = settings.beta.value_or(default_beta);
  step.anneal = settings.anneal.value_or(0);
  if (!settings.box) {
    step.prior_std = settings.lambda ? 1 / std::sqrt(*settings.lambda * step.beta)
                                     : settings.prior_std.value_or(kDefaultPriorStd);
    step.lambda = settings.lambda.value_or(1 / (step.beta * std::pow(step.prior_std, 2)));
    step.init_std = settings.init_std.value_or(step.prior_std);
  }
  step.eta = settings.eta.value_or(kNoValue);
}

void resolve_kinetic(const StepSettings& settings, Step& step) {
  constexpr double kLongestAngle = 2;
  step.friction = settings.friction.value_or(settings.eta ? usual_friction(step) : kNoValue);
  if (step.eta > kLongestAngle || step.eta < smallest_step_size(step)) {
    throw InputError(
        fmt::format("--eta is {:g}, and for --algorithm {} it is an angle from {:g} to {:g}",
                    step.eta, settings.algorithm, smallest_step_size(step), kLongestAngle),
        "Leave it out, so that a pilot sets it");
  }
}

// The prior is the start's law with that noise added.
void resolve_endpoint_noise(Step& step) {
  if (typical_weight(step) > kLargestWidthOverNoise * step.endpoint_noise) {
    throw InputError(
        fmt::format("--endpoint-noise {:g} would be lost in float32 beside weights near {:g}",
                    step.endpoint_noise, typical_weight(step)),
        "Raise it, or narrow the start");
  }
  step.prior = PriorKind::kInvariant;
  step.prior_std = std::hypot(step.init_std, step.endpoint_noise);
}

}  // namespace

double typical_weight(const Step& step) {
  for (const double width : {step.init_std, step.box, step.prior_std, step.sigma}) {
    if (width > 0) return width;
  }
  return kDefaultPriorStd;
}

Step resolve_step(const Settings& settings, double draws) {
  require_theorem_for(settings);
  const StepSettings given = step_settings(settings);
  const std::vector<double>& constants = settings.constants.sgd;
  Step step{.algorithm = Algorithms::find(given.algorithm, given.noise, settings.ledger_batches > 1,
                                          given.optimizer),
            .box = given.box.value_or(0),
            .batches = static_cast<std::uint32_t>(settings.ledger_batches),
            .hessian_bound = constants.empty() ? 0 : constants.at(0),
            .slope_bound = constants.empty() ? 0 : constants.at(1),
            .optimizer = given.optimizer,
            .endpoint_noise = given.endpoint_noise.value_or(0)};
  if (step.is_kinetic()) {
    resolve_gibbs_law(given, draws, step);
    resolve_kinetic(given, step);
  } else if (step.is_metropolis()) {
    resolve_gibbs_law(given, kDefaultBeta, step);
    if (given.eta) require_followable_noise(step, std::sqrt(2 * step.eta));
  } else {
    resolve_descent(given, step);
  }
  if (given.endpoint_noise) resolve_endpoint_noise(step);
  return step;
}

double usual_friction(const Step& step) {
  // Over a short ramp, the velocity is renewed about so many times.
  constexpr double kRenewals = 40;
  return std::clamp(kRenewals / static_cast<double>(step.anneal), 0.03, 0.2);
}

double smallest_step_size(const Step& step) {
  if (step.is_kinetic()) return 1 / kLargestWidthOverNoise;
  return std::pow(typical_weight(step) / kLargestWidthOverNoise, 2) / 2;
}

}  // namespace shoal
