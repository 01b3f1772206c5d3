// Histograms and moments, against what the kept chains themselves give.
#include <gmock/gmock.h>

#include <algorithm>
#include <numeric>

#include "data/synthetic.hpp"
#include "io/npz.hpp"
#include "shoal/errors.hpp"
#include "support.hpp"

namespace shoal::testing {
namespace {

const NamedArray& array(const Result& result, const std::string& name) {
  return result.densities.at(std::ranges::find(result.densities, name, &NamedArray::name) -
                             result.densities.begin());
}

// Part `index` of an array, counting over its first `outer` dimensions.
std::span<const double> part(const NamedArray& whole, std::size_t outer, std::size_t index) {
  const std::size_t size = std::accumulate(whole.shape.begin() + static_cast<int>(outer),
                                           whole.shape.end(), 1UL, std::multiplies{});
  return std::span(whole.values).subspan(index * size, size);
}

double total(std::span<const double> values) { return std::reduce(values.begin(), values.end()); }

class Densities : public ::testing::TestWithParam<Settings> {
 protected:
  static constexpr std::size_t kChains = 1003;  // which fills no whole number of packs

  void SetUp() override {
    Settings settings = GetParam();
    settings.chains = settings.keep = kChains;
    settings.times = {0, 7};
    const Plan plan = make_plan(settings);
    width = plan.problem.dimension;
    result = run_on_cpu(plan);
    axes = array(result, "counts").shape[1];
  }

  [[nodiscard]] double weight(std::size_t chain, std::size_t i) const {
    return result.samples[(kChains + chain) * width + i];
  }

  // At the last time: -1 below the range, and 64 above it.
  [[nodiscard]] int bin(std::size_t chain, std::size_t axis) const {
    double value = 0;
    const auto direction = part(array(result, "directions"), 1, axis);
    for (std::size_t i = 0; i < width; ++i) value += direction[i] * weight(chain, i);
    const auto edges = part(array(result, "edges"), 2, axes + axis);
    return static_cast<int>(std::ranges::upper_bound(edges, value) - edges.begin()) - 1;
  }

  Result result;
  std::size_t width = 0;
  std::size_t axes = 0;
};

INSTANTIATE_TEST_SUITE_P(
    Models, Densities,
    ::testing::Values(Settings{.synthetic = SyntheticLaw::kLinear, .features = 1},
                      Settings{.warm = {.wanted = true}},
                      Settings{.synthetic = SyntheticLaw::kHalfspace, .features = 150},
                      Settings{.hidden = {3}, .prior_by_fan_in = true, .warm = {.wanted = true}},
                      Settings{.hidden = {9},
                               .densities = {.marginals = {{200}},
                                             .pairs = {{Axis{2, true}, Axis{5}}}}}));

TEST_P(Densities, HistogramsAreThoseOfTheSamples) {
  constexpr double kRounded = 4;  // two chains may round across an edge
  for (std::size_t axis = 0; axis < axes; ++axis) {
    const auto counts = part(array(result, "counts"), 2, axes + axis);
    std::vector<double> left(counts.begin(), counts.end());
    left.insert(left.begin(), array(result, "underflow").values[axes + axis]);
    left.push_back(array(result, "overflow").values[axes + axis]);
    EXPECT_EQ(total(left), kChains);
    EXPECT_GT(total(counts), 0.99 * kChains);
    EXPECT_GT(std::ranges::count_if(counts, [](double count) { return count > 0; }), 24);
    for (std::size_t chain = 0; chain < kChains; ++chain) --left.at(bin(chain, axis) + 1);
    for (double& difference : left) difference = std::abs(difference);
    EXPECT_LE(total(left), kRounded);
  }
  const NamedArray& pairs = array(result, "pairs");
  ASSERT_GT(pairs.shape[0], 0U);
  for (std::size_t pair = 0; pair < pairs.shape[0]; ++pair) {
    const auto counts = part(array(result, "pair_counts"), 2, pairs.shape[0] + pair);
    std::vector<double> left(counts.begin(), counts.end());
    left.push_back(array(result, "pair_overflow").values[pairs.shape[0] + pair]);
    for (std::size_t chain = 0; chain < kChains; ++chain) {
      const int row = bin(chain, static_cast<std::size_t>(pairs.values[2 * pair]));
      const int column = bin(chain, static_cast<std::size_t>(pairs.values[2 * pair + 1]));
      const bool inside = std::min(row, column) >= 0 && std::max(row, column) < 64;
      --left.at(inside ? row / 2 * 32 + column / 2 : 1024);
    }
    for (double& difference : left) difference = std::abs(difference);
    EXPECT_LE(total(left), kRounded);
  }
}

TEST_P(Densities, MomentsAreThoseOfTheSamples) {
  const auto mean = part(array(result, "mean"), 1, 1);
  const auto variance = part(array(result, "variance"), 1, 1);
  const auto covariance = [&](std::size_t i, std::size_t j) {
    const auto product = [&](std::size_t c) {
      return (weight(c, i) - mean[i]) * (weight(c, j) - mean[j]);
    };
    return mean_of(kChains, product).mean * kChains / (kChains - 1);
  };
  for (std::size_t i = 0; i < width; ++i) {
    EXPECT_NEAR(mean[i], mean_of(kChains, [&](std::size_t c) { return weight(c, i); }).mean, 1e-6);
    EXPECT_NEAR(variance[i], covariance(i, i), 1e-5 * variance[i]);
    for (std::size_t j = 0; width <= 128 && j < width; ++j) {
      ASSERT_NEAR(part(array(result, "covariance"), 1, 1)[i * width + j], covariance(i, j),
                  1e-5 * std::sqrt(variance[i] * variance[j]));
    }
  }
}

TEST_P(Densities, AtTheStartTheyAreThePriors) {
  for (std::size_t axis = 0; axis < axes; ++axis) {
    const auto counts = part(array(result, "counts"), 2, axis);
    const auto masses = part(array(result, "prior_mass"), 2, axis);
    for (const std::size_t bins : {24, 32, 40}) {
      const double mass = total(masses.first(bins));
      EXPECT_TRUE(within_error(
          {total(counts.first(bins)) / kChains, std::sqrt(mass * (1 - mass) / kChains)}, mass));
    }
    const auto x = part(array(result, "prior_curve_x"), 2, axis);
    EXPECT_NEAR(total(part(array(result, "prior_curve"), 2, axis)) * (x[1] - x[0]), 1, 1e-3);
  }
}

TEST(Bins, LoseNoValueOnOrBeyondAnEdge) {
  const BinRange range{-2, 16};
  const auto cell = [&](float value) { return static_cast<int>(range.place(value)); };
  EXPECT_THAT((std::array{cell(-INFINITY), cell(-2.001F), cell(-2), cell(0), cell(1.999F), cell(2),
                          cell(1e30F), cell(NAN)}),
              ::testing::ElementsAre(0, 0, 1, 33, 64, 65, 65, 65));
}

TEST(Bins, CountTwentyMillionChainsInOne) {
  const Result result = run_on_cpu(make_plan({.preparation = kAsItStands,
                                              .model = "linear",
                                              .step = {.init_std = 0},
                                              .batch = 1,
                                              .chains = 20'000'000,
                                              .times = {0}},
                                             table_of("1,0")));
  EXPECT_EQ(std::ranges::max(array(result, "counts").values), 2e7);
  EXPECT_EQ(array(result, "mean").values[0], 0);
}

TEST(PrincipalDirections, TheFirstFollowsTheTrainingAndTheSecondIsAtRightAngles) {
  for (const std::uint64_t features : {10, 140}) {
    const Result result = run_on_cpu(make_plan({.synthetic = SyntheticLaw::kLinear,
                                                .features = features,
                                                .step = {.beta = 2000, .prior_std = 0.05},
                                                .chains = 2000,
                                                .time = 60}));
    const auto first = part(array(result, "directions"), 1, 0);
    const auto mean = part(array(result, "mean"), 1, 20);
    const auto dot = [](auto a, auto b) {
      return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
    };
    EXPECT_GT(dot(first, mean) / std::sqrt(dot(mean, mean)), 0.97);
    EXPECT_NEAR(dot(first, first), 1, 1e-6);
    EXPECT_NEAR(dot(first, part(array(result, "directions"), 1, 1)), 0, 1e-6);
  }
}

TEST(DensityFile, IsTheSameForAnyThreadCountAndReadsBack) {
  const Plan plan = make_plan({.chains = 20'000, .time = 10, .points = 3});
  const Result result = run(plan, {.backend = cpu_backend(1)});
  const std::string file = to_npz(result.densities);
  EXPECT_TRUE(file == to_npz(run(plan, {.backend = cpu_backend(3)}).densities));
  EXPECT_TRUE(to_npz(from_npz(file, "file")) == file);
  EXPECT_EQ(from_npz(file, "file").back().values, result.densities.back().values);
  std::string damaged = file;
  ++damaged[file.size() / 2];
  EXPECT_THROW(from_npz(damaged, "file"), InputError);
  EXPECT_THROW(from_npz(file.substr(0, file.size() / 2), "file"), InputError);
}

TEST(DensityFile, ChangesNoOtherColumnByBeingLeftOut) {
  Settings settings{.chains = 3000, .time = 10, .points = 3};
  const Result with = run_on_cpu(make_plan(settings));
  settings.densities.wanted = false;
  const Result without = run_on_cpu(make_plan(settings));
  EXPECT_NEAR(with.curves["certificate"][2].mean, without.curves["certificate"][2].mean, 1e-12);
  EXPECT_THAT(without.curves.column("kl_gaussian").note, ::testing::HasSubstr("--no-densities"));
  EXPECT_TRUE(array(without, "counts").values.empty());
}

TEST(DensityChoices, OutOfRangeAreRefused) {
  for (const DensitySettings& chosen : {DensitySettings{.marginals = {{31}}},
                                        {.marginals = {{8, true}}},
                                        {.pairs = {{Axis{1}, Axis{1}}}},
                                        {.pairs = std::vector(9, std::array{Axis{1}, Axis{2}})},
                                        {.wanted = false, .marginals = {{1}}}}) {
    EXPECT_THROW(make_plan({.densities = chosen}), InputError);
  }
}

}  // namespace
}  // namespace shoal::testing
