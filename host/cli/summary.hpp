// What the commands tell a person about a run.
#pragma once

#include <string>

#include "run/device.hpp"
#include "run/plan.hpp"
#include "run/result.hpp"
#include "run/saved_run.hpp"

namespace shoal::cli {

// The data, the model and the step.
std::string describe_problem(const Plan& plan);
std::string describe_plan(const Plan& plan, const Device& device);

// A short table over time, and the guarantee in a sentence.
std::string describe_result(const Plan& plan, const Result& result);

std::string describe_guarantee(const Plan& plan, const Result& result);
std::string describe_divergence(const Plan& plan, const Result& result);

// Which predictor certificate_kept covers, and what it says of it.
std::string describe_predictor(const SavedRun& run);

}  // namespace shoal::cli
