#include "cpu/density_buffer.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

namespace shoal::cpu {
namespace {

// So many fit the cache, and their products keep their digits in a float32 sum.
std::uint32_t slots_for(const DensityGrid& grid) {
  constexpr std::size_t kWidestPack = 16;
  constexpr std::size_t kMostPacks = 15;  // odd, so that the rows do not share cache sets
  constexpr std::size_t kFloats = 1 << 17;
  if (grid.moments != Moments::kProducts) return 0;
  const std::size_t packs = kFloats / kWidestPack / grid.times / grid.dimension;
  return static_cast<std::uint32_t>(std::clamp<std::size_t>(packs, 1, kMostPacks) * kWidestPack);
}

}  // namespace

DensityBuffer::DensityBuffer(const Target& target, const DensityTable& table)
    : target_(&target),
      grid_(table.host_view()),
      slots_(slots_for(grid_)),
      states_(std::size_t{grid_.times} * grid_.dimension * slots_),
      places_(std::size_t{grid_.axis_count} * slots_) {}

void DensityBuffer::begin() {
  waiting_ = 0;
  tally_ = DensityTally::zeros(grid_);
}

void DensityBuffer::add(const Records& records, std::uint32_t chains) {
  if (slots_ == 0) {
    for (std::size_t time = 0; time < grid_.times; ++time) {
      for (std::uint32_t chain = 0; chain < chains; ++chain) {
        tally_.add_chain(grid_, time, records.from_chain(chain).weight(time, 0),
                         records.weight_stride);
      }
    }
    return;
  }
  float* state = &states_[waiting_];
  for (std::size_t time = 0; time < grid_.times; ++time) {
    for (std::size_t i = 0; i < grid_.dimension; ++i, state += slots_) {
      std::memcpy(state, records.weight(time, i), chains * sizeof(float));
    }
  }
  waiting_ += chains;
  if (waiting_ == slots_) flush();
}

DensityTally DensityBuffer::finish() {
  if (waiting_ > 0) flush();
  return std::move(tally_);
}

void DensityBuffer::flush() {
  target_->tally_densities({grid_, states_.data(), slots_, std::exchange(waiting_, 0),
                            places_.data(), tally_.counts.data(), tally_.sums.data()});
}

}  // namespace shoal::cpu
