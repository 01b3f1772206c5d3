#include "cli/certify_options.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "cli/config_file.hpp"
#include "shoal/errors.hpp"

namespace shoal::cli {
namespace {

constexpr std::array kSearchOptions{
    Option{"Search", "budget", "SECONDS",
           "Work to spend, as seconds on two cores by a fixed cost model (30)"}};

// In place of what `run` says of them.
constexpr std::array kReworded{
    Option{"Search", "algorithm", "mala|sgld", "Try only annealed MALA, or only SGLD"},
    Option{"Search", "warm-start", "",
           "Try only priors that are centred on a model of the prior rows"},
    Option{"Search", "no-warm-start", "", "Try only priors that are centred on zero"},
    Option{"Search", "prior-fraction", "F", "Try only this share of prior rows"},
    Option{"Search", "candidates", "G",
           "Number of calls that this one is picked among; multiplies the search's own (1)"},
    Option{"Data", "scale", "NAME|DIVISOR",
           "robust (default), standard, none or a divisor; for images 255, centred"}};

bool applies_to_certify(const Option& option) {
  const auto is_among = [](std::string_view name, std::initializer_list<std::string_view> names) {
    return std::ranges::find(names, name) != names.end();
  };
  if (is_among(option.group, {"Data", "Experiments", "Model", "Densities", "Device"}))
    return option.name != "loss-bound";
  return std::ranges::count(kReworded, option.name, &Option::name) > 0 ||
         is_among(option.name, {"delta", "seed", "keep", "out", "quiet", "checkpoint-every"});
}

// What the search may have set.
Values chosen_options(const Settings& chosen) {
  Values values;
  const auto set = [&](const char* name, const auto& value) {
    values[name] = {fmt::format("the chosen {}", name), fmt::format("{}", value)};
  };
  const auto set_any = [&](const char* name, const auto& value) {
    if (value) set(name, *value);
  };
  const Preparation& preparation = chosen.preparation;
  if (chosen.model) set("model", *chosen.model);
  if (preparation.standardize) {
    set("scale", preparation.compress_tails ? "robust" : "standard");
  } else {
    set("scale", preparation.divisor);
  }
  if (preparation.center) set("center", true);
  set("prior-fraction", preparation.prior_fraction);
  set_any("loss-bound", chosen.loss_bound);
  set("algorithm", chosen.step.algorithm);
  set_any("eta", chosen.step.eta);
  set_any("beta", chosen.step.beta);
  set_any("prior-std", chosen.step.prior_std);
  set_any("anneal", chosen.step.anneal);
  set_any("batch", chosen.batch);
  if (chosen.warm.wanted) set("warm-start", true);
  set_any("warm-eta", chosen.warm.eta);
  set_any("warm-steps", chosen.warm.steps);
  set_any("chains", chosen.chains);
  set_any("time", chosen.time);
  set_any("points", chosen.points);
  if (chosen.score_rows == kAllRows) set("score-rows", "all");
  set("candidates", chosen.candidates);
  return values;
}

}  // namespace

std::vector<Option> certify_options() {
  std::vector<Option> options(kSearchOptions.begin(), kSearchOptions.end());
  for (const Option& option : run_options()) {
    const auto* reworded = std::ranges::find(kReworded, option.name, &Option::name);
    if (applies_to_certify(option))
      options.push_back(reworded == kReworded.end() ? option : *reworded);
  }
  return options;
}

CertifyRequest read_certify_request(const std::optional<ConfigFile>& config_file,
                                    Values command_line, const CustomModel* custom) {
  Values from_file = config_file ? read_config_file(*config_file, kSearchOptions) : Values{};
  search::Request search;
  for (Values* values : {&from_file, &command_line}) {
    if (const auto budget = values->extract("budget")) search.budget = budget.mapped().number();
  }
  for (const auto& [name, value] : from_file) {
    if (applies_to_certify(*find_option(name))) continue;
    throw InputError(
        value.origin + " does not apply to `shoal certify`, which chooses how to train",
        "Take it out of the file, or use `shoal run`");
  }
  RunRequest run = make_request(std::move(from_file), command_line, custom);
  const Settings& settings = search.settings = run.settings;
  const auto given = [&](std::string_view name) { return run.values.contains(name); };
  if (given("warm-start") || given("no-warm-start")) search.warm_start = settings.warm.wanted;
  if (given("algorithm")) search.algorithm = settings.step.algorithm;
  if (given("prior-fraction")) search.prior_fraction = settings.preparation.prior_fraction;
  search.scale_is_given = given("scale");
  return {std::move(run), search};
}

RunRequest chosen_run(const RunRequest& given, const Settings& chosen) {
  Values values = chosen_options(chosen);
  values.merge(Values(given.values));
  drop_those_of_the_call(values);
  values.erase("no-warm-start");
  RunRequest run = make_request({}, values, given.settings.custom);
  run.settings.device = given.settings.device;
  return run;
}

}  // namespace shoal::cli
