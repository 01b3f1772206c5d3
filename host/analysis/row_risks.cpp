#include "analysis/row_risks.hpp"

#include <algorithm>
#include <cmath>

#include "cpu/cpu_backend.hpp"
#include "plan/external.hpp"
#include "shoal/errors.hpp"

namespace shoal {

Problem on_rows(const Problem& whole, std::span<const std::uint32_t> rows) {
  return {.matrix = std::make_shared<const Matrix>(rows_of_matrix(*whole.matrix, rows)),
          .split = {.test = static_cast<std::uint32_t>(rows.size())},
          .model = whole.model,
          .layers = whole.layers,
          .dimension = whole.dimension};
}

std::vector<float> model_outputs(Problem problem, const float* weights, unsigned threads) {
  if (problem.external() != nullptr)
    return ask_of_rows(problem, problem.split.test, weights).outputs;
  // A model of one score runs as a network with one output.
  if (problem.layers.empty()) problem.layers = {{.inputs = problem.dimension, .outputs = 1}};
  problem.model.descriptor = Network::kDescriptors.data();
  return cpu::network_outputs(problem, weights, threads);
}

std::vector<double> class_probabilities(std::span<const float> outputs) {
  std::vector<double> shares(outputs.begin(), outputs.end());
  if (outputs.size() == 1) shares.insert(shares.begin(), 0);
  const double largest = std::ranges::max(shares);
  double sum = 0;
  for (double& share : shares) sum += share = std::exp(share - largest);
  for (double& share : shares) share /= sum;
  return shares;
}

std::vector<double> row_risks(const Problem& problem, const float* weights,
                              const DeviceSettings& device) {
  if (problem.external() != nullptr) {
    const auto risks = ask_of_rows(problem, problem.split.test, weights).risks;
    return {risks.begin(), risks.end()};
  }
  const Table table = problem.host_setup().table;
  const Weights view{weights, static_cast<int>(problem.dimension)};
  const bool layered = problem.family() == Family::kLayered;
  const auto threads = static_cast<unsigned>(device.threads.value_or(cpu::available_threads()));
  const auto outputs =
      layered ? cpu::network_outputs(problem, weights, threads) : std::vector<float>{};
  const Models::Any model = Models::make(problem.model);
  std::vector<double> risks(problem.split.test);
  for (std::size_t row = 0; row < risks.size(); ++row) {
    const auto features = [&] { return Custom::features(table, row); };
    const float target = table.targets[row];
    if (const auto* own = std::get_if<Custom>(&model)) {
      risks[row] = Custom::bounded_risk(own->functions.risk(view, features(), target));
    } else if (const auto* linear = std::get_if<GeneralizedLinear>(&model)) {
      const float score = problem.matrix->is_sparse() ? table.sparse_product(row, weights, 1)
                                                      : dot(view, features());
      risks[row] = linear->risk(score, target);
    } else {
      const std::uint32_t each = problem.layers.back().outputs;
      risks[row] = std::get<Network>(model).kind.risk(&outputs[row * each], each, target);
    }
  }
  return risks;
}

std::vector<std::size_t> draw_models(std::size_t rows, std::size_t models, std::uint64_t seed) {
  const PhiloxKey key = PhiloxKey::from_seed(seed);
  std::vector<std::size_t> drawn(rows);
  for (std::size_t row = 0; row < rows; ++row) {
    const auto words = Stream<OneLane>(key, {row}).words(Purpose::kPrediction, 0, 0);
    drawn[row] = (std::uint64_t{words[0]} << 32U | words[1]) % models;
  }
  return drawn;
}

// A row is scored by the subset of a drawn model, so a subset's chance is its share of the models.
std::vector<double> mean_row_risks(const Problem& problem, std::span<const float> models,
                                   const DeviceSettings& device, const Progress& progress) {
  constexpr std::size_t kMultiplyAdds = 30'000'000;
  constexpr std::size_t kCostOfARow = 16;
  constexpr std::size_t kRowsAtOnce = 4096;
  const std::size_t rows = problem.matrix->targets.size();
  const std::size_t count = models.size() / problem.dimension;
  const std::size_t each =
      std::clamp<std::size_t>(kMultiplyAdds / rows / (problem.dimension + kCostOfARow), 1, count);
  std::vector<std::vector<std::uint32_t>> subsets((count + each - 1) / each);
  const auto drawn = draw_models(rows, count, problem.seed);
  for (std::uint32_t row = 0; row < rows; ++row) subsets[drawn[row] / each].push_back(row);

  std::vector<double> means(rows);
  for (std::size_t subset = 0; subset < subsets.size(); ++subset) {
    const std::size_t size = std::min(each, count - subset * each);
    for (std::span<const std::uint32_t> left = subsets[subset]; !left.empty();) {
      if (progress && !progress(0)) throw Interrupted();
      const auto some = left.first(std::min(left.size(), kRowsAtOnce));
      left = left.subspan(some.size());
      const Problem part = on_rows(problem, some);
      for (std::size_t model = subset * each; model < subset * each + size; ++model) {
        const auto risks = row_risks(part, &models[model * problem.dimension], device);
        for (std::size_t i = 0; i < some.size(); ++i) means[some[i]] += risks[i];
      }
      for (const std::uint32_t row : some) means[row] /= static_cast<double>(size);
    }
  }
  return means;
}

}  // namespace shoal
