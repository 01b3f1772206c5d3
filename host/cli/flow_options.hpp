// The options of `shoal flow`: those of `run` that shape the chains' law, and the grid's own.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/options.hpp"
#include "flow/flow_plan.hpp"

namespace shoal::cli {

struct FlowRequest {
  RunRequest run;
  flow::FlowSettings flow;
};

std::vector<Option> flow_options();
bool applies_to_flow(std::string_view option);

FlowRequest read_flow_request(const std::optional<std::string>& config_file, Values command_line,
                              const CustomModel* custom);

}  // namespace shoal::cli
