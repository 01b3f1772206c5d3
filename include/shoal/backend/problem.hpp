// A simulation, complete and with its tables: what a back end is given.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "shoal/backend/aligned_vector.hpp"
#include "shoal/catalogue.hpp"
#include "shoal/chain/setup.hpp"

namespace shoal {

// The storage behind a Table.
struct Matrix {
  AlignedVector<float> features;
  std::vector<float> targets;
  std::uint32_t width = 0;
};

// Offsets into a Matrix are signed 32-bit words, because SIMD gathers take those.
inline constexpr std::uint64_t kMaxMatrixValues = (std::uint64_t{1} << 31U) - 1;

// The storage behind a Clock.
struct ClockTable {
  std::vector<ClockInterval> intervals;
  std::vector<std::uint32_t> cells;
  double mean_steps = 0;  // at the last time
};

// The storage behind a Schedule.
struct ScheduleTable {
  std::vector<LedgerWeights> entries{LedgerWeights{}};
  std::uint32_t shift = 0;
};

struct Problem {
  std::shared_ptr<const Matrix> matrix;
  Split split;
  AnyModel model;
  AnyAlgorithm algorithm;
  ClockTable clock;
  ScheduleTable schedule;
  std::uint64_t seed = 0;
  std::uint32_t batch = kAllRows;
  std::uint32_t score_rows = kAllRows;
  float clip = 0;

  [[nodiscard]] std::uint32_t dimension() const { return matrix->width; }
  [[nodiscard]] std::uint32_t times() const {
    return static_cast<std::uint32_t>(clock.intervals.size());
  }
  [[nodiscard]] std::uint32_t batch_rows() const {
    return batch == kAllRows ? split.training_rows().count : batch;
  }

  // Roughly the multiply-adds of one step, for sizing blocks and launches. Drawing a normal costs
  // about as much as sixteen rows do.
  [[nodiscard]] double work_per_step() const {
    return (batch_rows() + 16.0) * row_stride(dimension());
  }

  // `place` says where the back end keeps each table: it maps a vector to a pointer.
  template <class Place>
  [[nodiscard]] Setup setup(const Place& place) const {
    return {.table = {place(matrix->features), place(matrix->targets), dimension(),
                      row_stride(dimension())},
            .split = split,
            .clock = {place(clock.intervals), place(clock.cells), times()},
            .schedule = {place(schedule.entries),
                         static_cast<std::uint32_t>(schedule.entries.size() - 1), schedule.shift},
            .key = PhiloxKey::from_seed(seed),
            .batch = batch,
            .score_rows = score_rows,
            .clip = clip};
  }
};

}  // namespace shoal
