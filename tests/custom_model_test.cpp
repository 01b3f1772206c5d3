#include <gmock/gmock.h>

#include "custom_models.hpp"
#include "data/synthetic.hpp"
#include "plan/gradient_check.hpp"
#include "plan/model_plan.hpp"
#include "support.hpp"

namespace shoal::testing {
namespace {

using ::testing::HasSubstr;

template <class Model>
const CustomModel* custom() {
  static const auto model = CustomModel::of<Model>("own", nullptr);
  return &model;
}

template <class Model>
Plan plan_of() {
  return make_plan(
      {.custom = custom<Model>(), .step = {.prior_std = 0.5}, .chains = 50, .times = {3}},
      gaussian_table(100, 5, TargetKind::kNumber, 1));
}

TEST(CustomModel, ACopyOfABuiltInOneGivesItsCurves) {
  for (const std::uint64_t batches : {1, 4}) {
    Settings settings{.positive = {"malignant"},
                      .ledger_batches = batches,

                      .chains = 64,
                      .time = 20,
                      .points = 3};
    const auto run_about_a_centre = [&] {
      Plan plan = make_plan(settings);
      plan.problem.reparameterization = centred_on(plan.problem, std::vector(31, 0.05F));
      return run_on_cpu(plan);
    };
    const Result built_in = run_about_a_centre();
    settings.custom = custom<CustomLogistic>();
    const Result copy = run_about_a_centre();
    for (const char* name :
         {"grad_sq", "train_loss", "test_risk", "kl_sgld", "kl_path", "certificate"}) {
      const Estimate wanted = built_in.curves[name].back();
      EXPECT_NEAR(copy.curves[name].back().mean, wanted.mean, 1e-3 * wanted.mean) << name;
    }
  }
}

TEST(CustomModel, ACopyGivesThemWithEveryAlgorithmAndABoundedLossToo) {
  for (const StepSettings& step :
       {StepSettings{.init_std = 0, .noise = NoiseKind::kLaplace}, StepSettings{.algorithm = "sgd"},
        StepSettings{.eta = 1e-3, .algorithm = "mala"},
        StepSettings{.eta = 1e-4, .algorithm = "rwm", .box = 1}}) {
    Settings settings{
        .positive = {"malignant"}, .loss_bound = 2, .step = step, .chains = 16, .times = {8}};
    const Result built_in = run_on_cpu(make_plan(settings));
    settings.custom = custom<CustomLogistic>();
    const Result copy = run_on_cpu(make_plan(settings));
    for (const char* name : {"grad_sq", "train_loss", "weight_sq"}) {
      const double wanted = built_in.curves[name][0].mean;
      EXPECT_NEAR(copy.curves[name][0].mean, wanted, 1e-3 * wanted) << name;
    }
  }
}

struct Doubled : Neuron {
  static float loss(Weights w, Features x, float y) { return 2 * Neuron::loss(w, x, y); }
};

struct Forgetful : Neuron {
  static void add_gradient(Weights w, Features x, float y, Gradient sum) {
    Neuron::add_gradient(w, x, y, sum);
    sum[x.size()] = 0;
  }
};

struct Assigning : Neuron {
  static void add_gradient(Weights w, Features x, float y, Gradient sum) {
    for (int i = 0; i < sum.size(); ++i) sum[i] = 0;
    Neuron::add_gradient(w, x, y, sum);
  }
};

template <int Risk>
struct Unbounded : Neuron {
  static float risk(Weights /*w*/, Features /*x*/, float /*y*/) { return Risk == 0 ? NAN : Risk; }
};

TEST(CustomModel, TheGradientCheckPassesARightGradientAndNamesAWrongOne) {
  const GradientCheck right = check_gradient(plan_of<Neuron>());
  EXPECT_EQ(right.fault.value_or(""), "");
  EXPECT_EQ(right.compared, 8U * 7);
  EXPECT_THAT(check_gradient(plan_of<Doubled>()).fault.value_or(""), HasSubstr("weights[0]"));
  EXPECT_THAT(check_gradient(plan_of<Forgetful>()).fault.value_or(""), HasSubstr("weights[6]"));
  EXPECT_THAT(check_gradient(plan_of<Assigning>()).fault.value_or(""), HasSubstr("weights[0]"));
  EXPECT_THAT(check_gradient(plan_of<Unbounded<2>>()).fault.value_or(""),
              HasSubstr("risk() gives 2"));
}

TEST(CustomModel, ARiskIsHeldToTheUnitInterval) {
  EXPECT_EQ(run_on_cpu(plan_of<Unbounded<-1>>()).curves["train_risk"][0].mean, 0);
  EXPECT_EQ(run_on_cpu(plan_of<Unbounded<2>>()).curves["train_risk"][0].mean, 1);
  EXPECT_EQ(run_on_cpu(plan_of<Unbounded<0>>()).curves["certificate"][0].mean, 1);
}

}  // namespace
}  // namespace shoal::testing
