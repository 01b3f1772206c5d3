// What a run is about to do.
#include <fmt/format.h>

#include "base/wording.hpp"
#include "data/example.hpp"
#include "data/text.hpp"
#include "io/summary/summary.hpp"

namespace shoal {
namespace {

std::string describe_data(const Plan& plan) {
  const Dataset& data = plan.data;
  const Split& split = data.split;
  std::string text =
      fmt::format("Data    {}{}{}\n", data.source, data.format.empty() ? "" : ": ", data.format);
  if (plan.settings.test.data)
    text += fmt::format("        tested on {}: {}\n", data.test_source, data.test_format);
  if (!plan.settings.training.data && !plan.source)
    text += fmt::format("        {}\n", kExampleCredit);
  if (const auto noise = plan.settings.preparation.label_noise) {
    text += fmt::format(
        "        each row, test rows too, has another label with probability {:g}\n", *noise);
  }
  text += fmt::format("        {} ({} prior, {} certified, {} test), {}\n",
                      counted(split.prior + split.certified + split.test, "row"),
                      with_commas(split.prior), with_commas(split.certified),
                      with_commas(split.test), counted(data.columns.features.size(), "feature"));
  if (!data.columns.grouping.any()) return text;
  return text + fmt::format("        in {} ({} prior, {} certified, {} test)\n",
                            counted(data.ends.size(), "independent group"),
                            with_commas(data.draws.prior), with_commas(data.draws.certified),
                            with_commas(data.draws.test));
}

std::string describe_maps(const Dataset& data) {
  if (!data.is_mapped()) return "";
  const Filters& filters = data.filters;
  const std::string filtered =
      filters.any()
          ? fmt::format("{} from the filters {} on images of {} x {}",
                        with_commas(filters.outputs()), fmt::join(filters.names(), " and "),
                        filters.height, filters.width)
          : with_commas(data.inputs.size());
  if (data.components.directions.empty()) return fmt::format("Inputs  {}\n", filtered);
  return fmt::format("Inputs  {} of the prior rows, among {}\n",
                     counted(data.width(), "principal component"), filtered);
}

std::string describe_shape(const Plan& plan) {
  std::string text(plan.model().name);
  if (!plan.model().hidden_layers) return text;
  text += fmt::format(" {}", plan.data.width());
  for (const Layer& layer : plan.problem.layers) text += fmt::format("-{}", layer.outputs);
  return text + (plan.settings.activation == Activation::kTanh ? " with tanh" : " with ReLU");
}

std::string describe_model(const Plan& plan) {
  const Dataset& data = plan.data;
  const std::string text = fmt::format("Model   {}, {}; target {}", describe_shape(plan),
                                       counted(plan.problem.dimension, "parameter"),
                                       in_quotes(data.columns.target.value_or(TableColumn{}).name));
  if (data.classes.size() > 2 || plan.model().has_output_for_each_class()) {
    return fmt::format("{}: {} classes, {}\n", text, data.classes.size(),
                       quoted_list(data.classes));
  }
  if (!data.classes.empty()) {
    return fmt::format("{}: {} is -1, {} is +1\n", text, in_quotes(data.classes[0]),
                       in_quotes(data.classes[1]));
  }
  if (plan.model().answer != Answer::kQuantity || !plan.settings.preparation.standardize)
    return text + '\n';
  return fmt::format("{}, less {:g} and over {:g}\n", text, data.target_scaling.offset,
                     data.target_scaling.divisor);
}

std::string describe_batch(std::uint64_t batch, std::string_view all) {
  return batch == kAllRows ? std::string(all) : counted(batch, "drawn row");
}

std::string describe_training(const WarmStart& warm) {
  constexpr std::array<std::string_view, 3> kOptimizers{"SGD", "SGD with momentum", "Adam"};
  return fmt::format(
      "{} of {} on the prior rows, of size {:g}, on {}{}\n{}", counted(warm.steps, "step"),
      name_in(kOptimizers, warm.optimizer), warm.eta, describe_batch(warm.batch, "all of them"),
      warm.lambda > 0 ? fmt::format(", with weight decay {:g}", warm.lambda) : "",
      warm.chains > 1 ? fmt::format("        as the mean of {} narrower networks\n", warm.chains)
                      : "");
}

// How the chain's x gives the model's weights, where they differ.
std::string describe_reparameterization(const Plan& plan) {
  const bool scaled = plan.settings.prior_by_fan_in;
  if (plan.problem.external() != nullptr && !plan.warm) {
    return "        the weights are the prior's centre, plus x times the model's own deviations\n";
  }
  if (!plan.warm && !scaled) return "";
  std::string text = fmt::format("        the weights are {}x{}\n", plan.warm ? "w0 + " : "",
                                 scaled ? " / sqrt(their layer's inputs)" : "");
  if (!plan.warm) return text;
  return text + "        w0 is from " + describe_training(*plan.warm);
}

std::string describe_start(const Step& step) {
  if (step.box > 0) return "the prior";
  return step.init_std == 0 ? "0" : fmt::format("N(0, {:g}^2 I)", step.init_std);
}

std::string describe_prior(const Step& step) {
  if (step.box > 0) return fmt::format("prior uniform on [-{0:g}, {0:g}]", step.box);
  if (step.prior_moves()) return "the prior moves, by this step with g = 0";
  return step.prior ? fmt::format("prior N(0, {:g}^2 I)", step.prior_std) : "no prior";
}

std::string describe_descent(const Step& step) {
  if (step.is_kinetic()) {
    const auto shown = [](double value) {
      return std::isnan(value) ? "from a pilot" : fmt::format("{:.3g}", value);
    };
    return fmt::format("a velocity that the loss kicks, with step size {} and friction {}",
                       shown(step.eta), shown(step.friction));
  }
  if (step.algorithm->kind == StepKind::kOther)
    return fmt::format("{}, with a step of {:g}", step.algorithm->title, step.eta);
  std::string rule = step.gamma > 0 ? fmt::format("(1 - {:g}) x", step.gamma) : "x";
  rule += fmt::format(" - {:g} g", step.eta);
  if (step.noise()) {
    rule += fmt::format(" + {:g} {}", step.sigma,
                        step.noise() == NoiseKind::kGaussian ? "N(0, I)" : "Laplace(0, 1)");
  }
  return fmt::format("x' = {}{}", rule, step.box > 0 ? ", reflected into the box" : "");
}

std::string describe_proposal(const Step& step) {
  const std::string pull =
      step.box > 0 ? " - h beta g" : fmt::format(" - h (beta g + x / {:g}^2)", step.prior_std);
  const bool walks = !step.algorithm->uses_gradient;
  return fmt::format(
      "Metropolis for exp(-beta loss) times the prior, proposing x{} + sqrt(2 h) N(0, I){}\n"
      "        with h {}",
      walks ? "" : pull, walks && step.box > 0 ? ", reflected," : "",
      std::isnan(step.eta) ? "from a pilot" : fmt::format("= {:g}", step.eta));
}

std::string describe_step(const Plan& plan) {
  const Settings& settings = plan.settings;
  const Step& step = plan.step();
  constexpr std::array<std::string_view, 3> kDrifts{"g is the mean gradient",
                                                    "g is a running average of the mean gradient",
                                                    "g is Adam's update from the mean gradient"};
  std::string second = fmt::format(
      "{} over {}",
      step.algorithm->uses_gradient ? name_in(kDrifts, step.optimizer) : "the loss is the mean",
      describe_batch(batch_rows(settings), "all training rows"));
  if (settings.clip) second += fmt::format(", clipped to {:g}", *settings.clip);
  if (step.noise() == NoiseKind::kGaussian) second += fmt::format("; beta = {:g}", step.beta);
  if (step.anneal > 0) second += fmt::format(" min(1, k / {})^3 at step k", step.anneal);
  std::string text =
      fmt::format("Step    {}, from {}\n        {}; {}\n",
                  step.is_metropolis() ? describe_proposal(step) : describe_descent(step),
                  describe_start(step), second, describe_prior(step));
  if (step.endpoint_noise > 0) {
    text += fmt::format("        the models are x + {:g} N(0, I)\n", step.endpoint_noise);
  }
  if (!settings.loss_bound) return text;
  return text +
         fmt::format("        each row's loss l is bounded, as {0:g} (1 - exp(-l / {0:g}))\n",
                     *settings.loss_bound);
}

}  // namespace

std::string describe_problem(const Plan& plan) {
  const std::string training = plan.settings.hold_out && plan.warm
                                   ? "Train   " + describe_training(*plan.warm)
                                   : describe_step(plan) + describe_reparameterization(plan);
  return describe_data(plan) + describe_reading(plan.data) + describe_maps(plan.data) +
         describe_model(plan) + training +
         (plan.settings.balanced ? "        with the classes weighed alike\n" : "");
}

std::string describe_plan(const Plan& plan, const Device& device) {
  constexpr std::array<std::string_view, 3> kClocks{"Poisson clock", "discrete clock",
                                                    "both clocks"};
  const std::string run =
      plan.settings.hold_out
          ? "a hold-out test on the certified rows"
          : fmt::format("{} to t = {:g}, {}", counted(plan.chains, "chain"), plan.times.back(),
                        name_in(kClocks, plan.settings.clock));
  return describe_problem(plan) +
         fmt::format("Run     {}, seed {}\nDevice  {}{}\n", run, plan.settings.seed,
                     device.backend->info().name,
                     device.why_no_gpu.empty() ? "" : " (" + device.why_no_gpu + ")");
}

}  // namespace shoal
