// A flow's output folder (docs/methods/flow.md).
#pragma once

#include <filesystem>

#include "flow/flow.hpp"
#include "io/overwrite.hpp"
#include "shoal/outcomes.hpp"

namespace shoal {

std::vector<NamedArray> flow_densities(const flow::FlowResult& result);

// Throws InTheWay.
void require_room_for_flow(const std::filesystem::path& folder, const Inputs& inputs);

void save_flow(const flow::FlowPlan& plan, const flow::FlowResult& result,
               const std::vector<NamedArray>& densities, const std::filesystem::path& folder);

}  // namespace shoal
