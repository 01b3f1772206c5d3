// Histograms and products of staged chains. Compiled once for each instruction set, as target.cpp
// is.
#include "cpu/run_chains.hpp"

namespace shoal::cpu::SHOAL_TARGET {
namespace {

using Real = Packs::Real;
constexpr std::size_t kLanes = Packs::kCount;

// One time's states, with a row for each coordinate.
struct Rows {
  float* first;
  std::size_t stride;
  std::size_t length;  // the chains, rounded up to whole packs

  [[nodiscard]] SHOAL_INLINE float* row(std::size_t i) const { return first + i * stride; }
};

SHOAL_INLINE void count(const DensityJob& job, std::size_t time, const Rows& rows) {
  const DensityGrid grid = job.grid;
  for (std::uint32_t axis = 0; axis < grid.axis_count; ++axis) {
    const BinRange range = grid.range(time, axis);
    for (std::size_t slot = 0; slot < rows.length; slot += kLanes) {
      const auto read = [&](std::uint32_t i) { return Packs::load(rows.row(i) + slot); };
      store(job.places + axis * rows.stride + slot, range.place(grid.along(axis, read)));
    }
  }
  const float* places = job.places;
  std::uint64_t* counts = job.counts + time * grid.cells();
  for (std::size_t slot = 0, end = job.chains; slot < end; ++slot) {
    grid.count_chain([&](std::uint32_t axis) { return places[axis * rows.stride + slot]; },
                     [&](std::size_t cell) { ++counts[cell]; });
  }
}

// Leaves the row shifted, with zeros in its empty slots, and returns its sum.
SHOAL_INLINE float shift_row(float* row, std::size_t chains, std::size_t length, float shift) {
  for (std::size_t slot = chains; slot < length; ++slot) row[slot] = shift;
  Real sum{};
  for (std::size_t slot = 0; slot < length; slot += kLanes) {
    const Real shifted = Packs::load(row + slot) - shift;
    store(row + slot, shifted);
    sum = sum + shifted;
  }
  return Packs::sum_lanes(sum);
}

// Of row i with the Count rows from j on.
template <std::size_t Count>
SHOAL_INLINE void add_products(const Rows& rows, std::size_t i, std::size_t j, double* sums) {
  std::array<Real, Count> products{};
  for (std::size_t slot = 0; slot < rows.length; slot += kLanes) {
    const Real left = Packs::load(rows.row(i) + slot);
    SHOAL_UNROLL
    for (std::size_t k = 0; k < Count; ++k) {
      products[k] = products[k] + left * Packs::load(rows.row(j + k) + slot);
    }
  }
  SHOAL_UNROLL
  for (std::size_t k = 0; k < Count; ++k) sums[j + k] += Packs::sum_lanes(products[k]);
}

}  // namespace

[[gnu::flatten]] void tally_densities(const DensityJob& job) {
  constexpr std::size_t kAtOnce = 4;
  const std::size_t dimension = job.grid.dimension;
  for (std::size_t time = 0; time < job.grid.times; ++time) {
    const Rows rows{job.states + time * dimension * job.slots, job.slots,
                    (job.chains + kLanes - 1) / kLanes * kLanes};
    count(job, time, rows);
    double* sums = job.sums + time * job.grid.sums();
    double* products = sums + dimension;
    for (std::size_t i = 0; i < dimension; products += ++i) {
      sums[i] +=
          shift_row(rows.row(i), job.chains, rows.length, job.grid.shifts[time * dimension + i]);
      std::size_t j = 0;
      for (; j + kAtOnce <= i + 1; j += kAtOnce) add_products<kAtOnce>(rows, i, j, products);
      for (; j <= i; ++j) add_products<1>(rows, i, j, products);
    }
  }
}

}  // namespace shoal::cpu::SHOAL_TARGET
