// Everything that is settled before any chain runs. All faults of the input show here.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "config/settings.hpp"
#include "config/step.hpp"
#include "data/dataset.hpp"
#include "shoal/backend/problem.hpp"

namespace shoal {

struct WarmStart {
  double eta = 0;
  std::uint64_t batch = 0;
  std::uint64_t steps = 0;
  Optimizer optimizer = Optimizer::kPlain;
  double lambda = 0;
  std::uint64_t chains = 1;
  std::vector<float> trained;  // the centre, if a search has trained it already
};

struct Plan {
  Settings settings;
  Dataset data;
  std::optional<SyntheticSource> source;
  std::vector<double> times;
  std::optional<WarmStart> warm;
  std::uint64_t chains = 0;
  std::uint64_t kept_chains = 0;
  // Kept chains are fewer, so each may be scored on more rows than problem.score_rows.
  std::uint32_t kept_score_rows = kAllRows;
  Problem problem;         // its centre awaits the warm start, and its schedules the pilot
  DensityTable densities;  // as planned, without what the pilot finds
  std::vector<Finding> findings;

  [[nodiscard]] const ModelDescriptor& model() const { return *problem.model.descriptor; }
  // Under --one-model all chains are kept until one is chosen.
  [[nodiscard]] std::uint64_t saved_chains() const { return settings.one_model ? 1 : kept_chains; }
  [[nodiscard]] std::uint64_t certified_models() const { return settings.one_model ? 1 : chains; }
  [[nodiscard]] bool is_certified() const { return settings.hold_out || step().has_ledger(); }
  [[nodiscard]] const Step& step() const { return problem.step; }
};

WarmStart resolve_warm_start(const Settings& settings, std::uint32_t prior_rows);

// Which rows those are, and how their targets rise and fall.
std::string digest_of_prior_rows(const Dataset& data);

// The root mean square length of the prior rows.
double typical_row_length(const Plan& plan);

// The settings with what the plan made of each default.
Settings resolved_settings(const Plan& plan);

struct InputRows {
  RawTable table;
  std::optional<SyntheticSource> source;
};

// Reads or draws the data that the settings name.
InputRows read_rows(const Settings& settings);

Plan make_plan(const Settings& settings);

// For rows that are already in memory.
Plan make_plan(const Settings& settings, const InputRows& rows);
Plan make_plan(const Settings& given, const RawTable& table);

// Gives a problem its step, and the start that goes with it. It needs the problem's dimension.
void set_algorithm(Problem& problem, const Settings& settings, double draws);

}  // namespace shoal
