#include "shoal/theory.hpp"

#include <algorithm>
#include <boost/math/quadrature/gauss_kronrod.hpp>
#include <cmath>
#include <stdexcept>
#include <string>

#include "bounds/gaussian_kl.hpp"
#include "bounds/poisson_law.hpp"

namespace shoal::theory {
namespace {

constexpr double kLatestTime = 1e9;

void require(bool holds, const char* what) {
  if (!holds) throw std::invalid_argument(std::string("shoal::theory: ") + what);
}

double rate_of(Diffusion step) {
  require(step.k > 0 && step.t0 > 0 && std::isfinite(step.k * step.t0),
          "k and t0 must be positive and finite");
  return step.k * step.t0;
}

template <class ByStep>
double poisson_mean(double time, const ByStep& by_step) {
  require(time >= 0 && time <= kLatestTime, "a time must be from 0 to 1e9");
  const StepLaw law = poisson_law(time);
  double sum = 0;
  double mass = 0;
  for (std::size_t i = 0; i < law.weights.size() && law.weights[i] > 0; ++i) {
    sum += law.weights[i] * by_step(law.fewest_steps + i);
    mass += law.weights[i];
  }
  return sum / mass;
}

}  // namespace

Diffusion gaussian_diffusion(double gamma, double sigma) {
  require(gamma > 0 && gamma < 1 && sigma > 0, "gamma must be in (0, 1), and sigma positive");
  const double precision = variance_decay(gamma) / (sigma * sigma);
  return {precision, -std::log1p(-gamma) / precision};
}

double modified_lsi_constant(Diffusion step) { return rate_of(step) / (1 + rate_of(step)); }

double convex_modified_lsi_constant(Diffusion step) { return -std::expm1(-rate_of(step)); }

double poissonize(std::span<const double> by_step, double time) {
  require(!by_step.empty(), "there must be a value for step 0");
  return poisson_mean(time,
                      [&](std::size_t k) { return by_step[std::min(k, by_step.size() - 1)]; });
}

std::vector<double> theorem7_kl(double lsi_constant, double start_kl,
                                const std::function<double(double)>& expansion,
                                std::span<const double> times) {
  constexpr unsigned kMostHalvings = 15;
  constexpr double kTolerance = 1e-9;
  require(lsi_constant >= 0 && start_kl >= 0, "the constant and the first KL must be 0 or more");
  std::vector<double> bounds;
  double kl = start_kl;
  double now = 0;
  for (const double time : times) {
    require(time >= now && time <= kLatestTime, "the times must rise, from 0 to 1e9");
    while (now < time) {
      // A Poissonized curve has no feature narrower than the clock's deviation.
      const double next = std::min(time, now + std::max(1.0, std::sqrt(now)));
      const auto decayed = [&](double t) {
        return std::exp(-lsi_constant * (next - t)) * expansion(t);
      };
      kl = kl * std::exp(-lsi_constant * (next - now)) +
           boost::math::quadrature::gauss_kronrod<double, 15>::integrate(decayed, now, next,
                                                                         kMostHalvings, kTolerance);
      now = next;
    }
    bounds.push_back(kl);
  }
  return bounds;
}

std::vector<double> proposition20_kl(Diffusion step, double start_kl,
                                     std::span<const double> step_kl,
                                     std::span<const double> times) {
  require(start_kl >= 0 && !step_kl.empty(), "it needs a first KL of 0 or more, and a step's KL");
  const double gamma = convex_modified_lsi_constant(step);
  std::vector<double> by_step{start_kl};
  for (const double one : step_kl) {
    by_step.push_back((1 - gamma) * by_step.back() + theorem_gain(gamma) * one);
  }
  const auto bound_after = [&](std::size_t steps) {
    if (steps < by_step.size()) return by_step[steps];
    const double forgotten =
        -std::expm1(-rate_of(step) * static_cast<double>(steps - step_kl.size()));
    return (1 - forgotten) * by_step.back() +
           forgotten * theorem_gain(gamma) * step_kl.back() / gamma;
  };
  std::vector<double> bounds;
  for (const double time : times) bounds.push_back(poisson_mean(time, bound_after));
  return bounds;
}

}  // namespace shoal::theory
