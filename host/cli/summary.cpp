#include "cli/summary.hpp"

#include <fmt/core.h>

#include <cmath>
#include <cstddef>

#include "data/example.hpp"
#include "data/text.hpp"
#include "run/predict.hpp"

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
      fmt::format("Data    {}{}\n", data.source,
                  data.columns.named || plan.settings.training.labels ? "" : ", no header");
  if (plan.settings.test.data)
    text += fmt::format("        tested on {}\n", *plan.settings.test.data);
  if (!plan.settings.training.data) text += fmt::format("        {}\n", kExampleCredit);
  return text + fmt::format("        {} ({} prior, {} certified, {} test), {}\n",
                            counted(split.prior + split.certified + split.test, "row"),
                            with_commas(split.prior), with_commas(split.certified),
                            with_commas(split.test),
                            counted(data.columns.features.size(), "feature"));
}

std::string describe_shape(const Plan& plan) {
  std::string text(model_name(plan.model, plan.settings));
  if (plan.model != ModelKind::kMlp) return text;
  text += fmt::format(" {}", plan.data.columns.features.size());
  for (const Layer& layer : plan.problem.layers) text += fmt::format("-{}", layer.outputs);
  return text + (plan.settings.activation == Activation::kTanh ? " with tanh" : " with ReLU");
}

std::string describe_model(const Plan& plan) {
  const Dataset& data = plan.data;
  const std::string text = fmt::format("Model   {}, {}; target {}", describe_shape(plan),
                                       counted(plan.problem.dimension, "parameter"),
                                       in_quotes(data.columns.target.value_or(TableColumn{}).name));
  if (data.classes.size() > 2 || plan.model == ModelKind::kSoftmax) {
    return fmt::format("{}: {} classes, {}\n", text, data.classes.size(),
                       quoted_list(data.classes));
  }
  if (!data.classes.empty()) {
    return fmt::format("{}: {} is -1, {} is +1\n", text, in_quotes(data.classes[0]),
                       in_quotes(data.classes[1]));
  }
  if (plan.model != ModelKind::kLinear || !plan.settings.preparation.standardize)
    return text + '\n';
  return fmt::format("{}, less {:g} and over {:g}\n", text, data.target_scaling.offset,
                     data.target_scaling.divisor);
}

std::string describe_batch(std::uint64_t batch, std::string_view all) {
  return batch == kAllRows ? std::string(all) : counted(batch, "drawn row");
}

// How the chain's x gives the model's weights, where they differ.
std::string describe_frame(const Plan& plan) {
  const bool scaled = plan.settings.prior_by_fan_in;
  if (!plan.warm && !scaled) return "";
  std::string text = fmt::format("        the weights are {}x{}\n", plan.warm ? "w0 + " : "",
                                 scaled ? " / sqrt(their layer's inputs)" : "");
  if (!plan.warm) return text;
  return text + fmt::format("        w0 is from {} of SGD on the prior rows, of size {:g}, on {}\n",
                            counted(plan.warm->steps, "step"), plan.warm->eta,
                            describe_batch(plan.warm->batch, "all of them"));
}

std::string describe_step(const Plan& plan) {
  const Settings& settings = plan.settings;
  const ResolvedStep& step = plan.step;
  return fmt::format(
      "Step    x' = (1 - {:g}) x - {:g} g + {:g} N(0, I), from N(0, {:g}^2 I)\n"
      "        g is the mean gradient over {}{}; beta = {:g}; prior N(0, {:g}^2 I)\n",
      step.gamma, step.eta, step.sigma, step.init_std,
      describe_batch(settings.batch, "all training rows"),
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

std::string claim(ModelKind model, const Settings& settings, double bound) {
  if (model == ModelKind::kOwn)
    return fmt::format("risk, as the model defines it, is at most {:.4f}", bound);
  if (model != ModelKind::kLinear)
    return fmt::format("error rate is at most {:.2f} %", 100 * bound);
  return fmt::format("risk, min(squared error / 2, {0:g}) / {0:g}{2}, is at most {1:.4f}",
                     settings.loss_cap.value_or(kDefaultLossCap), bound,
                     settings.preparation.standardize ? " on the scaled target" : "");
}

// Six digits would round a confidence of 99.99999 % up to certainty.
std::string confidence(const Settings& settings) {
  return fmt::format("With {:.15g} % confidence", 100 * (1 - std::max(settings.delta, 1e-14)));
}

constexpr std::string_view kCondition =
    "on unseen rows, if those and the table's rows are independent draws from one source.\n";

std::string guarantee(const Plan& plan, const Result& result) {
  const double bound = rounded_up(result.curves["certificate"][result.best].mean);
  if (bound >= 1) return "Nothing is guaranteed: the certificate is 1 at every reported time.\n";
  return fmt::format("{}, over the {} trained to t = {:g}, the mean {}\n{}",
                     confidence(plan.settings), counted(plan.chains, "model"),
                     result.curves.times[result.best], claim(plan.model, plan.settings, bound),
                     kCondition);
}

}  // namespace

std::string describe_plan(const Plan& plan, const Device& device) {
  return describe_data(plan) + describe_model(plan) + describe_step(plan) + describe_frame(plan) +
         fmt::format("Run     {} to t = {:g}, {} clock, seed {}\nDevice  {}{}\n",
                     counted(plan.chains, "chain"), plan.times.back(),
                     plan.settings.clock == ClockKind::kPoisson ? "Poisson" : "discrete",
                     plan.settings.seed, device.backend->info().name,
                     device.why_no_gpu.empty() ? "" : " (" + device.why_no_gpu + ")");
}

std::string describe_result(const Plan& plan, const Result& result) {
  return fmt::format("\n{}\n{}\n{:.3g} chain-steps took {:.2f} s.\n", table(result),
                     guarantee(plan, result), static_cast<double>(result.chain_steps),
                     result.seconds);
}

std::string describe_predictor(const SavedRun& run) {
  const double bound = rounded_up(run.certificate_kept);
  const std::string text = fmt::format(
      "For each row, `prediction` comes from one of the {} kept at t = {:g}, drawn afresh.\n"
      "That is the predictor that certificate_kept covers",
      counted(run.models(), "model"), run.time);
  if (bound >= 1) return text + ", but here it is 1, so nothing is guaranteed.\n";
  return fmt::format(
      "{}.\n{}, its {}\n{}{}", text, confidence(run.settings),
      claim(run.model, run.settings, bound), kCondition,
      predicts_classes(run)
          ? fmt::format(
                "`vote`, the class that most models give, errs on at most twice that, {:.2f} %.\n",
                100 * std::min(2 * bound, 1.0))
          : "The guarantee does not extend to `mean`.\n");
}

std::string describe_divergence(const Plan& plan, const Result& result) {
  return fmt::format(
      "{} of {} diverged, the first at step {}; the certificate is 1 from then on. Lower --eta, "
      "scale the features, or use --clip.",
      with_commas(result.diverged), counted(plan.chains, "chain"), result.first_diverged_step);
}

}  // namespace shoal::cli
