#include <boost/math/distributions/poisson.hpp>
#include <map>
#include <numbers>
#include <random>
#include <set>

#include "data/dataset.hpp"
#include "data/shuffle.hpp"
#include "stats/clock_table.hpp"
#include "support.hpp"

namespace shoal::testing {
namespace {

class OnEachTarget : public ::testing::TestWithParam<const cpu::Target*> {
 protected:
  static std::vector<cpu::LaneProbe> probe(const std::vector<Quad<std::uint32_t>>& words,
                                           std::uint64_t seed = 0) {
    std::vector<cpu::LaneProbe> results(words.size());
    for (std::size_t i = 0; i < words.size(); i += GetParam()->lanes) {
      GetParam()->probe(PhiloxKey::from_seed(seed), &words[i], &results[i]);
    }
    return results;
  }
};

INSTANTIATE_TEST_SUITE_P(Simd, OnEachTarget, ::testing::ValuesIn(cpu::supported_targets()),
                         [](const auto& target) { return target.param->name; });

TEST_P(OnEachTarget, PhiloxGivesItsPublishedAnswers) {
  using Words = Quad<std::uint32_t>;
  EXPECT_EQ(probe(std::vector(16, Words{})).back().philox,
            (Words{0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8}));
  EXPECT_EQ(probe(std::vector(16, Words{~0U, ~0U, ~0U, ~0U}), UINT64_MAX).back().philox,
            (Words{0x408F276D, 0x41C83B0E, 0xA20BC7C6, 0x6D5451FD}));
}

TEST_P(OnEachTarget, NormalsMatchBoxMullerInDoubleEvenAtTheEnds) {
  std::vector<Quad<std::uint32_t>> words;
  for (const std::uint32_t radius : {0U, 1U, 0x80000000U, ~0U}) {
    for (const std::uint32_t angle : {0U, 0x40000000U, 0xBFFFFFFFU, ~0U}) {
      words.push_back({radius, angle});
    }
  }
  std::mt19937 generator(1);
  const auto word = [&] { return static_cast<std::uint32_t>(generator()); };
  while (words.size() < 200'000) words.push_back({word() >> words.size() % 32, word()});
  const auto results = probe(words);
  for (std::size_t i = 0; i < words.size(); ++i) {
    const float uniform = static_cast<float>(words[i][0] >> 1U) * 0x1p-31F + 0x1p-32F;
    const double radius = std::sqrt(-2 * std::log(double{uniform}));
    const double angle = 2 * std::numbers::pi * std::ldexp(words[i][1], -32);
    ASSERT_NEAR(results[i].normals[0], radius * std::cos(angle), 5e-7 * radius) << i;
    ASSERT_NEAR(results[i].normals[1], radius * std::sin(angle), 5e-7 * radius) << i;
  }
}

TEST(Streams, NoTwoAddressesShareWords) {
  std::set<Quad<std::uint32_t>> seen;
  for (const std::uint64_t seed : {7ULL, 8ULL, 7 + (1ULL << 32U)}) {
    const PhiloxKey key = PhiloxKey::from_seed(seed);
    for (const std::uint64_t chain : {0UL, 1UL, 2UL, 1UL << 32U, kFirstPilotChain}) {
      for (std::uint32_t i = 0; i < 1000; ++i) {
        const auto purpose = static_cast<Purpose>(i % 10);
        ASSERT_TRUE(
            seen.insert(Stream<OneLane>(key, {chain}).words(purpose, i / 10 % 10, i / 100)).second);
      }
    }
  }
}

// With no gradient and next to no memory, a chain's weight at each step is that step's noise.
TEST(Streams, NeighbouringChainsStepsAndSeedsAreUncorrelated) {
  static constexpr std::size_t kChains = 100'000;
  const auto noise = [](std::uint64_t seed) {
    return run_on_cpu(make_plan({.preparation = kAsItStands,
                                 .model = "linear",
                                 .step = {.eta = 1, .sigma = 1, .lambda = 0.999999},
                                 .chains = kChains,
                                 .times = {1, 2},
                                 .clock = ClockKind::kDiscrete,
                                 .seed = seed,
                                 .keep = kChains},
                                table_of("0,0")))
        .samples;
  };
  const auto first = noise(5);
  const auto second = noise(6);
  const auto product = [&](const float* a, const float* b) {
    return mean_of(kChains - 1, [&](std::size_t i) { return a[i] * b[i]; });
  };
  const float* step_one = first.data();
  const float* step_two = &first[kChains];
  EXPECT_TRUE(within_error(product(step_two, step_two), 1));
  EXPECT_TRUE(within_error(product(step_two, step_one), 0));
  EXPECT_TRUE(within_error(product(step_two, step_one + 1), 0));
  EXPECT_TRUE(within_error(product(step_one, step_one + 1), 0));
  EXPECT_TRUE(within_error(product(step_one, second.data()), 0));
  EXPECT_TRUE(within_error(product(step_one + 1, second.data()), 0));
}

class PoissonClock : public ::testing::TestWithParam<double> {};
INSTANTIATE_TEST_SUITE_P(Means, PoissonClock, ::testing::Values(0, 0.5, 100, 1000, 1e6, kMaxTime));

TEST_P(PoissonClock, TableHoldsThePoissonLaw) {
  const ClockTable table = make_clock(ClockKind::kPoisson, std::vector{GetParam()});
  const ClockInterval interval = table.intervals[0];
  const std::size_t cells = interval.cell_mask + 1;
  std::vector<double> mass(cells);
  for (std::size_t cell = 0; cell < cells; ++cell) {
    const double own = std::ldexp((*table.cells)[2 * cell], -32);
    mass[cell] += own / static_cast<double>(cells);
    mass[(*table.cells)[2 * cell + 1]] += (1 - own) / static_cast<double>(cells);
  }
  double distance = 0;
  for (std::uint32_t cell = 0; cell < cells; ++cell) {
    const std::uint32_t steps = interval.fewest_steps + cell;
    const double exact = GetParam() == 0 ? static_cast<double>(steps == 0)
                                         : pdf(boost::math::poisson(GetParam()), steps);
    distance += std::abs(mass[cell] - exact);
  }
  EXPECT_LT(distance, 2e-9);
}

TEST_P(PoissonClock, DrawsHaveMeanAndVarianceT) {
  const double time = GetParam();
  const ClockTable table = make_clock(ClockKind::kPoisson, std::vector{time / 3, time / 2, time});
  const Clock clock{table.intervals.data(), table.cells->data(), 3};
  const PhiloxKey key = PhiloxKey::from_seed(3);
  const auto deviation = [&](std::size_t chain) {
    return clock.run(Stream<OneLane>(key, {chain}), [](auto, auto) {}) - time;
  };
  EXPECT_TRUE(within_error(mean_of(200'000, deviation), 0));
  EXPECT_TRUE(within_error(
      mean_of(200'000, [&](std::size_t chain) { return std::pow(deviation(chain), 2); }), time));
}

TEST(Shuffle, EveryOrderIsEquallyLikely) {
  constexpr double kShuffles = 48'000;
  std::map<std::vector<std::uint32_t>, double> counts;
  for (std::uint64_t seed = 0; seed < 48'000; ++seed) ++counts[shuffled_order(4, seed)];
  ASSERT_EQ(counts.size(), 24U);
  for (const auto& [order, count] : counts) {
    EXPECT_TRUE(within_error({count, std::sqrt(kShuffles * 23) / 24}, kShuffles / 24));
  }
}

}  // namespace
}  // namespace shoal::testing
