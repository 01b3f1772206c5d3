// What `shoal run` tells a person, before the chains and after them.
#pragma once

#include <string>

#include "run/device.hpp"
#include "run/plan.hpp"
#include "run/result.hpp"

namespace shoal::cli {

std::string describe_plan(const Plan& plan, const Device& device);

// A short table over time, and the guarantee in a sentence.
std::string describe_result(const Plan& plan, const Result& result);

std::string describe_divergence(const Plan& plan, const Result& result);

}  // namespace shoal::cli
