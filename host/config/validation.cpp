#include "config/validation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "config/step.hpp"
#include "shoal/errors.hpp"
#include "shoal/random/stream.hpp"

namespace shoal {
namespace {

// Scales stay where their squares and ratios fit float32.
constexpr double kSmallestScale = 1e-12;
constexpr double kLargestScale = 1e12;
// Counts of chain-steps stay within 64 bits.
constexpr std::uint64_t kMaxChains = 1'000'000'000'000'000;
constexpr double kMaxChainSteps = 1e18;
constexpr std::uint64_t kMaxThreads = 4096;

template <class Value>
void require(bool holds, std::string_view option, Value value, std::string_view wanted) {
  if (holds) return;
  throw InputError(fmt::format("--{} is {}", option, value), fmt::format("Give it {}", wanted));
}

void require_scale(std::string_view option, std::optional<double> value) {
  if (!value) return;
  require(*value >= kSmallestScale && *value <= kLargestScale, option, *value,
          fmt::format("a positive number, from {:g} to {:g}", kSmallestScale, kLargestScale));
}

void require_count(std::string_view option, std::optional<std::uint64_t> value, std::uint64_t least,
                   std::uint64_t most) {
  if (!value) return;
  require(*value >= least && *value <= most, option, *value,
          fmt::format("a whole number from {} to {}", least, most));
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
  require_with(settings.test.labels.has_value(), "test-labels", settings.test.data.has_value(),
               "--test-data");
  require_with(preparation.center, "center", !preparation.standardize, "--scale none or a divisor");
  forbid_both(settings.test.data && preparation.test_fraction > 0.0, "test-data", "test-fraction",
              "each sets the test rows");
  const bool ordered = !settings.columns.order_by.empty();
  forbid_both(ordered && settings.test.data, "test-data", "order-by", "each sets the test rows");
  forbid_both(ordered && preparation.test_fraction == 0.0, "test-fraction 0", "order-by",
              "the latest rows are to be the test rows");
  const auto require_fraction = [](std::string_view option, double value) {
    require(value >= 0 && value < 1, option, value, "a fraction of at least 0 and below 1");
  };
  require_fraction("prior-fraction", preparation.prior_fraction);
  require_fraction("test-fraction", preparation.test_fraction.value_or(0));
  require_scale("scale", preparation.divisor);
  require_count("rows", preparation.rows, 1, kMaxMatrixValues);
  const double noise = preparation.label_noise.value_or(0);
  require(noise >= 0 && noise <= 1, "label-noise", noise, "a probability from 0 to 1");
}

void validate_synthetic(const Settings& settings) {
  const bool synthetic = synthetic_law(settings).has_value();
  require_with(settings.features.has_value(), "features", synthetic, "--synthetic");
  require_count("features", settings.features, 1, kMaxWordsPerStep - 1);
  for (const auto& [option, given] : {std::pair{"data", settings.training.data.has_value()},
                                      {"test-data", settings.test.data.has_value()},
                                      {"target", !settings.columns.target.empty()},
                                      {"ignore", !settings.columns.ignore.empty()},
                                      {"categorical", !settings.columns.categorical.empty()},
                                      {"use", !settings.columns.use.empty()},
                                      {"group", !settings.columns.group.empty()},
                                      {"order-by", !settings.columns.order_by.empty()},
                                      {"header", settings.columns.dialect.header.has_value()},
                                      {"separator", settings.columns.dialect.separator.has_value()},
                                      {"decimal", settings.columns.dialect.decimal.has_value()},
                                      {"positive", !settings.positive.empty()}}) {
    forbid_both(synthetic && given, "synthetic", option, "the law makes the whole table");
  }
}

void validate_step(const StepSettings& step) {
  forbid_both(step.sigma && step.beta, "sigma", "beta", "each sets the noise");
  // Plain SGD has no noise of its own, so the two may set that of its prior.
  const bool set_noise = !algorithm_named(step.algorithm).noise && !step.sigma && !step.beta;
  forbid_both(step.lambda && step.prior_std && !set_noise, "lambda", "prior-std",
              "each sets the weight decay");
  require_scale("eta", step.eta);
  require_scale("sigma", step.sigma);
  require_scale("beta", step.beta);
  if (step.lambda != 0.0) require_scale("lambda", step.lambda);
  require_scale("prior-std", step.prior_std);
  if (step.init_std != 0.0) require_scale("init-std", step.init_std);
  require_scale("box", step.box);
  require_count("anneal", step.anneal, 1, static_cast<std::uint64_t>(kMaxTime));
}

void validate_constants(const Constants& constants) {
  const auto require_list = [](std::string_view option, const std::vector<double>& values,
                               std::string_view form) {
    const auto in_range = [](double value) { return value >= 0 && value <= kLargestScale; };
    const bool complete = std::ssize(values) == std::ranges::count(form, ',') + 1;
    require(values.empty() || (complete && std::ranges::all_of(values, in_range)), option,
            fmt::format("{}", fmt::join(values, ",")),
            fmt::format("{}, each from 0 to {:g}", form, kLargestScale));
  };
  require_list("sgd-constants", constants.sgd, "H,C");
  require_list("wasserstein-constants", constants.wasserstein, "C1,C2");
  require_list("tv-mixing", constants.tv_mixing, "C,A");
  require_list("w1-mixing", constants.w1_mixing, "C,A,L");
  forbid_both(!constants.tv_mixing.empty() && !constants.w1_mixing.empty(), "tv-mixing",
              "w1-mixing", "each sets the envelope");
  const bool tv = !constants.tv_mixing.empty();
  const auto& mixing = tv ? constants.tv_mixing : constants.w1_mixing;
  require(mixing.empty() || mixing[1] < 1, tv ? "tv-mixing" : "w1-mixing",
          fmt::format("{}", fmt::join(mixing, ",")), "a rate A below 1");
}

void validate_extra_batches(const Settings& settings) {
  constexpr std::uint64_t kMostLedgerBatches = 1024;
  require_count("ledger-batches", settings.ledger_batches, 1, kMostLedgerBatches);
  forbid_both(settings.ledger_batches > 1 && batch_rows(settings) == kAllRows, "ledger-batches",
              "batch full", "a full batch has no batch noise");
  require(settings.ledger_batches * ((batch_rows(settings) + 3) / 4 * 4) <= kMaxWordsPerStep,
          "ledger-batches", settings.ledger_batches,
          fmt::format("fewer: a step draws at most {} rows", kMaxWordsPerStep));
}

void validate_warm_start(const WarmSettings& warm) {
  require_with(warm.eta.has_value(), "warm-eta", warm.wanted, "--warm-start");
  require_with(warm.batch.has_value(), "warm-batch", warm.wanted, "--warm-start");
  require_with(warm.steps.has_value(), "warm-steps", warm.wanted, "--warm-start");
  require_scale("warm-eta", warm.eta);
  require_count("warm-batch", warm.batch, 0, kMaxWordsPerStep);
  require_count("warm-steps", warm.steps, 1, static_cast<std::uint64_t>(kMaxTime));
}

void validate_times(const Settings& settings) {
  forbid_both(!settings.times.empty() && settings.time, "times", "time", "each sets the last time");
  forbid_both(!settings.times.empty() && settings.points, "times", "points",
              "each sets the number of times");
  const auto require_time = [&](std::string_view option, double time) {
    require(time >= 0 && time <= kMaxTime, option, time,
            fmt::format("a time from 0 to {:g}", kMaxTime));
    require(settings.clock == ClockKind::kPoisson || time == std::floor(time), option, time,
            "a whole number of steps, or use --clock poisson");
  };
  if (settings.time) require_time("time", *settings.time);
  require_count("points", settings.points, 1, kMaxTimes);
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

void validate(const DeviceSettings& settings) {
  require_count("threads", settings.threads, 1, kMaxThreads);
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
  validate_data(settings);
  validate_synthetic(settings);
  if (settings.model && model_named(*settings.model, settings.custom).has_capped_risk()) {
    forbid_both(!settings.positive.empty(), fmt::format("model {}", *settings.model), "positive",
                "a regression has no classes");
  }
  // A larger bound would drown small losses in its rounding.
  constexpr double kLargestLossBound = 1000;
  require_scale("loss-bound", settings.loss_bound);
  require(settings.loss_bound.value_or(0) <= kLargestLossBound, "loss-bound",
          settings.loss_bound.value_or(0), fmt::format("at most {}", kLargestLossBound));
  require_scale("loss-cap", settings.loss_cap);
  for (const std::uint64_t width : settings.hidden) {
    require(width > 0, "hidden", width, "widths of 1 or more");
  }
  validate_step(step_settings(settings));
  validate_constants(settings.constants);
  resolve_step(settings);
  validate_warm_start(settings.warm);
  require_count("batch", settings.batch, 0, kMaxWordsPerStep);
  validate_extra_batches(settings);
  require_scale("clip", settings.clip);
  require_count("chains", settings.chains, 1, kMaxChains);
  validate_times(settings);
  require(settings.delta > 0 && settings.delta < 1, "delta", settings.delta,
          "a probability strictly between 0 and 1, such as 0.05");
  require_count("candidates", settings.candidates, 1, UINT64_MAX);
  require_count("score-rows", settings.score_rows, 0, kMaxWordsPerStep);
  const DensitySettings& densities = settings.densities;
  forbid_both(!densities.wanted && !(densities.marginals.empty() && densities.pairs.empty()),
              "no-densities", densities.pairs.empty() ? "marginals" : "pairs",
              "one turns off what the other chooses");
  validate(settings.device);
}

}  // namespace shoal
