#include "config/validation.hpp"

#include <fmt/core.h>

#include <string>
#include <string_view>

#include "shoal/errors.hpp"

namespace shoal {
namespace {

// Refuses options beside one other.
struct Beside {
  std::string other;

  void refuse(bool given, std::string_view option, std::string_view reason,
              const std::string& remedy = "Leave it out") const {
    if (!given) return;
    throw InputError(fmt::format("--{} does not go with --{}: {}", option, other, reason), remedy);
  }
};

Beside beside_algorithm(const StepSettings& step) { return {"algorithm " + step.algorithm}; }

void check_gibbs_sampler(const Settings& settings, const AlgorithmDescriptor& chosen) {
  const StepSettings& step = settings.step;
  const Beside algorithm = beside_algorithm(step);
  algorithm.refuse(chosen.kind == StepKind::kMetropolis && batch_rows(settings) != kAllRows,
                   fmt::format("batch {}", batch_rows(settings)),
                   "only the loss over all rows leaves the Gibbs law invariant, and every bound "
                   "rests on that",
                   "Use --batch full, or --algorithm sgld for mini-batches");
  algorithm.refuse(step.sigma.has_value(), "sigma", "the step size sets its noise",
                   "Give --beta, and --eta or nothing for the step size");
  algorithm.refuse(step.noise == NoiseKind::kLaplace, "noise laplace", "its noise is Gaussian");
  algorithm.refuse(step.prior == PriorKind::kMoving, "prior moving",
                   "its bounds are against the fixed prior of the Gibbs law");
  algorithm.refuse(step.lambda == 0.0 && !step.box, "lambda 0", "the Gibbs law needs a prior",
                   chosen.takes_box ? "Give --prior-std or --box" : "Give --prior-std");
  algorithm.refuse(step.init_std == 0.0, "init-std 0",
                   "a point start is infinitely far from the prior, in KL");
}

void check_noiseless(const Settings& settings, std::string_view title) {
  const StepSettings& step = settings.step;
  const Beside algorithm = beside_algorithm(step);
  algorithm.refuse(step.noise.has_value(), "noise", fmt::format("{} adds none", title),
                   "Use --algorithm sgld for noisy SGD");
  algorithm.refuse(step.prior == PriorKind::kMoving, "prior moving", "a moving prior needs noise",
                   "Use --algorithm sgld");
  Beside{"lambda 0"}.refuse(
      step.lambda == 0.0 && (step.sigma || step.beta || step.prior_std || step.prior),
      step.sigma ? "sigma" : (step.beta ? "beta" : (step.prior ? "prior" : "prior-std")),
      fmt::format("{} without weight decay has no prior for it to set", title),
      "Leave it out, and set the start with --init-std");
}

void check_optimizer(const Settings& settings) {
  const StepSettings& step = settings.step;
  const bool plain = step.optimizer == Optimizer::kPlain;
  const std::string option = fmt::format("optimizer {}", name_in(kOptimizerNames, step.optimizer));
  Beside{option}.refuse(plain && step.momentum, "momentum", "that step keeps no average",
                        "Give --optimizer momentum or adam");
  beside_algorithm(step).refuse(
      Algorithms::find(step.algorithm, {}, false, step.optimizer) == nullptr, option,
      "it makes its own use of the gradient", "Use --algorithm sgld or sgd");
  Beside{"noise laplace"}.refuse(!plain && step.noise == NoiseKind::kLaplace, option,
                                 "it is built for Gaussian noise", "Leave one of them out");
}

void check_box(const StepSettings& step) {
  const Beside box{"box"};
  constexpr std::string_view kUniform = "the prior, and the start, are uniform on the box";
  box.refuse(step.lambda > 0.0, "lambda", kUniform);
  box.refuse(step.prior_std.has_value(), "prior-std", kUniform);
  box.refuse(step.init_std.has_value(), "init-std", kUniform);
  box.refuse(step.prior == PriorKind::kMoving, "prior moving", kUniform);
  box.refuse(step.noise == NoiseKind::kLaplace, "noise laplace",
             "the reflected step is Langevin's, with Gaussian noise");
}

// The first option that rules out an invariant Gaussian prior, or none.
std::string_view unsettling_option(const StepSettings& step) {
  if (step.box) return "box";
  if (step.noise == NoiseKind::kLaplace) return "noise laplace";
  if (step.lambda == 0.0) return "lambda 0";
  if (step.init_std == 0.0) return "init-std 0";
  return step.prior == PriorKind::kMoving ? "prior moving" : "";
}

void check_noisy(const Settings& settings) {
  const StepSettings& step = settings.step;
  const std::string_view option = unsettling_option(step);
  if (option.empty() || step.box) return;
  Beside{std::string(option)}.refuse(step.prior == PriorKind::kInvariant, "prior invariant",
                                     step.init_std == 0.0
                                         ? "a point start is infinitely far from it, in KL"
                                         : "that step leaves no Gaussian law invariant",
                                     "Use --prior moving");
  if (step.init_std) return;
  throw InputError(
      fmt::format("--{} needs --init-std: the prior then moves, and starts where the chains do",
                  option),
      "Give the first weights' deviation, or 0 for a start at zero");
}

void check_constants(const Settings& settings, const AlgorithmDescriptor& chosen) {
  const StepSettings& step = settings.step;
  const Constants& constants = settings.constants;
  beside_algorithm(step).refuse(!constants.sgd.empty() && chosen.ledger != LedgerKind::kExpansion,
                                "sgd-constants", "Theorem 14 is about plain SGD");
  const bool given = !wasserstein_constants(settings).empty();
  const std::string_view option = constants.sgd.empty() ? "wasserstein-constants" : "sgd-constants";
  beside_algorithm(step).refuse(given && chosen.kind != StepKind::kPlain, option,
                                "Proposition 13 is worked out for SGD and SGLD");
  Beside{step.endpoint_noise ? "endpoint-noise" : "optimizer"}.refuse(
      given && (step.endpoint_noise || step.optimizer != Optimizer::kPlain), option,
      "the bound is about the plain step's own weights");
  const std::string unsettling(unsettling_option(step));
  Beside{unsettling}.refuse(given && !unsettling.empty(), option,
                            "the bound needs an invariant Gaussian prior, at a finite KL");
  Beside{"clock discrete"}.refuse(given && settings.clock == ClockKind::kDiscrete, option,
                                  "the bound is about the Poissonized chain",
                                  "Use --clock poisson or both");
  const bool tv = !constants.tv_mixing.empty();
  Beside{fmt::format("clock {}", name_in(kClockNames, settings.clock))}.refuse(
      (tv || !constants.w1_mixing.empty()) && settings.clock != ClockKind::kBoth,
      tv ? "tv-mixing" : "w1-mixing", "it bounds the difference between the clocks",
      "Use --clock both");
}

}  // namespace

void require_theorem_for(const Settings& settings) {
  const StepSettings& step = settings.step;
  const Beside algorithm = beside_algorithm(step);
  const AlgorithmDescriptor& chosen = algorithm_named(step.algorithm);
  const bool gibbs = chosen.samples_gibbs();
  algorithm.refuse(step.anneal && !gibbs, "anneal", "its ledger follows no ramp",
                   "Use --algorithm underdamped, mala or rwm");
  Beside{"eta"}.refuse(step.pace && step.eta, "pace", "it scales the steps that a pilot sets");
  algorithm.refuse((step.friction || step.pace) && chosen.kind != StepKind::kKinetic,
                   step.pace ? "pace" : "friction", "it has no velocity",
                   "Use --algorithm underdamped");
  algorithm.refuse(step.endpoint_noise && chosen.noise, "endpoint-noise",
                   "its steps have noise already", "Use --algorithm sgd");
  check_optimizer(settings);
  algorithm.refuse(settings.clip && !chosen.uses_gradient, "clip",
                   fmt::format("{} uses no gradient", chosen.title));
  (step.noise == NoiseKind::kLaplace ? Beside{"noise laplace"} : algorithm)
      .refuse(settings.ledger_batches > 1 &&
                  Algorithms::find(step.algorithm, step.noise, true) == nullptr,
              "ledger-batches", "it tightens the ledger of Gaussian SGLD");
  algorithm.refuse(step.box && !chosen.takes_box, "box", "no bound covers it there",
                   "Use --algorithm sgld, mala or rwm");
  if (gibbs) check_gibbs_sampler(settings, chosen);
  algorithm.refuse(chosen.rows == RowsRead::kAll && batch_rows(settings) != kAllRows,
                   fmt::format("batch {}", batch_rows(settings)), "it reads all rows",
                   "Use --batch full");
  if (!chosen.noise) check_noiseless(settings, chosen.title);
  algorithm.refuse(Algorithms::find(step.algorithm, step.noise) == nullptr, "noise",
                   fmt::format("{} has noise of another law", chosen.title));
  if (step.box) check_box(step);
  if (chosen.noise && !gibbs) check_noisy(settings);
  check_constants(settings, chosen);
}

}  // namespace shoal
