// The CPU's integers against cuRAND's public interface, whose headers also build for the host.
#include <gtest/gtest.h>

#include <cmath>
#include <random>
#include <vector>

#include "cpu/cpu_backend.hpp"
#include "shoal/random/stream.hpp"

#define QUALIFIERS static inline
#include <cuda_runtime.h>
#include <curand_kernel.h>

namespace shoal {
namespace {

Quad<std::uint32_t> curand_words(std::uint64_t seed, std::uint64_t subsequence,
                                 std::uint64_t offset) {
  curandStatePhilox4_32_10_t state;
  curand_init(seed, subsequence, offset, &state);
  return {curand(&state), curand(&state), curand(&state), curand(&state)};
}

TEST(Curand, AStreamIsASubsequenceAndAnAddressIsAnOffset) {
  std::mt19937_64 generator(1);
  for (int i = 0; i < 10'000; ++i) {
    const std::uint64_t seed = generator();
    const std::uint64_t chain = generator();
    const std::uint64_t purpose = generator() % 10;
    const std::uint64_t step = generator() >> 32U;
    const std::uint64_t draw = generator() >> 40U;
    const PhiloxKey key = PhiloxKey::from_seed(seed);
    ASSERT_EQ(Stream<OneLane>(key, {chain}).words(static_cast<Purpose>(purpose), step, draw),
              curand_words(seed, chain, 4 * (purpose << 56U | draw << 32U | step)));
  }
}

TEST(Curand, EveryLaneOfEveryTargetHasItsIntegers) {
  std::mt19937_64 generator(2);
  for (const cpu::Target* target : cpu::supported_targets()) {
    for (int i = 0; i < 1000; ++i) {
      const std::uint64_t seed = generator();
      std::vector<Quad<std::uint32_t>> counters;
      std::vector<Quad<std::uint32_t>> expected;
      for (std::uint32_t lane = 0; lane < target->lanes; ++lane) {
        const std::uint64_t block = generator() >> 2U;
        const std::uint64_t chain = generator();
        counters.push_back(
            {static_cast<std::uint32_t>(block), static_cast<std::uint32_t>(block >> 32U),
             static_cast<std::uint32_t>(chain), static_cast<std::uint32_t>(chain >> 32U)});
        expected.push_back(curand_words(seed, chain, 4 * block));
      }
      std::vector<cpu::LaneProbe> results(target->lanes);
      target->probe(PhiloxKey::from_seed(seed), counters.data(), results.data());
      for (std::uint32_t lane = 0; lane < target->lanes; ++lane) {
        ASSERT_EQ(results[lane].philox, expected[lane]) << target->name << ", lane " << lane;
      }
    }
  }
}

}  // namespace
}  // namespace shoal
