// What a user is told whose driver or card does not suit the build.
#include <gmock/gmock.h>

#include "cuda/advice.hpp"

namespace shoal::cuda {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::ThrowsMessage;

TEST(CudaAdvice, AnyDriverOfTheToolkitsMajorVersionServes) {
  EXPECT_NO_THROW(require_driver({.toolkit = 12090, .driver = 12000}));
  EXPECT_NO_THROW(require_driver({.toolkit = 12000, .driver = 13010}));
}

TEST(CudaAdvice, AnOlderDriverIsNamedWithTheWaysOut) {
  EXPECT_THAT(
      [] { require_driver({13000, 12020}); },
      ThrowsMessage<SystemError>(AllOf(HasSubstr("is for CUDA 12.2"), HasSubstr("580 or later"),
                                       HasSubstr("build shoal with CUDA 12.2"))));
  EXPECT_THAT(
      [] { require_driver({12040, 11080}); },
      ThrowsMessage<SystemError>(AllOf(HasSubstr("525 or later"), Not(HasSubstr("build shoal")))));
}

TEST(CudaAdvice, OnlyPtxAsksForADriverAsRecentAsTheToolkit) {
  constexpr Versions kVersions{12080, 12020};
  EXPECT_THAT(remedy_for_card(89, kVersions, true), HasSubstr("a driver for CUDA 12.8"));
  EXPECT_THAT(remedy_for_card(89, kVersions, false),
              AllOf(HasSubstr("ARCHITECTURES=89"), Not(HasSubstr("driver"))));
  EXPECT_THAT(remedy_for_card(61, kVersions, false), Not(HasSubstr("ARCHITECTURES")));
}

}  // namespace
}  // namespace shoal::cuda
