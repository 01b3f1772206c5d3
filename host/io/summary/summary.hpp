// What the commands tell a person about a run.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "analysis/result.hpp"
#include "engine/device.hpp"
#include "io/saved_run.hpp"
#include "plan/plan.hpp"

namespace shoal {

// The data, the model and the step.
std::string describe_problem(const Plan& plan);
std::string describe_plan(const Plan& plan, const Device& device);

// A short table over time, and the guarantee in a sentence.
std::string describe_result(const Plan& plan, const Result& result);

std::string describe_guarantee(const Plan& plan, const Result& result);
// Those that no headline gives. Empty if there are none.
std::string describe_findings(std::span<const Finding> findings, std::string_view title);

// Which predictor certificate_kept covers, and what it says of it unless rows refute that.
std::string describe_predictor(const SavedRun& run, std::span<const Finding> of_new_rows);

}  // namespace shoal
