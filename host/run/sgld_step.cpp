#include "run/sgld_step.hpp"

#include <fmt/core.h>

#include <cmath>

#include "bounds/gaussian_kl.hpp"
#include "shoal/errors.hpp"

namespace shoal {
namespace {

// sigma / prior_std is sqrt(2 gamma). At these limits a step's noise still spans some hundred
// float32 steps of a typical weight, so that rounding does not change its law.
constexpr double kSmallestGamma = 1e-10;
constexpr double kLargestStartOverSigma = 1e5;
constexpr double kLargestDrift = 1e12;

double gamma_for_prior(double sigma, double prior_std) {
  const double decay = std::pow(sigma / prior_std, 2);
  if (decay >= 1) {
    throw InputError(fmt::format("one step's noise, sigma = {:g}, is no smaller than the prior's "
                                 "width, {:g}, which would need lambda eta >= 1",
                                 sigma, prior_std),
                     "Raise --prior-std, or lower the noise: sigma^2 = 2 eta / beta");
  }
  return decay / (1 + std::sqrt(1 - decay));  // 1 - sqrt(1 - decay), without the cancellation
}

}  // namespace

ResolvedStep resolve_step(const StepSettings& settings) {
  ResolvedStep step{.eta = settings.eta};
  step.beta = settings.sigma ? 2 * step.eta / std::pow(*settings.sigma, 2)
                             : settings.beta.value_or(kDefaultBeta);
  step.sigma = settings.sigma.value_or(std::sqrt(2 * step.eta / step.beta));
  if (settings.lambda) {
    step.lambda = *settings.lambda;
    step.gamma = step.lambda * step.eta;
    step.prior_std = step.sigma / std::sqrt(variance_decay(step.gamma));
  } else {
    step.prior_std = settings.prior_std.value_or(kDefaultPriorStd);
    step.gamma = gamma_for_prior(step.sigma, step.prior_std);
    step.lambda = step.gamma / step.eta;
  }
  step.init_std = settings.init_std.value_or(step.prior_std);

  if (static_cast<float>(step.gamma) >= 1) {
    throw InputError(
        fmt::format("lambda times eta is {:g}, so the weight decay overshoots zero", step.gamma),
        "Lower --lambda or --eta until their product is below 1");
  }
  if (step.gamma < kSmallestGamma) {
    throw InputError(
        fmt::format("lambda times eta is {:g}, too little for float32 weights to follow",
                    step.gamma),
        fmt::format("Raise --lambda, or lower --prior-std, until it is at least {:g}",
                    kSmallestGamma));
  }
  if (step.init_std > kLargestStartOverSigma * step.sigma ||
      step.eta > kLargestDrift * step.sigma) {
    throw InputError(fmt::format("the noise, sigma = {:g}, would be lost in float32 beside "
                                 "--init-std {:g} and --eta {:g}",
                                 step.sigma, step.init_std, step.eta),
                     "Raise the noise, or lower those");
  }
  return step;
}

Sgld make_sgld(const ResolvedStep& step, std::uint32_t dimension) {
  const double variance_ratio = std::pow(step.init_std / step.prior_std, 2);
  const auto gamma = static_cast<float>(step.gamma);
  return {.gamma = gamma,
          .sigma = static_cast<float>(step.sigma),
          .drift = static_cast<float>(step.eta / step.sigma),
          .start_std = static_cast<float>(step.init_std),
          .start_kl = static_cast<float>(start_kl(variance_ratio, dimension)),
          .start_slope = static_cast<float>((variance_ratio - 1) / 2),
          .theorem_weights = nelson_weights(gamma, theorem_gain(gamma))};
}

}  // namespace shoal
