// The random numbers of one training step: its noise and its batch.
#pragma once

#include <array>
#include <cstdint>

#include "shoal/chain/team.hpp"
#include "shoal/random/stream.hpp"

namespace shoal {

// With at most two parameters the noise leaves two of its four words unused. A batch of one or two
// rows takes those, which halves the generator's work where it matters most.
template <class Team>
SHOAL_INLINE bool batch_takes_spare_words(std::uint32_t batch_rows) {
  return Team::kHoldsOnePair && batch_rows <= 2;
}

// Batch 0 is the one that the step uses. Further ones are independent of it.
template <class Lanes>
SHOAL_INLINE auto batch_draws(const Stream<Lanes>& stream, std::uint32_t step,
                              std::uint32_t batch_rows, std::uint32_t number) {
  return stream.draws(Purpose::kBatch, step, number * ((batch_rows + 3) / 4));
}

// What a Metropolis step compares its log acceptance ratio with.
template <class Lanes>
SHOAL_INLINE typename Lanes::Real acceptance_threshold(const Stream<Lanes>& stream,
                                                       std::uint32_t step) {
  return log_uniform(stream.words(Purpose::kAcceptance, step, 0)[0]);
}

template <class Team, class Law>
class StepDraws {
 public:
  using Lanes = typename Team::Lanes;
  using Word = typename Lanes::Word;

  SHOAL_INLINE StepDraws(const Stream<Lanes>& stream, std::uint32_t step, std::uint32_t batch)
      : stream_(&stream), step_(step), batch_rows_(batch) {
    if constexpr (Team::kHoldsOnePair) {
      const auto words = stream.words(Purpose::kNoise, step, 0);
      noise_ = noise_pair(Law{}, words[0], words[1]);
      spare_ = {words[2], words[3]};
    }
  }

  // As shoal::sum_over_noise, with this step's noise.
  template <class Term>
  SHOAL_INLINE typename Team::Real sum_over_noise(const Team& team, const Term& term) const {
    if constexpr (Team::kHoldsOnePair) {
      return term(0, noise_[0]) + term(1, noise_[1]);
    } else {
      return shoal::sum_over_noise(team, Law{}, stream_->draws(Purpose::kNoise, step_), term);
    }
  }

  [[nodiscard]] SHOAL_INLINE auto batch(std::uint32_t number) const {
    const auto own = batch_draws(*stream_, step_, batch_rows_, number);
    if constexpr (Team::kHoldsOnePair) {
      return [this, number, own](std::uint32_t draw) {
        return batch_takes_spare_words<Team>(batch_rows_) && number == 0
                   ? Quad<Word>{spare_[0], spare_[1], Word(0U), Word(0U)}
                   : own(draw);
      };
    } else {
      return own;
    }
  }

  [[nodiscard]] SHOAL_INLINE typename Lanes::Real log_threshold() const {
    return acceptance_threshold(*stream_, step_);
  }

 private:
  const Stream<Lanes>* stream_;
  std::uint32_t step_;
  std::uint32_t batch_rows_;
  std::array<typename Lanes::Real, 2> noise_{};
  std::array<Word, 2> spare_{};
};

}  // namespace shoal
