#include "run/settings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "run/sgld_step.hpp"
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
  const auto require_fraction = [](std::string_view option, double value) {
    require(value >= 0 && value < 1, option, value, "a fraction of at least 0 and below 1");
  };
  require_fraction("prior-fraction", preparation.prior_fraction);
  require_fraction("test-fraction", preparation.test_fraction.value_or(0));
  require_scale("scale", preparation.divisor);
}

void validate_step(const StepSettings& step) {
  forbid_both(step.sigma && step.beta, "sigma", "beta", "each sets the noise");
  forbid_both(step.lambda && step.prior_std, "lambda", "prior-std", "each sets the weight decay");
  require_scale("eta", step.eta);
  require_scale("sigma", step.sigma);
  require_scale("beta", step.beta);
  require(step.lambda != 0.0, "lambda", 0,
          "a positive number: without weight decay the step has no invariant prior");
  require_scale("lambda", step.lambda);
  require_scale("prior-std", step.prior_std);
  require_scale("init-std", step.init_std);
  resolve_step(step);
}

void validate_extra_batches(const Settings& settings) {
  constexpr std::uint64_t kMostLedgerBatches = 1024;
  require_count("ledger-batches", settings.ledger_batches, 1, kMostLedgerBatches);
  forbid_both(settings.ledger_batches > 1 && settings.batch == kAllRows, "ledger-batches",
              "batch full", "a full batch has no batch noise");
  require(settings.ledger_batches * ((settings.batch + 3) / 4 * 4) <= kMaxWordsPerStep,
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
}

void validate(const Settings& settings) {
  validate_data(settings);
  forbid_both(settings.model == ModelKind::kLinear && !settings.positive.empty(), "model linear",
              "positive", "a regression has no classes");
  require_scale("loss-cap", settings.loss_cap);
  for (const std::uint64_t width : settings.hidden) {
    require(width > 0, "hidden", width, "widths of 1 or more");
  }
  validate_step(step_settings(settings));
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
  validate(settings.device);
}

std::string_view model_name(ModelKind kind, const Settings& settings) {
  return kind == ModelKind::kOwn ? settings.own->name : kModelNames[static_cast<std::size_t>(kind)];
}

std::vector<std::uint64_t> hidden_widths(const Settings& settings) {
  constexpr std::uint64_t kDefaultWidth = 32;
  return settings.hidden.empty() ? std::vector{kDefaultWidth} : settings.hidden;
}

StepSettings step_settings(const Settings& settings) {
  StepSettings step = settings.step;
  if (settings.prior_by_fan_in && !step.prior_std && !step.lambda) step.prior_std = 1;
  return step;
}

std::vector<double> reported_times(const Settings& settings) {
  if (!settings.times.empty()) return settings.times;
  const double last = settings.time.value_or(kDefaultTime);
  const std::uint64_t intervals = settings.points.value_or(kDefaultPoints) - 1;
  std::vector<double> times;
  for (std::uint64_t i = 0; i < intervals; ++i) {
    const double time = last * static_cast<double>(i) / static_cast<double>(intervals);
    times.push_back(settings.clock == ClockKind::kDiscrete ? std::round(time) : time);
  }
  times.push_back(last);
  times.erase(std::unique(times.begin(), times.end()), times.end());
  return times;
}

}  // namespace shoal
