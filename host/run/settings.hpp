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
#include "stats/clock_table.hpp"

namespace shoal {

enum class ModelKind : std::uint8_t { kLinear, kLogistic, kSoftmax, kMlp, kOwn };
enum class DeviceKind : std::uint8_t { kAuto, kCpu, kCuda };

// In the order of their enumerations.
inline constexpr std::array<std::string_view, 4> kModelNames{"linear", "logistic", "softmax",
                                                             "mlp"};
inline constexpr std::array<std::string_view, 2> kActivationNames{"relu", "tanh"};
inline constexpr std::array<std::string_view, 3> kDeviceNames{"auto", "cpu", "cuda"};
inline constexpr std::array<std::string_view, 2> kClockNames{"poisson", "discrete"};

// The demo's settings are the defaults.
inline constexpr double kDefaultBeta = 80;
inline constexpr double kDefaultPriorStd = 0.12;
inline constexpr double kDefaultLossCap = 1;
inline constexpr double kDefaultTime = 125;
inline constexpr std::uint64_t kDefaultPoints = 21;

struct StepSettings {
  double eta = 0.05;
  std::optional<double> sigma;
  std::optional<double> beta;
  std::optional<double> lambda;
  std::optional<double> prior_std;
  std::optional<double> init_std;
};

struct WarmSettings {
  bool wanted = false;
  std::optional<double> eta;
  std::optional<std::uint64_t> batch;  // or kAllRows
  std::optional<std::uint64_t> steps;
};

struct DeviceSettings {
  DeviceKind kind = DeviceKind::kAuto;
  std::optional<std::uint64_t> threads;
  std::optional<std::string> simd;
};

struct Settings {
  TableFiles training;  // the embedded example if empty
  TableFiles test;
  ColumnChoice columns;
  std::vector<std::string> positive;
  Preparation preparation;

  std::optional<ModelKind> model;
  std::optional<double> loss_cap;
  std::vector<std::uint64_t> hidden;
  std::optional<Activation> activation;
  bool prior_by_fan_in = false;
  const OwnModel* own = nullptr;  // in a program built around one

  StepSettings step;
  std::uint64_t batch = 32;  // or kAllRows
  std::optional<double> clip;
  std::uint64_t ledger_batches = 1;
  WarmSettings warm;

  std::optional<std::uint64_t> chains;
  std::optional<double> time;
  std::optional<std::uint64_t> points;
  std::vector<double> times;
  ClockKind clock = ClockKind::kPoisson;
  double delta = 0.05;
  std::uint64_t candidates = 1;
  std::uint64_t seed = 0;
  std::optional<std::uint64_t> keep;
  std::optional<std::uint64_t> score_rows;  // or kAllRows
  DeviceSettings device;
};

// Throws InputError for a value out of range or two options in conflict. It needs no data.
void validate(const Settings& settings);
void validate(const DeviceSettings& settings);

std::string_view model_name(ModelKind kind, const Settings& settings);
std::vector<std::uint64_t> hidden_widths(const Settings& settings);
// With the default width of the prior filled in where --prior-by-fan-in changes it.
StepSettings step_settings(const Settings& settings);
std::vector<double> reported_times(const Settings& settings);

}  // namespace shoal
