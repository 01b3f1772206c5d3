#include "plan/model_plan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <numeric>

#include "cpu/memory.hpp"
#include "data/text.hpp"
#include "shoal/backend/memory.hpp"

namespace shoal {
namespace {

// Keeps a tile's offsets within 32 bits.
constexpr std::uint64_t kMostUnits = std::uint64_t{1} << 24U;

bool may_be_classes(const std::vector<std::string>& labels, const RawTable& table) {
  return labels.size() <= kMostLikelyClasses && 2 * labels.size() <= table.rows();
}

bool has_fractions(const std::vector<std::string>& labels) {
  return std::ranges::any_of(labels, [](const std::string& label) {
    return std::fmod(parse_number(label).value_or(0), 1) != 0;
  });
}

bool are_hardly_classes(const std::vector<std::string>& labels, const RawTable& table) {
  return labels.size() > kMostLikelyClasses &&
         (has_fractions(labels) || 2 * labels.size() > table.rows());
}

std::string_view guess_network(const RawTable& table, const Settings& settings) {
  const bool quantity = settings.tolerance || settings.loss_cap ||
                        (settings.positive.empty() && has_more_numbers_than(2, table) &&
                         are_hardly_classes(distinct_labels(table), table));
  return quantity && !settings.task ? "mlp-regression" : "mlp";
}

// Three different numbers make a regression, so that a stray word among them is reported as one.
std::string_view guess_model(const RawTable& table, const Settings& settings,
                             std::vector<Finding>& findings) {
  if (settings.custom != nullptr) return settings.custom->descriptor.name;
  const bool network = !settings.hidden.empty();
  if (settings.task == Task::kRegression) return network ? "mlp-regression" : "linear";
  if (settings.task == Task::kClassification && !network) {
    return !settings.positive.empty() || distinct_labels(table).size() <= 2 ? "logistic"
                                                                            : "softmax";
  }
  if (network) return guess_network(table, settings);
  if (settings.synthetic == SyntheticLaw::kDoubleWell) return "double-well";
  if (!settings.positive.empty()) return "logistic";
  if (settings.tolerance && has_more_numbers_than(2, table)) return "linear";
  if (!table.is_idx && has_more_numbers_than(kMostLikelyClasses, table)) {
    note_possible_codes(table, findings);
    return "linear";
  }
  const auto labels = distinct_labels(table);
  if (labels.size() <= 2) return "logistic";
  const auto numbers = std::ranges::count_if(
      labels, [](const std::string& label) { return parse_number(label).has_value(); });
  if (table.is_idx || numbers == 0 || has_codes_of_one_value(table)) return "softmax";
  if (numbers <= 2) return "logistic";  // whose refusal names the odd label
  if (may_be_classes(labels, table)) {
    findings.push_back(
        {"target",
         fmt::format("The target is taken for a quantity, but has only the values {}. If they are "
                     "classes, say --task classification; if not, say --task regression.",
                     quoted_list(labels))});
  }
  return "linear";
}

void require_applicable(const ModelDescriptor& model, const Settings& settings) {
  const auto require = [&](bool given, std::string_view option, bool applies,
                           std::string_view other) {
    if (!given || applies) return;
    throw InputError(fmt::format("--{} does not apply to the {} model", option, model.name),
                     fmt::format("Leave it out, or use --model {}", other));
  };
  require(settings.loss_cap.has_value(), "loss-cap", model.has_capped_risk(), "linear");
  require(settings.tolerance.has_value(), "tolerance", model.answer == Answer::kQuantity, "linear");
  if (settings.task && model.classifies() != (settings.task == Task::kClassification)) {
    require(true, "task", false, model.classifies() ? "linear" : "softmax");
  }
  require(settings.balanced, "balanced", model.classifies(), "softmax");
  require(settings.warm.chains > 1U, "warm-chains", model.hidden_layers, "mlp");
  require(!settings.hidden.empty(), "hidden", model.hidden_layers, "mlp");
  require(settings.activation.has_value(), "activation", model.hidden_layers, "mlp");
  require(settings.prior_by_fan_in, "prior-by-fan-in", model.hidden_layers, "mlp");
}

Targets classes_of(const RawTable& table, const Settings& settings, bool two_are_signs) {
  const auto labels = distinct_labels(table);
  if (!settings.positive.empty() || labels.size() <= 2) {
    Targets targets = binary_targets(table, settings.positive);
    if (!two_are_signs) std::ranges::replace(targets.values, -1.0, 0.0);
    return targets;
  }
  if (are_hardly_classes(labels, table)) {
    throw InputError(
        fmt::format("{}: the target {} has {} different values in {} rows, so they "
                    "are hardly classes",
                    table.source, in_quotes(table.target_name()), labels.size(), table.rows()),
        "Choose another --target, or use --model linear or mlp-regression for a quantity");
  }
  return class_targets(table);
}

// Before anything of that size is made.
void require_room(double parameters, std::uint32_t times) {
  constexpr double kWorkingVectors = 7;
  require_memory(parameters * (times + kWorkingVectors) * sizeof(float), cpu::free_memory(),
                 "memory");
  if (parameters >= 1 && parameters <= kMaxWordsPerStep) return;
  throw InputError(fmt::format("the model has {:.0f} parameters", parameters),
                   fmt::format("Give it from 1 to {}", kMaxWordsPerStep));
}

void set_prior(Problem& problem, const ExternalModel::Description& model) {
  require_room(static_cast<double>(model.prior_std.size()), problem.times());
  problem.dimension = static_cast<std::uint32_t>(model.prior_std.size());
  ReparameterizationTable prior{{model.centre.begin(), model.centre.end()},
                                {model.prior_std.begin(), model.prior_std.end()}};
  prior.centre.resize(padded_dimension(problem.dimension));
  prior.scale.resize(prior.centre.size());
  problem.reparameterization = std::make_shared<const ReparameterizationTable>(std::move(prior));
}

void set_network(Problem& problem, const Settings& settings, std::size_t classes) {
  const ModelDescriptor& model = *problem.model.descriptor;
  const bool bias = settings.preparation.bias;
  std::vector<std::uint64_t> widths =
      model.hidden_layers ? hidden_widths(settings) : std::vector<std::uint64_t>{};
  for (std::uint64_t& width : widths) {
    width = std::min(width, kMostUnits + 1) * settings.warm.chains.value_or(1);
  }
  widths.push_back(classes > 2 || model.has_output_for_each_class() ? classes : 1);
  const double parameters = count_parameters(problem.matrix->width, widths, bias);
  require_room(parameters, problem.times());
  if (std::reduce(widths.begin(), widths.end()) > kMostUnits) {
    throw InputError("the network has too many units",
                     fmt::format("Give it at most {} in all", kMostUnits));
  }
  problem.layers = make_layers(problem.matrix->width, widths, bias);
  problem.dimension = static_cast<std::uint32_t>(parameters);
  if (!settings.prior_by_fan_in) return;
  ReparameterizationTable reparameterization{
      AlignedVector<float>(padded_dimension(problem.dimension))};
  for (const Layer& layer : problem.layers) {
    reparameterization.scale.insert(reparameterization.scale.end(),
                                    std::size_t{layer.inputs} * layer.outputs,
                                    static_cast<float>(prior_scale(layer, settings)));
  }
  reparameterization.scale.resize(reparameterization.centre.size());
  problem.reparameterization =
      std::make_shared<const ReparameterizationTable>(std::move(reparameterization));
}

}  // namespace

const ModelDescriptor& choose_model(const RawTable& table, const Settings& settings,
                                    std::vector<Finding>& findings) {
  const ModelDescriptor& model = model_named(
      settings.model ? *settings.model : guess_model(table, settings, findings), settings.custom);
  require_applicable(model, settings);
  return model;
}

void note_possible_codes(const RawTable& table, std::vector<Finding>& findings) {
  constexpr std::size_t kMostCodes = 100;
  constexpr std::size_t kRowsOfEachCode = 10;
  if (has_more_numbers_than(kMostCodes, table)) return;
  const auto labels = distinct_labels(table);
  if (labels.size() <= kMostLikelyClasses || has_fractions(labels) ||
      kRowsOfEachCode * labels.size() > table.rows())
    return;
  findings.push_back(
      {"class_codes",
       fmt::format(
           "The target is taken for a quantity, but its {} whole numbers may be codes of "
           "classes. If they are, say --task classification; if not, say --task regression.",
           labels.size())});
}

bool has_few_whole_targets(const RawTable& table) {
  if (has_more_numbers_than(kMostLikelyClasses, table)) return false;
  const auto labels = distinct_labels(table);
  return may_be_classes(labels, table) && !has_fractions(labels) &&
         std::ranges::all_of(
             labels, [](const std::string& label) { return parse_number(label).has_value(); });
}

Targets targets_for(const ModelDescriptor& model, const RawTable& table, const Settings& settings) {
  if (model.has_capped_risk() || (model.answer == Answer::kCustom && settings.positive.empty())) {
    Targets targets = numeric_targets(table);
    targets.scalable = model.answer == Answer::kQuantity;
    return targets;
  }
  if (settings.positive.empty()) require_known_test_labels(table);
  if (model.answer == Answer::kClass) {
    return classes_of(table, settings, !model.has_output_for_each_class());
  }
  return binary_targets(table, settings.positive);
}

double count_parameters(double inputs, const std::vector<std::uint64_t>& widths, bool bias) {
  double parameters = 0;
  for (const std::uint64_t width : widths) {
    parameters += inputs * static_cast<double>(width);
    inputs = static_cast<double>(width) + (bias ? 1 : 0);
  }
  return parameters;
}

std::vector<Layer> make_layers(std::uint32_t inputs, const std::vector<std::uint64_t>& widths,
                               bool bias) {
  std::vector<Layer> layers;
  Layer layer{.inputs = inputs};
  for (const std::uint64_t width : widths) {
    layer.outputs = static_cast<std::uint32_t>(width);
    layers.push_back(layer);
    layer.first_weight += layer.inputs * layer.outputs;
    layer.first_column += layer.stride();
    layer.inputs = layer.outputs + (bias ? 1 : 0);
  }
  return layers;
}

void count_misses(ModelChoice& model, double tolerance, const Dataset& data) {
  const double scaled = tolerance / data.target_scaling.divisor;
  model.cap = static_cast<float>(std::min<double>(scaled * scaled / 2, FLT_MAX));
  model.counts_misses = true;
}

void set_model(Problem& problem, const ModelDescriptor& model, const Settings& settings,
               const Dataset& data) {
  problem.dimension = problem.matrix->width;
  problem.model = {.descriptor = &model,
                   .custom = model.is_custom() ? settings.custom : nullptr,
                   .cap = static_cast<float>(settings.loss_cap.value_or(kDefaultLossCap)),
                   .activation = settings.activation.value_or(Activation::kRelu),
                   .bias = settings.preparation.bias};
  if (settings.tolerance) count_misses(problem.model, *settings.tolerance, data);
  if (model.family == Family::kLayered) set_network(problem, settings, data.classes.size());
  if (!model.is_custom()) return;
  if (const ExternalModel* external = problem.external())
    return set_prior(problem, external->description());
  const int parameters = settings.custom->parameters(static_cast<int>(problem.dimension));
  require_room(parameters, problem.times());
  problem.dimension = parameters;
}

Problem with_balanced_classes(Problem problem, const Dataset& data) {
  std::vector<std::uint32_t> all(problem.matrix->targets.size());
  std::iota(all.begin(), all.end(), 0U);
  auto rows = data.copies_to_balance(std::span(all).first(data.split.training_rows().count));
  const auto copies = static_cast<std::uint32_t>(rows.size());
  if (copies == 0) return problem;
  rows.insert(rows.end(), all.begin(), all.end());
  problem.matrix = std::make_shared<const Matrix>(rows_of_matrix(*problem.matrix, rows));
  problem.split.prior += copies;
  if (!problem.strata.empty()) problem.strata.insert(problem.strata.begin(), {copies});
  if (const auto& centre = problem.reparameterization->centre; !centre.empty()) {
    problem.reparameterization =
        centred_on(problem, {centre.begin(), centre.begin() + problem.dimension});
  }
  return problem;
}

double largest_gradient(const Problem& problem, const Dataset& data) {
  const double row_norm = data.largest_row_norm();
  const double unclipped = std::visit(
      [&](const auto& model) { return model.gradient_bound(row_norm, problem.layers.size()); },
      Models::make(problem.model));
  return problem.clip > 0 ? std::fmin(unclipped, problem.clip) : unclipped;
}

double prior_scale(const Layer& layer, const Settings& settings) {
  return settings.prior_by_fan_in ? 1 / std::sqrt(layer.inputs) : 1;
}

std::shared_ptr<const ReparameterizationTable> centred_on(const Problem& problem,
                                                          const std::vector<float>& centre) {
  ReparameterizationTable reparameterization{{centre.begin(), centre.end()},
                                             problem.reparameterization->scale};
  if (reparameterization.scale.empty()) reparameterization.scale.assign(centre.size(), 1);
  reparameterization.centre.resize(padded_dimension(centre.size()));
  reparameterization.scale.resize(reparameterization.centre.size());
  if (problem.family() == Family::kScore) {
    const Matrix& matrix = *problem.matrix;
    for (std::size_t row = 0; row < matrix.targets.size(); ++row) {
      reparameterization.centre_scores.push_back(static_cast<float>(matrix.product(row, centre)));
    }
  }
  return std::make_shared<const ReparameterizationTable>(std::move(reparameterization));
}

}  // namespace shoal
