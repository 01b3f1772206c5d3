#include "io/summary/summary.hpp"

#include <fmt/format.h>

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
  if (settings.hold_out) {
    return {{"round", trial.round},
            {"model", settings.model.value_or("")},
            {"hidden", settings.hidden},
            {"bins", settings.preparation.bins.value_or(0)},
            {"prior_fraction", settings.preparation.prior_fraction},
            {"warm_lambda", or_null(settings.warm.lambda)},
            {"warm_steps", settings.warm.steps.value_or(0)},
            {"forecast", trial.certificate}};
  }
  return {{"round", trial.round},
          {"model", settings.model.value_or("")},
          {"hidden", settings.hidden},
          {"bins", settings.preparation.bins.value_or(0)},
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

Json trials_json(const std::vector<search::Tried>& trials) {
  Json list = Json::array();
  for (const search::Tried& trial : trials) list.push_back(trial_json(trial));
  return list;
}

std::string compared(std::string_view name, double value, const std::string& meaning) {
  return fmt::format("  {:<19}{:>11.4f}  {}\n", name, value, meaning);
}

std::string describe_split(const search::HoldOut& hold_out) {
  return fmt::format("trained on {} and tested on {}", counted(hold_out.rows.prior, "row"),
                     with_commas(hold_out.rows.certified));
}

std::string describe_methods(const search::Outcome& outcome, const Result& result,
                             std::optional<double> of_ledger) {
  const auto standing = [&](bool won) -> std::string {
    if (!won) return "the higher";
    if (result.refuted()) return "refuted";
    return outcome.hold_out && outcome.ledger ? "the lower, and so the certificate"
                                              : "the certificate";
  };
  std::string text;
  if (const auto& own = outcome.hold_out) {
    text += compared("hold-out", rounded_up(own->test.bound),
                     standing(result.hold_out.has_value()) + "; " + describe_split(*own));
  }
  if (!outcome.ledger) return text;
  text += of_ledger ? compared("ledger", rounded_up(*of_ledger),
                               standing(!result.hold_out) + ", with the search paid for")
                    : compared("ledger", outcome.ledger->forecast,
                               "a forecast from short trials, too high to pursue");
  if (const auto& plain = outcome.ledger->baseline) {
    text +=
        compared("plain hold-out", rounded_up(plain->test.bound),
                 "of the warm start, " + describe_split(*plain) + "; it takes a delta of its own");
  }
  return text;
}

}  // namespace

std::string describe_search(const search::Outcome& outcome, const search::Request& request) {
  constexpr double kOverrun = 1.5;
  std::vector<std::string> parts;
  if (outcome.hold_out) {
    parts.push_back(fmt::format("for a hold-out, {} on the rows that it trains on",
                                counted(outcome.hold_out->trials.size(), "trial")));
  }
  if (const auto& ledger = outcome.ledger) {
    parts.push_back(
        fmt::format("for a ledger, {} on pilot chains; delta pays for all {} that they could reach",
                    counted(ledger->trials.size(), "trial"), counted(ledger->priors, "prior")));
  }
  std::string text = fmt::format("Search  {}\n", fmt::join(parts, "\n        "));
  if (outcome.ledger && outcome.ledger->settings) {
    text += fmt::format("Chose   {}\n", describe_choice(*outcome.ledger->settings));
  }
  if (outcome.seconds <= kOverrun * request.settings.budget) return text;
  return text + fmt::format(
                    "        the least search and run for this table cost {:.2g} s, which is over "
                    "the budget\n",
                    outcome.seconds);
}

std::string describe_comparison(const search::Outcome& outcome, const Plan& plan,
                                const Result& result, const BlindGuess& guess,
                                std::optional<double> of_ledger) {
  const std::string guessing =
      guess.label ? "always guessing the commonest class, " + in_quotes(*guess.label)
                  : "a model whose weights are all zero";
  std::string text = "\nFor comparison:\n" + describe_methods(outcome, result, of_ledger) +
                     compared("blind guess", guess.risk, "the risk of " + guessing);
  constexpr double kHardlyAnyKl = 1;
  if (rounded_up(result.at_best("certificate")) >= guess.risk && !plan.settings.balanced) {
    text += fmt::format("No certificate beats {}.\n", guessing);
  } else if (plan.warm && result.at_best("kl_path") < kHardlyAnyKl) {
    text +=
        "The chains hardly moved from the warm start, so the certificate is no more than a "
        "hold-out bound.\n";
  }
  return text;
}

std::string search_json(const search::Outcome& outcome, const search::Request& request,
                        const BlindGuess& guess, std::optional<double> of_ledger) {
  const search::Ledger ledger = outcome.ledger.value_or(search::Ledger{});
  Json hold_out;
  if (const auto& own = outcome.hold_out ? outcome.hold_out : ledger.baseline) {
    hold_out = {{"prior_rows", own->rows.prior},
                {"held_out_rows", own->rows.certified},
                {"risk", own->test.sampled.mean},
                {"bound", own->test.bound},
                {"trials", trials_json(own->trials)}};
  }
  const Json json{
      {"budget", request.settings.budget},
      {"modelled_seconds", outcome.seconds},
      {"priors", ledger.priors},
      {"hold_out", hold_out},
      {"ledger", outcome.ledger ? Json{{"forecast", ledger.forecast},
                                       {"certificate", of_ledger ? Json(*of_ledger) : Json()}}
                                : Json()},
      {"guess", {{"label", guess.label ? Json(*guess.label) : Json()}, {"risk", guess.risk}}},
      {"trials", trials_json(ledger.trials)}};
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace shoal
