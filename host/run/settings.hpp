// What a user asks of a run. An empty field takes its default, which may depend on the others.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "data/dataset.hpp"
#include "data/raw_table.hpp"
#include "stats/clock_table.hpp"

namespace shoal {

enum class ModelKind : std::uint8_t { kLinear, kLogistic };
enum class DeviceKind : std::uint8_t { kAuto, kCpu, kCuda };

// In the order of their enumerations.
inline constexpr std::array<std::string_view, 2> kModelNames{"linear", "logistic"};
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

struct DeviceSettings {
  DeviceKind kind = DeviceKind::kAuto;
  std::optional<std::uint64_t> threads;
  std::optional<std::string> simd;
};

struct Settings {
  std::optional<std::string> data;  // the embedded example if empty
  ColumnChoice columns;
  std::vector<std::string> positive;
  Preparation preparation;

  std::optional<ModelKind> model;
  std::optional<double> loss_cap;

  StepSettings step;
  std::uint64_t batch = 32;  // or kAllRows
  std::optional<double> clip;

  std::uint64_t chains = 1'000'000;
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

std::vector<double> reported_times(const Settings& settings);

}  // namespace shoal
