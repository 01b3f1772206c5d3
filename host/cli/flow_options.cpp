#include "cli/flow_options.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "cli/config_file.hpp"
#include "shoal/errors.hpp"

namespace shoal::cli {
namespace {

constexpr std::array kGridOptions{
    Option{"Diffusive prior", "potential", "C1,C2,...",
           "A prior of exp(-V) for each weight, with V = C1 x + C2 x^2 + ..."},
    Option{"Diffusive prior", "diffusion-time", "T0",
           "Time for which one step of that prior diffuses (sigma^2 / 2)"},
    Option{"Grid", "grid-points", "N", "Nodes along each axis (default: by the noise)"},
    Option{"Grid", "grid-radius", "R", "Cover [-R, R] (default: where some trial chains go)"}};

// In place of what `run` says of them.
constexpr std::array<std::pair<std::string_view, std::string_view>, 10> kOwnHelp{
    {{"test-data", "Rows to hold out, in place of --test-fraction"},
     {"synthetic", "Draw the rows from linear, halfspace, random-labels or double-well"},
     {"model", "linear, logistic or double-well (default: by the target)"},
     {"algorithm", "Noisy SGD (sgld, the default) or plain SGD (sgd)"},
     {"eta", "Step size (0.05)"},
     {"batch", "Rows drawn with replacement at each step (32)"},
     {"sgd-constants", "Check that ln v has a Hessian in [0, H], and a slope of at most C at 0"},
     {"wasserstein-constants", "Check that ln v has a slope of at most C1 |x| + C2"},
     {"time", "Last reported time, in steps (125)"},
     {"seed", "Fixes the split and the synthetic rows (0)"}}};

bool is_among(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::find(names, name) != names.end();
}

// Takes the grid's own options out of `values`.
void take_own(Values& values, flow::FlowSettings& settings) {
  if (const auto found = values.extract("potential")) {
    settings.potential.clear();
    for (const Value& item : found.mapped().items()) settings.potential.push_back(item.number());
  }
  if (const auto found = values.extract("diffusion-time")) {
    settings.diffusion_time = found.mapped().number();
  }
  if (const auto found = values.extract("grid-points")) {
    settings.grid_points = found.mapped().count();
  }
  if (const auto found = values.extract("grid-radius")) {
    settings.grid_radius = found.mapped().number();
  }
}

}  // namespace

bool applies_to_flow(std::string_view option) {
  const Option* found = find_option(option);
  if (found == nullptr) return false;
  if (is_among(found->group, {"Data", "Experiments", "Model", "Algorithm", "Warm start"})) {
    return !is_among(option, {"hidden", "activation", "loss-cap", "anneal", "prior-by-fan-in",
                              "ledger-batches"});
  }
  return is_among(option, {"sgd-constants", "wasserstein-constants", "time", "points", "times",
                           "seed", "out", "quiet"});
}

std::vector<Option> flow_options() {
  std::vector<Option> options;
  for (Option option : run_options()) {
    for (const auto& [name, help] : kOwnHelp) {
      if (name == option.name) option.help = help;
    }
    if (option.name == "algorithm") option.form = "sgld|sgd";
    if (applies_to_flow(option.name)) options.push_back(option);
  }
  options.insert(options.end(), kGridOptions.begin(), kGridOptions.end());
  return options;
}

FlowRequest read_flow_request(const std::optional<std::string>& config_file, Values command_line,
                              const CustomModel* custom) {
  FlowRequest request;
  Values from_file = config_file ? read_config_file(*config_file, kGridOptions) : Values{};
  take_own(from_file, request.flow);
  take_own(command_line, request.flow);
  for (const auto& [name, value] : from_file) {
    if (applies_to_flow(name)) continue;
    throw InputError(value.origin + " does not apply to `shoal flow`",
                     "Take it out of the file, and give it to `shoal run` on the command line");
  }
  request.run = make_request(std::move(from_file), command_line, custom);
  return request;
}

}  // namespace shoal::cli
