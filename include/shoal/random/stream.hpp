// Random numbers are addressed, never stored, so any chain can be replayed alone.
//
// In cuRAND's terms: seed = key, subsequence = chain, offset = 4 (2^56 purpose + 2^32 draw + step).
#pragma once

#include <array>
#include <cstdint>

#include "shoal/lane.hpp"

namespace shoal {

// The one registry of what random numbers are for. Append only: a number is part of an address.
enum class Purpose : std::uint8_t {
  kStart,
  kNoise,
  kBatch,
  kClock,
  kFreshBatch,
  kScorePrior,
  kScoreCertified,
  kScoreTest,
  kShuffle,
  kSyntheticData,
  kWarmStart,
  kPrediction,
  kGradientCheck,
  kAcceptance,
  kLabelNoise,
  kEstimate,
  kSearch,
  kStartState,
  kEndpoint,
};

// One (purpose, step) has 2^24 draws of four words each.
inline constexpr std::uint32_t kMaxWordsPerStep = 1U << 26U;

// Pilots and self-checks number their chains from here, apart from every certified chain.
inline constexpr std::uint64_t kFirstPilotChain = std::uint64_t{1} << 63U;

// Chains that serve one estimate, independently of the certified ones.
inline constexpr std::uint64_t kFirstSideChain = kFirstPilotChain + kFirstPilotChain / 4;

inline constexpr std::uint64_t kWarmStartChain = kFirstPilotChain + kFirstPilotChain / 2;

// The random numbers of one chain in each lane.
template <class Lanes>
class Stream {
 public:
  using Word = typename Lanes::Word;

  SHOAL_INLINE Stream(const PhiloxKey& key, const std::array<std::uint64_t, Lanes::kCount>& chains)
      : key_(&key) {
    std::array<std::uint32_t, Lanes::kCount> low{};
    std::array<std::uint32_t, Lanes::kCount> high{};
    for (std::uint32_t lane = 0; lane < Lanes::kCount; ++lane) {
      low[lane] = static_cast<std::uint32_t>(chains[lane]);
      high[lane] = static_cast<std::uint32_t>(chains[lane] >> 32U);
    }
    chain_low_ = Lanes::load(low.data());
    chain_high_ = Lanes::load(high.data());
  }

  [[nodiscard]] SHOAL_INLINE Quad<Word> words(Purpose purpose, std::uint32_t step,
                                              std::uint32_t draw) const {
    return Lanes::philox({Word(step), Word(address(purpose, draw)), chain_low_, chain_high_},
                         *key_);
  }

  // The words of one purpose and step, as a function of the draw.
  struct Draws {
    const Stream* stream;
    Purpose purpose;
    std::uint32_t step;
    std::uint32_t skipped;

    SHOAL_INLINE Quad<Word> operator()(std::uint32_t draw) const {
      return stream->words(purpose, step, skipped + draw);
    }

    // For one chain: a draw in each lane of a SIMD pack.
    template <class Packs>
    [[nodiscard]] SHOAL_INLINE auto across(typename Packs::Word draws) const {
      using Pack = typename Packs::Word;
      return Packs::philox({Pack(step), draws + address(purpose, skipped), Pack(stream->chain_low_),
                            Pack(stream->chain_high_)},
                           *stream->key_);
    }
  };

  [[nodiscard]] SHOAL_INLINE Draws draws(Purpose purpose, std::uint32_t step,
                                         std::uint32_t skipped = 0) const {
    return {this, purpose, step, skipped};
  }

  // That of the chain whose number has these bits cleared.
  [[nodiscard]] SHOAL_INLINE Stream first_of_group(std::uint32_t bits) const {
    Stream first = *this;
    first.chain_low_ = chain_low_ & Word(~bits);
    return first;
  }

 private:
  SHOAL_INLINE static std::uint32_t address(Purpose purpose, std::uint32_t draw) {
    return static_cast<std::uint32_t>(purpose) << 24U | draw;
  }

  const PhiloxKey* key_;
  Word chain_low_{};
  Word chain_high_{};
};

}  // namespace shoal
