// The random words of one training step: its noise and its batch.
#pragma once

#include <cstdint>

#include "shoal/random/stream.hpp"

namespace shoal {

// With at most two parameters the noise leaves two of its four words unused. A batch of one or two
// rows takes those, which halves the generator's work where it matters most.
template <class Team>
class StepDraws {
 public:
  using Lanes = typename Team::Lanes;
  using Word = typename Lanes::Word;

  SHOAL_INLINE StepDraws(const Stream<Lanes>& stream, std::uint32_t step, std::uint32_t batch)
      : stream_(&stream), step_(step), batch_takes_spare_(Team::kHoldsOnePair && batch <= 2) {
    if constexpr (Team::kHoldsOnePair) pair_ = stream.words(Purpose::kNoise, step, 0);
  }

  [[nodiscard]] SHOAL_INLINE auto noise() const {
    return [this](std::uint32_t draw) {
      return Team::kHoldsOnePair ? pair_ : stream_->words(Purpose::kNoise, step_, draw);
    };
  }

  [[nodiscard]] SHOAL_INLINE auto batch() const {
    return [this](std::uint32_t draw) {
      return batch_takes_spare_ ? Quad<Word>{pair_[2], pair_[3], Word(0U), Word(0U)}
                                : stream_->words(Purpose::kBatch, step_, draw);
    };
  }

 private:
  const Stream<Lanes>* stream_;
  std::uint32_t step_;
  bool batch_takes_spare_;
  Quad<Word> pair_{};
};

}  // namespace shoal
