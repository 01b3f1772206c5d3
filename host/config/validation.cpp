#include "config/validation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "config/options.hpp"
#include "config/step.hpp"
#include "data/filters.hpp"
#include "shoal/errors.hpp"
#include "shoal/random/stream.hpp"

namespace shoal {
namespace {

// Counts of chain-steps stay within 64 bits.
constexpr double kMaxChainSteps = 1e18;

template <class Value>
void require(bool holds, std::string_view option, Value value, std::string_view wanted) {
  if (holds) return;
  throw InputError(fmt::format("--{} is {}", option, value), fmt::format("Give it {}", wanted));
}

void require_ranges(Settings settings) {
  for (const Option& option : option_table(settings)) {
    if (option.field.check) option.field.check(option.name);
  }
}

void forbid_both(bool both_given, std::string_view first, std::string_view second,
                 std::string_view reason) {
  if (!both_given) return;
  throw InputError(fmt::format("--{} and --{} conflict: {}", first, second, reason),
                   "Give only one of them");
}

void require_with(bool given, std::string_view option, bool other_given, std::string_view other) {
  if (!given || other_given) return;
  throw InputError(fmt::format("--{} does not apply without {}", option, other),
                   "Give both, or neither");
}

void validate_data(const Settings& settings) {
  const Preparation& preparation = settings.preparation;
  require_with(settings.training.labels.has_value(), "labels", settings.training.data.has_value(),
               "--data");
  require_with(settings.training.sheet.has_value(), "sheet", settings.training.data.has_value(),
               "--data");
  require_with(settings.test.labels.has_value(), "test-labels", settings.test.data.has_value(),
               "--test-data");
  require_with(preparation.center, "center", !preparation.standardize, "--scale none or a divisor");
  require_with(preparation.whiten > 0, "whiten", preparation.components.has_value(),
               "--components");
  forbid_both(filters_named(preparation.filters).any() && preparation.compress_tails, "filters",
              "scale robust", "filters take the pixels as they are, and scale their own outputs");
  forbid_both(preparation.bins > 0U && !preparation.filters.empty(), "bins", "filters",
              "filters take the pixels as they are");
  forbid_both(settings.test.data && preparation.test_fraction > 0.0, "test-data", "test-fraction",
              "each sets the test rows");
  const bool ordered = !settings.columns.order_by.empty();
  forbid_both(ordered && settings.test.data, "test-data", "order-by", "each sets the test rows");
  forbid_both(ordered && preparation.test_fraction == 0.0, "test-fraction 0", "order-by",
              "the latest rows are to be the test rows");
}

void validate_synthetic(const Settings& settings) {
  const bool synthetic = synthetic_law(settings).has_value();
  require_with(settings.features.has_value(), "features", synthetic, "--synthetic");
  constexpr std::string_view kWholeTable = "the law makes the whole table";
  for (const auto& [option, value] : values_with_role(settings, Role::kReads)) {
    // A law's inputs are plain anyway, and a checkpoint or a custom model may ask for that.
    forbid_both(synthetic && option != "plain-inputs", "synthetic", option, kWholeTable);
  }
  forbid_both(synthetic && !settings.positive.empty(), "synthetic", "positive", kWholeTable);
  const Preparation& preparation = settings.preparation;
  forbid_both(synthetic && (preparation.components || !preparation.filters.empty()), "synthetic",
              preparation.components ? "components" : "filters", kWholeTable);
}

void validate_step(const StepSettings& step) {
  forbid_both(step.sigma && step.beta, "sigma", "beta", "each sets the noise");
  // Plain SGD has no noise of its own, so the two may set that of its prior.
  const bool set_noise = !algorithm_named(step.algorithm).noise && !step.sigma && !step.beta;
  forbid_both(step.lambda && step.prior_std && !set_noise, "lambda", "prior-std",
              "each sets the weight decay");
}

void validate_constants(const Constants& constants) {
  forbid_both(!constants.tv_mixing.empty() && !constants.w1_mixing.empty(), "tv-mixing",
              "w1-mixing", "each sets the envelope");
  const bool tv = !constants.tv_mixing.empty();
  const auto& mixing = tv ? constants.tv_mixing : constants.w1_mixing;
  require(mixing.empty() || mixing[1] < 1, tv ? "tv-mixing" : "w1-mixing",
          fmt::format("{}", fmt::join(mixing, ",")), "a rate A below 1");
}

void validate_extra_batches(const Settings& settings) {
  forbid_both(settings.ledger_batches > 1 && batch_rows(settings) == kAllRows, "ledger-batches",
              "batch full", "a full batch has no batch noise");
  require(settings.ledger_batches * ((batch_rows(settings) + 3) / 4 * 4) <= kMaxWordsPerStep,
          "ledger-batches", settings.ledger_batches,
          fmt::format("fewer: a step draws at most {} rows", kMaxWordsPerStep));
}

void validate_warm_start(const Settings& settings) {
  const WarmSettings& warm = settings.warm;
  for (const auto& [option, given] : {std::pair{"warm-eta", warm.eta.has_value()},
                                      {"warm-batch", warm.batch.has_value()},
                                      {"warm-steps", warm.steps.has_value()},
                                      {"warm-optimizer", warm.optimizer.has_value()},
                                      {"warm-lambda", warm.lambda.has_value()},
                                      {"warm-chains", warm.chains.has_value()}}) {
    require_with(given, option, warm.wanted || settings.hold_out, "--warm-start");
  }
}

void validate_times(const Settings& settings) {
  forbid_both(!settings.times.empty() && settings.time, "times", "time", "each sets the last time");
  forbid_both(!settings.times.empty() && settings.points, "times", "points",
              "each sets the number of times");
  const auto require_time = [&](std::string_view option, double time) {
    require(settings.clock == ClockKind::kPoisson || time == std::floor(time), option, time,
            "a whole number of steps, or use --clock poisson");
  };
  if (settings.time) require_time("time", *settings.time);
  require(settings.times.size() <= kMaxTimes, "times",
          fmt::format("a list of {}", settings.times.size()),
          fmt::format("at most {} times", kMaxTimes));
  for (std::size_t i = 0; i < settings.times.size(); ++i) {
    require_time("times", settings.times[i]);
    if (i == 0) continue;
    require(settings.times[i - 1] < settings.times[i], "times",
            fmt::format("out of order at {},{}", settings.times[i - 1], settings.times[i]),
            "rising times, each once");
  }
  if (const double last = reported_times(settings).back();
      !settings.constants.wasserstein.empty() && last > kLongestStepwiseTime) {
    throw InputError(
        fmt::format("kl_wasserstein measures the chains at every step, and t = {:g} has too many",
                    last),
        fmt::format("Give --time at most {:g}, or leave --wasserstein-constants out",
                    kLongestStepwiseTime));
  }
  const std::uint64_t chains = settings.chains.value_or(1);
  require(static_cast<double>(chains) * reported_times(settings).back() <= kMaxChainSteps, "chains",
          chains,
          fmt::format("fewer, or shorten the time: a run has at most {:g} chain-steps",
                      kMaxChainSteps));
}

}  // namespace

void refuse_options_of_files(const Settings& settings) {
  const Values given = values_with_role(settings, Role::kOfFiles);
  if (given.empty()) return;
  throw InputError(given.begin()->second.origin + " does not apply to a table in memory",
                   "Give only one of them");
}

void validate(const DeviceSettings& settings) {
  require_ranges({.device = settings});
  const bool cuda = settings.kind == DeviceKind::kCuda;
  forbid_both(cuda && settings.threads, "device cuda", "threads", "threads are for the CPU");
  forbid_both(cuda && settings.simd, "device cuda", "simd", "instruction sets are for the CPU");
  forbid_both(settings.kind == DeviceKind::kCpu && !settings.gpus.empty(), "device cpu", "gpus",
              "one turns off what the other chooses");
  for (const std::uint64_t gpu : settings.gpus) {
    require(std::ranges::count(settings.gpus, gpu) == 1, "gpus",
            fmt::format("{}", fmt::join(settings.gpus, ",")), "each GPU once");
  }
}

void validate(const Settings& settings) {
  require_ranges(settings);
  validate_data(settings);
  validate_synthetic(settings);
  if (settings.model && model_named(*settings.model, settings.custom).has_capped_risk()) {
    forbid_both(!settings.positive.empty(), fmt::format("model {}", *settings.model), "positive",
                "a regression has no classes");
  }
  validate_step(step_settings(settings));
  validate_constants(settings.constants);
  resolve_step(settings);
  validate_warm_start(settings);
  forbid_both(settings.tolerance && settings.loss_cap, "tolerance", "loss-cap",
              "each sets the risk");
  validate_extra_batches(settings);
  validate_times(settings);
  forbid_both(settings.one_model && settings.keep.value_or(1) != 1, "one-model", "keep",
              "only the chosen model is kept");
  const DensitySettings& densities = settings.densities;
  forbid_both(!densities.wanted && !(densities.marginals.empty() && densities.pairs.empty()),
              "no-densities", densities.pairs.empty() ? "marginals" : "pairs",
              "one turns off what the other chooses");
  validate(settings.device);
}

}  // namespace shoal
