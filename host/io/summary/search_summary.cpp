#include "io/summary/summary.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "base/wording.hpp"
#include "data/text.hpp"

namespace shoal {
namespace {

using Json = nlohmann::ordered_json;

std::string describe_choice(const Settings& chosen) {
  return fmt::format("{}{}, {}, a prior of width {:g} and beta {}{:g}",
                     fmt::format("{}{}", algorithm_named(chosen.step.algorithm).title,
                                 chosen.step.anneal ? ", annealed" : ""),
                     chosen.loss_bound ? " on the bounded loss" : "",
                     chosen.warm.wanted ? fmt::format("a warm start on {:g} % of the rows",
                                                      100 * chosen.preparation.prior_fraction)
                                        : "no warm start",
                     chosen.step.prior_std.value_or(0), chosen.step.anneal ? "up to " : "",
                     chosen.step.beta.value_or(0));
}

Json trial_json(const search::Tried& trial) {
  const Settings& settings = trial.settings;
  const auto or_null = [](const std::optional<double>& value) {
    return value ? Json(*value) : Json();
  };
  return {{"round", trial.round},
          {"algorithm", settings.step.algorithm},
          {"loss_bound", or_null(settings.loss_bound)},
          {"warm_start", settings.warm.wanted},
          {"prior_fraction", settings.preparation.prior_fraction},
          {"prior_std", or_null(settings.step.prior_std)},
          {"beta", or_null(settings.step.beta)},
          {"eta", or_null(settings.step.eta)},
          {"time", or_null(settings.time)},
          {"forecast", trial.certificate}};
}

}  // namespace

std::string describe_search(const search::Outcome& outcome, const search::Request& request) {
  constexpr double kOverrun = 1.5;
  std::string text = fmt::format(
      "Search  {} on pilot chains; delta pays for all {} that they could reach\n"
      "Chose   {}\n",
      counted(outcome.trials.size(), "trial"), counted(outcome.priors, "prior"),
      describe_choice(outcome.settings));
  if (outcome.seconds <= kOverrun * request.settings.budget) return text;
  return text + fmt::format(
                    "        the least search and run for this table cost {:.2g} s, which is over "
                    "the budget\n",
                    outcome.seconds);
}

std::string describe_comparison(const search::Outcome& outcome, const Plan& plan,
                                const Result& result) {
  const double certificate = rounded_up(result.at_best("certificate"));
  const auto line = [](std::string_view name, double value, const std::string& meaning) {
    return fmt::format("  {:<19}{:>11.4f}  {}\n", name, value, meaning);
  };
  std::string text = "\nFor comparison:\n" +
                     line("certificate", certificate,
                          result.refuted() ? "refuted" : "certified, with the search paid for");
  if (const auto& plain = outcome.hold_out) {
    text += line(
        "plain hold-out", rounded_up(plain->bound),
        fmt::format("for one model, trained on {} and tested on {}; it takes a delta of its own",
                    counted(plain->prior_rows, "row"), with_commas(plain->held_out_rows)));
  }
  const search::Guess& guess = outcome.guess;
  const std::string guessing =
      guess.label ? "always guessing the commonest class, " + in_quotes(*guess.label)
                  : "a model whose weights are all zero";
  text += line("blind guess", guess.risk, "the training risk of " + guessing);
  constexpr double kHardlyAnyKl = 1;
  if (certificate >= guess.risk) {
    text += fmt::format("No certificate beats {}.\n", guessing);
  } else if (plan.warm && result.at_best("kl_path") < kHardlyAnyKl) {
    text +=
        "The chains hardly moved from the warm start, so the certificate is no more than a "
        "hold-out bound.\n";
  }
  return text;
}

std::string search_json(const search::Outcome& outcome, const search::Request& request) {
  Json trials = Json::array();
  for (const search::Tried& trial : outcome.trials) trials.push_back(trial_json(trial));
  Json hold_out;
  if (const auto& plain = outcome.hold_out) {
    hold_out = {{"prior_rows", plain->prior_rows},
                {"held_out_rows", plain->held_out_rows},
                {"risk", plain->risk},
                {"bound", plain->bound}};
  }
  const search::Guess& guess = outcome.guess;
  const Json json{
      {"budget", request.settings.budget},
      {"modelled_seconds", outcome.seconds},
      {"priors", outcome.priors},
      {"hold_out", hold_out},
      {"guess", {{"label", guess.label ? Json(*guess.label) : Json()}, {"risk", guess.risk}}},
      {"trials", trials}};
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace shoal
