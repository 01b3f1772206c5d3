// What the report needs of result.json.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "shoal/finding.hpp"

namespace shoal {

struct SavedResult {
  using ByColumn = std::map<std::string, std::string, std::less<>>;

  std::vector<double> times;
  double best_time = 0;
  std::optional<double> best_certificate;
  std::string scope;
  std::vector<Finding> findings;
  ByColumn kinds;
  ByColumn not_given;
  std::string leading_kl;
  std::string slack_estimate;  // empty where the run has no slack
  std::optional<double> slack_time;
  std::optional<std::vector<std::string>> density_axes;

  std::string problem;  // equal for runs that bound the same risk on the same data
  std::string model;
  bool external_error_rate = false;
  bool external_squared_error = false;
  std::optional<double> loss_cap;
  std::optional<double> tolerance;
  bool standardized = false;
  double delta = 0;
  std::optional<double> beta;
  std::uint64_t certified_rows = 0;
  std::uint64_t draws = 0;  // the bound's n
  bool one_model = false;
  bool hold_out = false;
  std::vector<std::string> card;
  std::uint64_t chains = 0;
  std::uint64_t diverged = 0;
  std::uint64_t first_diverged_step = 0;

  std::string page_json;  // the keys that the page shows, as `Result` in page/types.d.ts
};

// Throws InputError, naming `file` and the key.
SavedResult parse_result(std::string_view json, const std::string& file);

}  // namespace shoal
