// Image filters and principal components.
#include "data/filters.hpp"

#include <gmock/gmock.h>

#include <numbers>

#include "data/synthetic.hpp"
#include "data/upright.hpp"
#include "support.hpp"

namespace shoal::testing {
namespace {

using ::testing::FloatNear;
using ::testing::Pointwise;

template <class Grey>
Frame drawn(const Grey& grey) {
  Frame frame;
  for (int y = 0; y < kFrameSide; ++y) {
    for (int x = 0; x < kFrameSide; ++x) frame[y * kFrameSide + x] = static_cast<float>(grey(y, x));
  }
  return frame;
}

Frame blot(double y0, double x0, double tall, double wide, double slant) {
  return drawn([=](double y, double x) {
    return std::exp(
        -(std::pow((y - y0) / tall, 2) + std::pow((x - x0 - slant * (y - y0)) / wide, 2)) / 2);
  });
}

TEST(Upright, CentresABlotTakesItsSlantAwayAndBringsItToSize) {
  // A deviation of 2 goes half way to 4, on a logarithmic scale.
  EXPECT_THAT(set_upright(blot(12, 15, 3, 2, 0.5)),
              Pointwise(FloatNear(0.06), blot(13.5, 13.5, 6, std::sqrt(8.0), 0)));
}

TEST(Upright, TakesDarkInkOnLightPaperAlikeAndSurvivesBlankPagesAndDots) {
  const Frame light = blot(12, 15, 2, 2, 0.5);
  EXPECT_THAT(set_upright(drawn([&](int y, int x) { return 1 - light[y * kFrameSide + x]; })),
              Pointwise(FloatNear(1e-3), set_upright(light)));
  EXPECT_THAT(set_upright({}), ::testing::Each(0));
  EXPECT_GT(
      set_upright(drawn([](int y, int x) { return y == 3 && x == 27; }))[13 * kFrameSide + 13],
      0.5);
}

TEST(Filters, ResamplingKeepsALinearRamp) {
  for (const int side : {14, 56}) {
    std::vector<float> image(std::size_t{2} * side * side);
    for (int i = 0; i < side * 2 * side; ++i)
      image[i] = static_cast<float>((i % (2 * side) + 0.5) / (2 * side));
    EXPECT_NEAR(framed(image, side)[5 * kFrameSide + 9], 9.5 / kFrameSide, 1e-5);
  }
}

// The outputs are planes of 7 x 7: the image, six fine angles, six coarse ones, and the second
// order.
TEST(Filters, AWaveExcitesItsOwnAngleAndScaleByHalfItsHeight) {
  const Filters filters{.order = 1, .height = 28, .width = 28};
  for (std::size_t wanted = 1; wanted <= 12; ++wanted) {
    const double angle = std::numbers::pi * static_cast<double>((wanted - 1) % 6) / 6;
    const double frequency = 2 * std::numbers::pi / (wanted <= 6 ? 4 : 8);
    const auto outputs = filters.apply(drawn([=](int y, int x) {
      return 3 + std::cos(frequency * (x * std::cos(angle) + y * std::sin(angle)));
    }));
    ASSERT_EQ(outputs.size(), filters.outputs());
    std::vector<double> middles;
    for (std::size_t plane = 1; plane <= 12; ++plane)
      middles.push_back(std::pow(outputs[49 * plane + 24], 2));
    EXPECT_EQ(std::ranges::max_element(middles) - middles.begin() + 1, wanted);
    // Less what the zero mean takes, exp(-pi^2 / 4) of it.
    EXPECT_NEAR(middles[wanted - 1], 0.5 * (1 - std::exp(-std::numbers::pi * std::numbers::pi / 4)),
                0.03);
  }
}

TEST(Filters, AnImagesOutputsDependOnItAlone) {
  const Filters filters{.upright = true, .order = 2, .height = 9, .width = 7};
  const std::vector<float> images = gaussian_table(18, 63, TargetKind::kSign, 1).features;
  const std::vector<float> all = filters.apply(images);
  ASSERT_EQ(all.size(), 18 * filters.outputs());
  EXPECT_EQ(
      filters.apply(std::span(images).last(63)),
      std::vector(all.begin() + 17 * static_cast<std::ptrdiff_t>(filters.outputs()), all.end()));
}

// Rows at +-3 u and +-v about a centre, for two orthogonal unit vectors.
TEST(Components, FindKnownAxesWhetherRowsAreFewOrMany) {
  for (const std::size_t width : {3, 9}) {
    std::vector<float> rows(4 * width, 5);
    for (const std::size_t row : {0, 1}) {
      const float sign = row == 0 ? 1 : -1;
      rows[row * width] += sign * 3 * 0.8F;
      rows[row * width + 1] += sign * 3 * 0.6F;
      rows[(2 + row) * width + 2] += sign;
    }
    const float unit = std::sqrt(12.0F / 20);  // twelve inputs, whose squares sum to 20
    EXPECT_THAT(learn_components(rows, width, 3, 0).apply(rows),
                Pointwise(FloatNear(1e-5), std::vector<float>{3 * unit, 0, 0, -3 * unit, 0, 0, 0,
                                                              unit, 0, 0, -unit, 0}));
    const float white = std::sqrt(2.0F);
    EXPECT_THAT(
        learn_components(rows, width, 2, 1).apply(rows),
        Pointwise(FloatNear(1e-5), std::vector<float>{white, 0, -white, 0, 0, white, 0, -white}));
  }
}

TEST(Components, AreLearntFromThePriorRowsAlone) {
  RawTable table = gaussian_table(40, 16, TargetKind::kSign, 1);
  const Settings settings{
      .preparation = {.prior_fraction = 0.25, .filters = {"upright"}, .components = 3}};
  const Plan plan = make_plan(settings, table);
  for (const std::size_t row : std::span(plan.data.order).subspan(plan.data.split.prior)) {
    table.features[16 * row + 5] += 9;
  }
  const Components same = make_plan(settings, table).data.components;
  EXPECT_EQ(same.directions, plan.data.components.directions);
  EXPECT_EQ(same.centre, plan.data.components.centre);
  EXPECT_EQ(same.scale, plan.data.components.scale);
  table.features[16 * plan.data.order[0] + 5] += 9;
  EXPECT_NE(make_plan(settings, table).data.components.directions, same.directions);
}

}  // namespace
}  // namespace shoal::testing
