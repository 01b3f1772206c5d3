// A flow's output folder (docs/flow.md).
#pragma once

#include <filesystem>

#include "cli/overwrite.hpp"
#include "flow/flow.hpp"

namespace shoal::cli {

// Throws InTheWay.
void require_room_for_flow(const std::filesystem::path& folder, const Inputs& inputs);

void save_flow(const flow::FlowPlan& plan, const flow::FlowResult& result,
               const std::filesystem::path& folder);

}  // namespace shoal::cli
