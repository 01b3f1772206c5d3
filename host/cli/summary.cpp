#include "cli/summary.hpp"

#include <fmt/core.h>

#include <cmath>
#include <cstddef>

#include "data/example.hpp"
#include "data/text.hpp"

namespace shoal::cli {
namespace {

constexpr std::size_t kMostTableRows = 11;

std::string with_commas(std::uint64_t count) {
  if (count < 1000) return std::to_string(count);
  return fmt::format("{},{:03}", with_commas(count / 1000), count % 1000);
}

std::string counted(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", with_commas(count), noun, count == 1 ? "" : "s");
}

// A bound must not read lower than it is.
double rounded_up(double bound) { return std::ceil(bound * 1e4) / 1e4; }

std::string cell(double value) {
  if (!std::isfinite(value)) return "-";
  return std::abs(value) < 1e6 ? fmt::format("{:.4f}", value) : fmt::format("{:.3e}", value);
}

std::string describe_data(const Plan& plan) {
  const Dataset& data = plan.data;
  const Split& split = data.split;
  std::string text =
      fmt::format("Data    {}{}\n", data.source, data.has_header ? "" : ", no header");
  if (!plan.settings.data) text += fmt::format("        {}\n", kExampleCredit);
  return text + fmt::format("        {} ({} prior, {} certified, {} test), {}\n",
                            counted(split.prior + split.certified + split.test, "row"),
                            with_commas(split.prior), with_commas(split.certified),
                            with_commas(split.test), counted(data.feature_names.size(), "feature"));
}

std::string describe_model(const Plan& plan) {
  const Dataset& data = plan.data;
  const std::string text =
      fmt::format("Model   {}, {}; target {}", kModelNames[static_cast<std::size_t>(plan.model)],
                  counted(plan.problem.dimension(), "parameter"), in_quotes(data.target_name));
  if (!data.classes.empty()) {
    return fmt::format("{}: {} is -1, {} is +1\n", text, in_quotes(data.classes[0]),
                       in_quotes(data.classes[1]));
  }
  if (!plan.settings.preparation.standardize) return text + '\n';
  return fmt::format("{}, less {:g} and over {:g}\n", text, data.target_scaling.offset,
                     data.target_scaling.divisor);
}

std::string describe_step(const Plan& plan) {
  const Settings& settings = plan.settings;
  const ResolvedStep& step = plan.step;
  return fmt::format(
      "Step    x' = (1 - {:g}) x - {:g} g + {:g} N(0, I), from N(0, {:g}^2 I)\n"
      "        g is the mean gradient over {}{}; beta = {:g}; prior N(0, {:g}^2 I)\n",
      step.gamma, step.eta, step.sigma, step.init_std,
      settings.batch == kAllRows ? "all training rows" : counted(settings.batch, "drawn row"),
      settings.clip ? fmt::format(", clipped to {:g}", *settings.clip) : "", step.beta,
      step.prior_std);
}

std::string table(const Result& result) {
  const Curves& curves = result.curves;
  const auto line = [](const auto&... cells) {
    return fmt::format("{:>10} {:>13} {:>11} {:>11} {:>13}{}\n", cells...);
  };
  std::string text = line("t", "training risk", "test risk", "KL bound", "certificate", "");
  const std::size_t last = curves.times.size() - 1;
  const std::size_t stride = last == 0 ? 1 : (last - 1) / (kMostTableRows - 1) + 1;
  for (std::size_t time = 0; time <= last; ++time) {
    if (time % stride != 0 && time != last && time != result.best) continue;
    text += line(fmt::format("{:g}", curves.times[time]), cell(curves["train_risk"][time].mean),
                 cell(curves["test_risk"][time].mean), cell(curves["kl_sharp"][time].mean),
                 cell(rounded_up(curves["certificate"][time].mean)),
                 time == result.best ? "  <- best" : "");
  }
  return text;
}

std::string guarantee(const Plan& plan, const Result& result) {
  const double bound = rounded_up(result.curves["certificate"][result.best].mean);
  if (bound >= 1) return "Nothing is guaranteed: the certificate is 1 at every reported time.\n";
  const std::string claim =
      plan.model == ModelKind::kLogistic
          ? fmt::format("error rate is at most {:.2f} %", 100 * bound)
          : fmt::format("risk, min(squared error / 2, {0:g}) / {0:g}, is at most {1:.4f}",
                        plan.settings.loss_cap.value_or(kDefaultLossCap), bound);
  // Six digits would round a confidence of 99.99999 % up to certainty.
  return fmt::format(
      "With {:.15g} % confidence, over the {} trained to t = {:g}, the mean {}\n"
      "on unseen rows, if those and the table's rows are independent draws from one source.\n",
      100 * (1 - std::max(plan.settings.delta, 1e-14)), counted(plan.settings.chains, "model"),
      result.curves.times[result.best], claim);
}

}  // namespace

std::string describe_plan(const Plan& plan, const Device& device) {
  return describe_data(plan) + describe_model(plan) + describe_step(plan) +
         fmt::format("Run     {} to t = {:g}, {} clock, seed {}\nDevice  {}{}\n",
                     counted(plan.settings.chains, "chain"), plan.times.back(),
                     plan.settings.clock == ClockKind::kPoisson ? "Poisson" : "discrete",
                     plan.settings.seed, device.backend->info().name,
                     device.why_no_gpu.empty() ? "" : " (" + device.why_no_gpu + ")");
}

std::string describe_result(const Plan& plan, const Result& result) {
  return fmt::format("\n{}\n{}\n{:.3g} chain-steps took {:.2f} s.\n", table(result),
                     guarantee(plan, result), static_cast<double>(result.chain_steps),
                     result.seconds);
}

std::string describe_divergence(const Plan& plan, const Result& result) {
  return fmt::format(
      "{} of {} diverged, the first at step {}; the certificate is 1 from then on. Lower --eta, "
      "scale the features, or use --clip.",
      with_commas(result.diverged), counted(plan.settings.chains, "chain"),
      result.first_diverged_step);
}

}  // namespace shoal::cli
