// The random numbers of one training step: its noise and its batch.
#pragma once

#include <array>
#include <cstdint>

#include "shoal/chain/team.hpp"
#include "shoal/random/stream.hpp"

namespace shoal {

// With at most two parameters the noise leaves two of its four words unused. A batch of one or two
// rows takes those, which halves the generator's work where it matters most.
template <class Team, class Law>
class StepDraws {
 public:
  using Lanes = typename Team::Lanes;
  using Word = typename Lanes::Word;

  SHOAL_INLINE StepDraws(const Stream<Lanes>& stream, std::uint32_t first_step, std::uint32_t batch)
      : stream_(&stream), drawn_until_(first_step), batch_rows_(batch) {}

  // For the first step, and then for each in turn.
  SHOAL_INLINE void move_to(std::uint32_t step) {
    step_ = step;
    if constexpr (Team::kHoldsOnePair) {
      if (kStepsAhead > 1 && step != drawn_until_) return;
      drawn_until_ = step + kStepsAhead;
      SHOAL_UNROLL
      for (std::uint32_t i = 0; i < kStepsAhead; ++i) {
        const auto words = stream_->words(Purpose::kNoise, step + i, 0);
        ahead_[(step + i) % kStepsAhead] = {noise_pair(Law{}, words[0], words[1]),
                                            {words[2], words[3]}};
      }
    }
  }

  // As shoal::sum_over_noise, with this step's noise.
  template <class Term>
  SHOAL_INLINE typename Team::Real sum_over_noise(const Team& team, const Term& term) const {
    if constexpr (Team::kHoldsOnePair) {
      return term(0, pair().noise[0]) + term(1, pair().noise[1]);
    } else {
      return shoal::sum_over_noise(team, Law{}, stream_->draws(Purpose::kNoise, step_), term);
    }
  }

  // Batch 0 is the one that the step uses. Further ones are independent of it.
  [[nodiscard]] SHOAL_INLINE auto batch(std::uint32_t number) const {
    const auto own = stream_->draws(Purpose::kBatch, step_, number * ((batch_rows_ + 3) / 4));
    if constexpr (Team::kHoldsOnePair) {
      return [this, number, own](std::uint32_t draw) {
        return batch_rows_ <= 2 && number == 0
                   ? Quad<Word>{pair().spare[0], pair().spare[1], Word(0U), Word(0U)}
                   : own(draw);
      };
    } else {
      return own;
    }
  }

  // What a Metropolis step compares its log acceptance ratio with.
  [[nodiscard]] SHOAL_INLINE typename Lanes::Real log_threshold() const {
    return log_uniform(stream_->words(Purpose::kAcceptance, step_, 0)[0]);
  }

 private:
  // So short a step would leave a CPU core waiting for the generator. A GPU has other warps to run.
  static constexpr std::uint32_t kStepsAhead = Team::kHoldsOnePair && Lanes::kCount > 1 ? 4 : 1;

  struct Pair {
    std::array<typename Lanes::Real, 2> noise;
    std::array<Word, 2> spare;
  };

  [[nodiscard]] SHOAL_INLINE const Pair& pair() const { return ahead_[step_ % kStepsAhead]; }

  const Stream<Lanes>* stream_;
  std::uint32_t step_ = 0;
  std::uint32_t drawn_until_;
  std::uint32_t batch_rows_;
  std::array<Pair, kStepsAhead> ahead_{};
};

}  // namespace shoal
