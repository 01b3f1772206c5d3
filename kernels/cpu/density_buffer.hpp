// Takes finished chains into a worker's densities.
#pragma once

#include <cstdint>

#include "cpu/target.hpp"

namespace shoal::cpu {

class DensityBuffer {
 public:
  DensityBuffer(const Target& target, const DensityTable& table);

  void begin();
  // The first `chains` of the records: one, or a pack, of which only a block's last may be partly
  // empty.
  void add(const Records& records, std::uint32_t chains);
  DensityTally finish();

  // Its part of a snapshot.
  template <class Archive>
  friend void serialize(Archive& archive, DensityBuffer& buffer) {
    archive(buffer.waiting_, buffer.states_, buffer.tally_);
  }

 private:
  void flush();

  const Target* target_;
  DensityGrid grid_;
  std::uint32_t slots_;  // none unless products are summed
  std::uint32_t waiting_ = 0;
  AlignedVector<float> states_;
  AlignedVector<float> places_;
  DensityTally tally_;
};

}  // namespace shoal::cpu
