// The options of `shoal certify`, and those of `shoal run` that state its choice.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/config_file.hpp"
#include "search/request.hpp"

namespace shoal::cli {

std::vector<Option> certify_options();

struct CertifyRequest {
  RunRequest run;
  search::Request search;
};

CertifyRequest read_certify_request(const std::optional<ConfigFile>& config_file,
                                    Values command_line, const CustomModel* custom);

// The run that certifies. It is made from the very options that are written down: all that `shoal
// run` needs, and nothing that is about this call alone.
RunRequest chosen_run(const RunRequest& given, const Settings& chosen);

}  // namespace shoal::cli
