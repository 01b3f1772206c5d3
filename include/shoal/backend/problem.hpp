// A simulation, complete and with its tables: what a back end is given.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "shoal/backend/aligned_vector.hpp"
#include "shoal/backend/catalogue.hpp"
#include "shoal/backend/densities.hpp"
#include "shoal/chain/setup.hpp"

namespace shoal {

// The storage behind a Table.
struct Matrix {
  AlignedVector<float> features;
  std::vector<float> targets;
  std::uint32_t width = 0;
  // For sparse rows, in place of the features.
  std::vector<std::uint32_t> starts;
  std::vector<SparseValue> values;
  double usual_values = 0;  // of a prior row, since sizes that follow from it may shape the prior

  [[nodiscard]] bool is_sparse() const { return !starts.empty(); }

  // Calls visit(index, value) for a row's features, of which it may pass over zeros.
  template <class Visit>
  void for_each_value(std::size_t row, const Visit& visit) const {
    if (is_sparse()) {
      for (std::size_t k = starts[row]; k < starts[row + 1]; ++k)
        visit(values[k].index, values[k].value);
    } else {
      for (std::uint32_t i = 0; i < width; ++i) visit(i, features[row * row_stride(width) + i]);
    }
  }

  [[nodiscard]] double squared_length(std::size_t row) const {
    double sum = 0;
    for_each_value(row, [&](std::uint32_t /*index*/, double value) { sum += value * value; });
    return sum;
  }

  template <class Weights>
  [[nodiscard]] double product(std::size_t row, const Weights& weights) const {
    double sum = 0;
    for_each_value(row, [&](std::uint32_t i, float value) { sum += weights[i] * value; });
    return sum;
  }
};

// Offsets into a Matrix are signed 32-bit words, because SIMD gathers take those.
inline constexpr std::uint64_t kMaxMatrixValues = (std::uint64_t{1} << 31U) - 1;

// The storage behind a Clock. The cells of a long run are large, so copies share them.
struct ClockTable {
  std::vector<ClockInterval> intervals;
  std::shared_ptr<const std::vector<std::uint32_t>> cells =
      std::make_shared<std::vector<std::uint32_t>>();
  double mean_steps = 0;  // at the last time
};

// The storage behind a Schedule.
template <class Value>
struct ScheduleTable {
  std::vector<Value> entries{Value{}};
  std::uint32_t shift = 0;

  [[nodiscard]] Schedule<Value> view(const Value* placed) const {
    return {placed, static_cast<std::uint32_t>(entries.size() - 1), shift};
  }
};
using LedgerSchedule = ScheduleTable<LedgerWeights>;

// The storage behind a Reparameterization: empty, or padded_dimension() values each.
struct ReparameterizationTable {
  AlignedVector<float> centre;
  AlignedVector<float> scale;
  std::vector<float> centre_scores;  // for models of one score

  // Turns consecutive chains' coordinates into their models' weights.
  void to_weights(std::span<float> chains, std::size_t dimension) const {
    for (std::size_t i = 0; !centre.empty() && i < chains.size(); ++i) {
      chains[i] = centre[i % dimension] + scale[i % dimension] * chains[i];
    }
  }
};

inline Layers view_of(const std::vector<Layer>& layers, const Layer* placed) {
  Layers view{placed, static_cast<std::uint32_t>(layers.size())};
  std::uint32_t widest_hidden = 0;
  for (const Layer& layer : layers) {
    view.columns += layer.stride();
    if (&layer != &layers.back()) widest_hidden = std::max(widest_hidden, layer.stride());
  }
  view.columns += widest_hidden;
  return view;
}

enum class EngineChoice : std::uint8_t { kAuto, kFused, kLockStep };

struct Problem {
  std::shared_ptr<const Matrix> matrix;
  Split split;
  std::vector<Stratum> strata;  // none crosses from one part of the split into the next
  ModelChoice model;
  std::vector<Layer> layers;  // of a network
  std::uint32_t dimension = 0;
  std::shared_ptr<const ReparameterizationTable> reparameterization =
      std::make_shared<ReparameterizationTable>();
  Step step;
  ClockTable clock;
  InitialDistribution initial;
  LedgerSchedule schedule;
  ScheduleTable<float> step_sizes;
  std::shared_ptr<const DensityTable> densities = std::make_shared<DensityTable>();
  std::uint64_t seed = 0;
  std::uint32_t batch = kAllRows;
  std::uint32_t score_rows = kAllRows;
  float clip = 0;
  float loss_bound = 0;
  // These two change only roundings.
  EngineChoice engine = EngineChoice::kAuto;
  bool tensor_cores = true;  // in gradients, where the ledger allows

  [[nodiscard]] std::uint32_t times() const {
    return static_cast<std::uint32_t>(clock.intervals.size());
  }
  [[nodiscard]] Family family() const { return model.descriptor->family; }

  [[nodiscard]] const ExternalModel* external() const {
    return model.custom == nullptr ? nullptr : model.custom->external;
  }

  // The times to make room for in the records' weights, where a paused chain keeps its state too.
  [[nodiscard]] std::uint32_t weight_slots() const {
    return times() + step.algorithm->state_vectors;
  }

  // The rows that one step reads.
  [[nodiscard]] double step_rows() const {
    const bool all = batch == kAllRows || step.algorithm->rows == RowsRead::kAll;
    return (all ? split.training_rows().count : batch) * static_cast<double>(step.batches);
  }

  // Roughly the rows that score one chain at one time.
  [[nodiscard]] double scored_rows() const {
    auto rows = static_cast<double>(strata.size());
    for (std::uint32_t part = 0; part < 3; ++part) {
      const std::uint32_t all = split.part(part).count;
      const std::uint32_t sampled = rows_to_score(score_rows, all);
      rows += sampled == kAllRows ? all : sampled;
    }
    return rows;
  }

  // Roughly the weights that one row meets.
  [[nodiscard]] double row_weights() const {
    if (!matrix->is_sparse()) return row_stride(dimension);
    const double outputs = layers.empty() ? 1 : layers.front().outputs;
    return dimension - (matrix->width - matrix->usual_values) * outputs;
  }

  // Roughly the multiply-adds of one step, for sizing blocks and launches. Drawing a normal costs
  // about as much as sixteen rows do.
  [[nodiscard]] double work_per_step() const {
    return step_rows() * row_weights() + 16.0 * row_stride(dimension);
  }
  [[nodiscard]] double work_per_chain() const {
    return (clock.mean_steps + times()) * work_per_step();
  }

  // Whether to run in lock step, where the back end's own rule says `by_rule`. Sparse rows and
  // external models always do, and the fused engine alone knows which rows the smallest chains draw
  // (batch_takes_spare_words).
  [[nodiscard]] bool takes_lock_step(bool by_rule) const {
    if (matrix->is_sparse() || external() != nullptr) return true;
    if (family() == Family::kScore && dimension <= 2 && batch != kAllRows && batch <= 2)
      return false;
    return engine == EngineChoice::kAuto ? by_rule : engine == EngineChoice::kLockStep;
  }

  // `place` says where the back end keeps each table: it maps a vector to a pointer.
  template <class Place>
  [[nodiscard]] Setup setup(const Place& place) const {
    const auto place_any = [&](const auto& table) {
      return table.empty() ? nullptr : place(table);
    };
    return {.table = {place_any(matrix->features), place(matrix->targets),
                      place_any(reparameterization->centre_scores), matrix->width,
                      matrix->is_sparse() ? 1 : row_stride(matrix->width),
                      place_any(matrix->starts), place_any(matrix->values)},
            .split = split,
            .strata = place_any(strata),
            .layers = view_of(layers, place_any(layers)),
            .reparameterization = {place_any(reparameterization->centre),
                                   place_any(reparameterization->scale)},
            .clock = {place(clock.intervals), place(*clock.cells), times()},
            .initial = initial,
            .schedule = schedule.view(place(schedule.entries)),
            .step_sizes = step_sizes.view(place(step_sizes.entries)),
            .key = PhiloxKey::from_seed(seed),
            .dimension = dimension,
            .batch = batch,
            .score_rows = score_rows,
            .clip = clip,
            .loss_bound = loss_bound,
            .endpoint_noise = static_cast<float>(step.endpoint_noise)};
  }

  // With every table where it is.
  [[nodiscard]] Setup host_setup() const {
    return setup([](const auto& table) { return table.data(); });
  }
};

}  // namespace shoal
