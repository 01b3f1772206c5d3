#include "plan/model_plan.hpp"

#include <fmt/core.h>

#include <algorithm>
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

// Three different numbers make a regression, so that a stray word among them is reported as one.
ModelKind guess_model(const RawTable& table, const Settings& settings,
                      std::vector<Finding>& findings) {
  if (settings.custom != nullptr) return ModelKind::kCustom;
  if (!settings.hidden.empty()) return ModelKind::kMlp;
  if (settings.synthetic == SyntheticLaw::kDoubleWell) return ModelKind::kDoubleWell;
  if (!settings.positive.empty()) return ModelKind::kLogistic;
  if (!table.is_idx && has_more_numbers_than(kMostLikelyClasses, table)) return ModelKind::kLinear;
  const auto labels = distinct_labels(table);
  if (labels.size() <= 2) return ModelKind::kLogistic;
  const auto numbers = std::ranges::count_if(
      labels, [](const std::string& label) { return parse_number(label).has_value(); });
  if (table.is_idx || numbers == 0) return ModelKind::kSoftmax;
  if (numbers <= 2) return ModelKind::kLogistic;  // whose refusal names the odd label
  if (may_be_classes(labels, table)) {
    findings.push_back(
        {"target",
         fmt::format("The target is taken for a quantity, but has only the values {}. If they are "
                     "classes, say --model softmax; if not, say --model linear.",
                     quoted_list(labels))});
  }
  return ModelKind::kLinear;
}

void require_applicable(ModelKind kind, const Settings& settings) {
  const auto require = [&](bool given, std::string_view option, ModelKind only) {
    if (!given || kind == only) return;
    throw InputError(
        fmt::format("--{} does not apply to the {} model", option, model_name(kind, settings)),
        fmt::format("Leave it out, or use --model {}", model_name(only, settings)));
  };
  require(settings.loss_cap && !has_capped_risk(kind), "loss-cap", ModelKind::kLinear);
  require(!settings.hidden.empty(), "hidden", ModelKind::kMlp);
  require(settings.activation.has_value(), "activation", ModelKind::kMlp);
  require(settings.prior_by_fan_in, "prior-by-fan-in", ModelKind::kMlp);
}

Targets classes_of(const RawTable& table, const Settings& settings, bool two_are_signs) {
  const auto labels = distinct_labels(table);
  if (!settings.positive.empty() || labels.size() <= 2) {
    Targets targets = binary_targets(table, settings.positive);
    if (!two_are_signs) std::ranges::replace(targets.values, -1.0, 0.0);
    return targets;
  }
  if (labels.size() > kMostLikelyClasses &&
      (has_fractions(labels) || 2 * labels.size() > table.rows())) {
    throw InputError(
        fmt::format("{}: the target {} has {} different values in {} rows, so they "
                    "are hardly classes",
                    table.source, in_quotes(table.target_name()), labels.size(), table.rows()),
        "Choose another --target, or use --model linear for a quantity");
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

void set_network(Problem& problem, ModelKind kind, const Settings& settings, std::size_t classes) {
  const bool bias = settings.preparation.bias;
  std::vector<std::uint64_t> widths =
      kind == ModelKind::kMlp ? hidden_widths(settings) : std::vector<std::uint64_t>{};
  widths.push_back(kind == ModelKind::kMlp && classes == 2 ? 1 : classes);
  const double parameters = count_parameters(problem.matrix->width, widths, bias);
  require_room(parameters, problem.times());
  if (std::reduce(widths.begin(), widths.end()) > kMostUnits) {
    throw InputError("the network has too many units",
                     fmt::format("Give it at most {} in all", kMostUnits));
  }
  problem.model = Network{settings.activation.value_or(Activation::kRelu), bias};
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

ModelKind choose_model(const RawTable& table, const Settings& settings,
                       std::vector<Finding>& findings) {
  const ModelKind kind = settings.model ? *settings.model : guess_model(table, settings, findings);
  require_applicable(kind, settings);
  return kind;
}

bool has_few_whole_targets(const RawTable& table) {
  if (has_more_numbers_than(kMostLikelyClasses, table)) return false;
  const auto labels = distinct_labels(table);
  return may_be_classes(labels, table) && !has_fractions(labels) &&
         std::ranges::all_of(
             labels, [](const std::string& label) { return parse_number(label).has_value(); });
}

Targets targets_for(ModelKind kind, const RawTable& table, const Settings& settings) {
  if (has_capped_risk(kind) || (kind == ModelKind::kCustom && settings.positive.empty())) {
    Targets targets = numeric_targets(table);
    targets.scalable = kind == ModelKind::kLinear;
    return targets;
  }
  if (settings.positive.empty()) require_known_test_labels(table);
  if (kind == ModelKind::kSoftmax || kind == ModelKind::kMlp) {
    return classes_of(table, settings, kind == ModelKind::kMlp);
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

void set_model(Problem& problem, ModelKind kind, const Settings& settings, std::size_t classes) {
  problem.dimension = problem.matrix->width;
  if (has_capped_risk(kind)) {
    problem.model =
        GeneralizedLinear{kind == ModelKind::kLinear ? ScoreLoss::kSquared : ScoreLoss::kDoubleWell,
                          static_cast<float>(settings.loss_cap.value_or(kDefaultLossCap))};
  } else if (kind == ModelKind::kLogistic) {
    problem.model = GeneralizedLinear{ScoreLoss::kLogistic};
  } else if (kind == ModelKind::kCustom) {
    const int parameters = settings.custom->parameters(static_cast<int>(problem.dimension));
    require_room(parameters, problem.times());
    problem.model = Custom{*settings.custom};
    problem.dimension = parameters;
  } else {
    set_network(problem, kind, settings, classes);
  }
}

double largest_gradient(const Problem& problem, const Dataset& data) {
  const double row_norm = data.largest_row_norm();
  const double unclipped = std::visit(
      [&](const auto& model) { return model.gradient_bound(row_norm, problem.layers.size()); },
      problem.model);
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
      const float* features = &matrix.features[row * row_stride(matrix.width)];
      reparameterization.centre_scores.push_back(
          static_cast<float>(std::inner_product(centre.begin(), centre.end(), features, 0.0)));
    }
  }
  return std::make_shared<const ReparameterizationTable>(std::move(reparameterization));
}

}  // namespace shoal
