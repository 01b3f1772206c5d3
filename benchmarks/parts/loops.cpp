// Compiled once for each instruction set, with SHOAL_TARGET as its name.
#include "parts/loops.hpp"

#include <array>
#include <cstdint>

#include "cpu/prefetched_noise.hpp"
#include "shoal/random/stream.hpp"

#ifndef SHOAL_PORTABLE
#include "cpu/simd_lanes.hpp"
#endif

namespace shoal::cpu::SHOAL_TARGET {
namespace {

#ifdef SHOAL_PORTABLE
using Lanes = OneLane;
#else
using Lanes = SimdLanes;
#endif

// The compiler must assume that this reads and changes the value.
template <class Value>
SHOAL_INLINE void hide(Value& value) {
  asm volatile("" : "+m"(value));
}

template <class Value>
SHOAL_INLINE Value hidden(Value value) {
  hide(value);
  return value;
}

// A round is the noise of one step, for a pack of chains of 256 parameters.
[[gnu::flatten]] std::uint64_t normals(std::uint32_t rounds) {
  const std::uint32_t quads = hidden(64U);
  const PhiloxKey key = hidden(PhiloxKey::from_seed(0));
  std::array<std::uint64_t, Lanes::kCount> chains{};
  for (std::uint32_t lane = 0; lane < Lanes::kCount; ++lane) chains[lane] = lane;
  const Stream<Lanes> stream(key, hidden(chains));
  const auto add_up = [](std::uint32_t /*quad*/, const auto& noise) {
    return (noise[0] + noise[1]) + (noise[2] + noise[3]);
  };
  for (std::uint32_t step = 0; step < rounds; ++step) {
    hidden(sum_prefetched_noise<Lanes, NormalNoise>(quads, stream.draws(Purpose::kNoise, step),
                                                    add_up));
  }
  return std::uint64_t{rounds} * 4 * quads * Lanes::kCount;
}

}  // namespace

extern const Loops kLoops;
constinit const Loops kLoops{SHOAL_TARGET_NAME, normals};

}  // namespace shoal::cpu::SHOAL_TARGET
