#include "search/cost.hpp"

namespace shoal::search {
namespace {

// Fitted to the CPU back end on tables that fit the cache.
constexpr double kSharedProduct = 0.08e-9;    // for each weight, where many chains or rows share it
constexpr double kGatheredProduct = 0.17e-9;  // where each chain of a pack has its own rows
constexpr double kCalledProduct = 1.5e-9;     // in a user's model
constexpr double kSparseValue = 3e-9;         // to find its weights
constexpr double kPackLoss = 1.6e-9;          // for each row
constexpr double kScalarLoss = 20e-9;
constexpr double kNoise = 1.3e-9;  // for each weight
constexpr double kUncachedWeight = 4.5e-9;
constexpr double kMostCachedWeights = 1 << 18;
constexpr double kSparseColumn = 4e-6;  // to learn its input, and to write it down
constexpr double kRecord = 60e-9;
constexpr double kForwardShare = 0.6;

bool reads_all_rows(const Problem& problem) {
  return problem.step_rows() == problem.split.training_rows().count;
}

}  // namespace

std::uint64_t pack_chains(const Problem& problem) {
  return problem.family() == Family::kScore && !problem.matrix->is_sparse() ? 16 : 1;
}

double row_cost(const Problem& problem) {
  const double losses = problem.loss_bound > 0 ? 2.3 : 1;
  if (problem.matrix->is_sparse()) {
    return kSparseValue * problem.matrix->usual_values + kGatheredProduct * problem.row_weights() +
           kScalarLoss * losses;
  }
  if (problem.family() == Family::kScore) {
    return (reads_all_rows(problem) ? kSharedProduct : kGatheredProduct) *
               row_stride(problem.dimension) +
           kPackLoss * losses;
  }
  double products = problem.layers.empty() ? kCalledProduct * problem.dimension : 0;
  for (const Layer& layer : problem.layers)
    products += kSharedProduct * layer.inputs * layer.stride();
  return products + kScalarLoss * losses;
}

double step_cost(const Problem& problem) {
  const double each = problem.dimension > kMostCachedWeights ? kUncachedWeight : kNoise;
  return problem.step_rows() * row_cost(problem) + each * row_stride(problem.dimension);
}

double lone_step_cost(const Problem& problem) {
  return step_cost(problem) * static_cast<double>(pack_chains(problem)) +
         (problem.external() == nullptr ? 0 : kCostOfCall);
}

double preparing_cost(const Matrix& matrix) {
  return kCostOfPreparing * static_cast<double>(matrix.features.size() + matrix.values.size()) +
         (matrix.is_sparse() ? kSparseColumn * matrix.width : 0);
}

double simulation_cost(const Problem& problem, std::uint64_t chains) {
  const double fresh = problem.batch == kAllRows ? problem.step_rows() : problem.batch;
  const double measuring = (fresh + kForwardShare * problem.scored_rows()) * row_cost(problem) +
                           kRecord + kNoise * problem.dimension;
  const std::uint64_t pack = pack_chains(problem);
  const std::uint64_t paid = (chains + pack - 1) / pack * pack;
  return static_cast<double>(paid) *
         (problem.clock.mean_steps * step_cost(problem) + problem.times() * measuring);
}

}  // namespace shoal::search
