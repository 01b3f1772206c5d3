// A flow's output folder (docs/flow.md).
#pragma once

#include <filesystem>

#include "flow/flow.hpp"

namespace shoal::cli {

void save_flow(const flow::FlowPlan& plan, const flow::FlowResult& result,
               const std::filesystem::path& folder);

}  // namespace shoal::cli
