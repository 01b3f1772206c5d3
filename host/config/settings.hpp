// What a user asks of a run. An empty field takes its default, which may depend on the others.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "data/dataset.hpp"
#include "data/read_table.hpp"
#include "data/synthetic.hpp"
#include "shoal/backend/problem.hpp"
#include "stats/clock_table.hpp"

namespace shoal {

enum class DeviceKind : std::uint8_t { kAuto, kCpu, kCuda };
enum class Task : std::uint8_t { kClassification, kRegression };
enum class Method : std::uint8_t { kAuto, kHoldOut, kLedger };

// In the order of their enumerations.
inline constexpr std::array<std::string_view, 2> kNoiseNames{"gaussian", "laplace"};
inline constexpr std::array<std::string_view, 2> kPriorNames{"invariant", "moving"};
inline constexpr std::array<std::string_view, 3> kOptimizerNames{"plain", "momentum", "adam"};
inline constexpr std::array<std::string_view, 2> kActivationNames{"relu", "tanh"};
inline constexpr std::array<std::string_view, 3> kDeviceNames{"auto", "cpu", "cuda"};
inline constexpr std::array<std::string_view, 2> kTaskNames{"classification", "regression"};
inline constexpr std::array<std::string_view, 3> kMethodNames{"auto", "hold-out", "ledger"};
inline constexpr std::array<std::string_view, 3> kEngineNames{"auto", "fused", "lock-step"};
inline constexpr std::array<std::string_view, 3> kClockNames{"poisson", "discrete", "both"};

template <class Kind, std::size_t Count>
std::string_view name_in(const std::array<std::string_view, Count>& names, Kind kind) {
  return names.at(static_cast<std::size_t>(kind));
}

// The demo's settings are the defaults.
inline constexpr double kDefaultEta = 0.05;
inline constexpr std::uint64_t kDefaultBatch = 32;
inline constexpr double kDefaultBeta = 80;
inline constexpr double kDefaultPriorStd = 0.12;
inline constexpr double kDefaultLossCap = 1;
inline constexpr double kDefaultTime = 125;
inline constexpr std::uint64_t kDefaultPoints = 21;
inline constexpr double kWorkloadTime = 1000;

inline constexpr std::uint64_t kDefaultRamp = 1500;  // of a chain with momentum
inline constexpr double kDefaultMomentum = 0.9;
inline constexpr double kDefaultAdamEta = 0.001;

// The longest run that can be measured at every step: its Poisson tail ends before kMaxTimes.
inline constexpr double kLongestStepwiseTime = 9000;

struct StepSettings {
  std::optional<double> eta;
  std::optional<double> sigma;
  std::optional<double> beta;
  std::optional<double> lambda;
  std::optional<double> prior_std;
  std::optional<double> init_std;
  std::string algorithm = "sgld";
  std::optional<NoiseKind> noise;
  std::optional<PriorKind> prior;
  std::optional<double> box;
  std::optional<std::uint64_t> anneal;
  std::optional<double> friction;
  std::optional<double> pace;
  Optimizer optimizer = Optimizer::kPlain;
  std::optional<double> momentum;
  std::optional<double> endpoint_noise;
};

// What the user vouches for. Each is empty, or holds the numbers of the option of its name.
struct Constants {
  std::vector<double> sgd;          // H, c
  std::vector<double> wasserstein;  // c1, c2
  std::vector<double> tv_mixing;    // C, a
  std::vector<double> w1_mixing;    // C, a, L
};

struct WarmSettings {
  bool wanted = false;
  std::optional<double> eta;
  std::optional<std::uint64_t> batch;  // or kAllRows
  std::optional<std::uint64_t> steps;
  std::optional<Optimizer> optimizer;
  std::optional<double> lambda;
  std::optional<std::uint64_t> chains;
};

struct DensitySettings {
  bool wanted = true;
  std::vector<Axis> marginals;  // the defaults apply if both are empty
  std::vector<std::array<Axis, 2>> pairs;
};

struct DeviceSettings {
  DeviceKind kind = DeviceKind::kAuto;
  std::optional<std::uint64_t> threads;
  std::optional<std::string> simd;
  std::vector<std::uint64_t> gpus;  // all if empty
  EngineChoice engine = EngineChoice::kAuto;
  bool tensor_cores = true;
};

// What `flow` asks beyond the settings of a run.
struct FlowSettings {
  std::vector<double> potential;
  std::optional<double> diffusion_time;
  std::optional<std::uint64_t> grid_points;  // along each axis
  std::optional<double> grid_radius;
};

// `bench` measures every combination. No default here owns memory: GCC 12 frees such a member of a
// nested aggregate twice if a later initializer throws.
struct BenchSettings {
  std::vector<std::string> workloads;
  std::vector<std::string> chains;
  std::vector<std::string> batches;
  std::vector<std::uint64_t> hidden;
  std::vector<double> times;
  std::uint64_t repeat = 1;
  bool json = false;
};

struct Settings {       // NOLINT(*.Padding): in the order of the options, and there are few of them
  TableFiles training;  // the embedded example if empty
  TableFiles test;
  std::optional<SyntheticLaw> synthetic;
  std::optional<std::uint64_t> features;  // of that law
  ColumnChoice columns;
  std::vector<std::string> positive;
  Preparation preparation;

  std::optional<Task> task;
  std::optional<std::string> model;
  std::optional<double> loss_cap;
  std::optional<double> tolerance;  // in the target's units
  std::optional<double> loss_bound;
  bool balanced = false;
  std::vector<std::uint64_t> hidden;
  std::optional<Activation> activation;
  bool prior_by_fan_in = false;
  const CustomModel* custom = nullptr;  // in a program built around one

  StepSettings step;
  std::optional<std::uint64_t> batch;  // or kAllRows
  std::optional<double> clip;
  std::uint64_t ledger_batches = 1;
  WarmSettings warm;
  Constants constants;

  std::optional<std::uint64_t> chains;
  std::optional<double> time;
  std::optional<std::uint64_t> points;
  std::vector<double> times;
  ClockKind clock = ClockKind::kPoisson;
  double delta = 0.05;
  std::uint64_t candidates = 1;
  std::optional<double> delta_share;
  bool hold_out = false;
  bool model_card = false;
  std::optional<std::string> chosen_on;
  std::uint64_t seed = 0;
  std::optional<std::uint64_t> keep;
  bool one_model = false;
  std::optional<std::uint64_t> score_rows;  // or kAllRows
  DensitySettings densities;
  DeviceSettings device;

  std::optional<std::string> out;
  bool quiet = false;
  double checkpoint_seconds = 60;
  double budget = 30;  // of a search, in seconds by the cost model
  std::vector<std::string> searched_algorithms;
  Method method = Method::kAuto;
  bool all_chains = false;
  FlowSettings flow;
  BenchSettings bench;
};

// These two throw InputError for a name that the catalogue lacks. The algorithm is the plainest of
// its name, whatever --noise, --ledger-batches and --optimizer ask for.
const AlgorithmDescriptor& algorithm_named(std::string_view name);
const ModelDescriptor& model_named(std::string_view name, const CustomModel* custom = nullptr);

// "shoal", or that of a program around a user's model.
std::string_view program_name(const CustomModel* custom);

std::vector<std::uint64_t> hidden_widths(const Settings& settings);
// With the defaults that follow from other options: the prior's width, and the ramp's length.
StepSettings step_settings(const Settings& settings);
std::uint64_t batch_rows(const Settings& settings);
// The law that the rows are drawn from, if no table has them.
std::optional<SyntheticLaw> synthetic_law(const Settings& settings);
// Proposition 13's constants, which Theorem 14's imply. Empty if neither are given.
const std::vector<double>& wasserstein_constants(const Settings& settings);
// As the options name it: 3 for the third weight, or pc1.
std::string option_name(Axis axis);

// What one run may spend, as one of several.
double own_delta(const Settings& settings);

std::vector<ClockKind> clocks_of(const Settings& settings);
std::vector<double> reported_times(const Settings& settings);

}  // namespace shoal
