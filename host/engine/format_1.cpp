// This spells out bytes that users have on disk, so it follows no later change to the structs.
#include "engine/problem_bytes.hpp"

#include <cmath>

#include "base/digest.hpp"

namespace shoal {
namespace {

bool add_format_1_model(Digest& digest, const ModelChoice& model) {
  const std::string_view name = model.descriptor->name;
  if (model.descriptor->is_custom()) {
    digest.add(std::uint8_t{2});
  } else if (name == "softmax" || name == "mlp") {
    digest.add(std::uint8_t{1}, model.activation == Activation::kTanh, model.bias);
  } else if (name == "linear" || name == "logistic" || name == "double-well") {
    const std::uint8_t loss = name == "linear" ? 0 : (name == "logistic" ? 1 : 2);
    digest.add(std::uint8_t{0}, loss, model.cap);
  } else {
    return false;
  }
  return true;
}

bool add_format_1_step(Digest& digest, const Step& step) {
  const auto add_floats = [&](auto... values) { digest.add(static_cast<float>(values)...); };
  const std::string_view name = step.algorithm->name;
  if (step.optimizer != Optimizer::kPlain || step.endpoint_noise > 0) return false;
  if (name == "sgd") {
    digest.add(std::uint8_t{3});
    add_floats(step.gamma, step.eta, step.hessian_bound, step.slope_bound);
  } else if (name == "mala" || name == "rwm") {
    digest.add(std::uint8_t{4}, name == "mala");
    add_floats(step.beta, Ramp::of(step).per_step, step.box > 0 ? 0 : std::pow(step.prior_std, -2),
               step.box);
  } else if (name == "sgld") {
    const bool laplace = step.noise() == NoiseKind::kLaplace;
    digest.add(static_cast<std::uint8_t>(laplace ? 2 : (step.batches > 1 ? 1 : 0)));
    add_floats(step.gamma, step.sigma, step.eta / step.sigma);
    if (laplace) return true;
    const LedgerWeights weights = Sgld::make(step).theorem_weights;
    add_floats(step.box, weights.gain, weights.decay);
    if (step.batches > 1) digest.add(step.batches, step.estimates_from_four);
  } else {
    return false;
  }
  return true;
}

}  // namespace

std::string format_1_digest(const Problem& problem) {
  Digest digest;
  const auto add_list = [&](const auto& list, auto... members) {
    digest.add(std::uint64_t{list.size()});
    for (const auto& item : list) digest.add(item.*members...);
  };
  digest.add(problem.split.prior, problem.split.certified, problem.split.test);
  if (!add_format_1_model(digest, problem.model)) return "";
  add_list(problem.layers, &Layer::inputs, &Layer::outputs, &Layer::first_weight,
           &Layer::first_column);
  const ReparameterizationTable& shift = *problem.reparameterization;
  digest.add(problem.dimension, shift.centre, shift.scale, shift.centre_scores);
  if (problem.initial.group_bits != 0) return "";
  if (!problem.strata.empty() || !add_format_1_step(digest, problem.step)) return "";
  add_list(problem.clock.intervals, &ClockInterval::fewest_steps, &ClockInterval::first_cell,
           &ClockInterval::cell_mask);
  const InitialDistribution& start = problem.initial;
  digest.add(*problem.clock.cells, problem.clock.mean_steps, start.width, start.in_box, start.kl,
             start.slope, start.statistic);
  add_list(problem.schedule.entries, &LedgerWeights::gain, &LedgerWeights::decay);
  digest.add(problem.schedule.shift, problem.step_sizes.entries, problem.step_sizes.shift);
  const DensityTable& table = *problem.densities;
  add_list(table.axes, &Axis::index, &Axis::is_direction);
  add_list(table.pairs, &AxisPair::first, &AxisPair::second);
  digest.add(table.directions);
  add_list(table.ranges, &BinRange::low, &BinRange::bins_per_unit);
  digest.add(table.shifts, table.dimension, table.times, table.moments, problem.seed, problem.batch,
             problem.score_rows, problem.clip, problem.loss_bound, digest_of_matrix(problem.matrix),
             problem.model.descriptor->is_custom() ? digest_of_custom_model(problem) : "");
  return digest.text();
}

}  // namespace shoal
