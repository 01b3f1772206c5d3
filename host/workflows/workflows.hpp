// Each command, orchestrated once for the library and so for the command line.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "analysis/result.hpp"
#include "flow/flow.hpp"
#include "io/overwrite.hpp"
#include "io/save.hpp"
#include "shoal/outcomes.hpp"
#include "workflows/call.hpp"

namespace shoal::workflows {

struct FinishedRun {
  Plan plan;
  Result result;
  // The command of a search names a file in the folder, so it waits for that to be known.
  std::function<Provenance(const std::filesystem::path& folder)> provenance;
  Inputs inputs;                 // which saving it must not overwrite
  std::filesystem::path folder;  // empty if the call wrote none
};

FinishedRun run(const Call& given);
FinishedRun certify(const Call& given);
SweepOutcome sweep(const Call& given);
// `call` has the options that were given to `resume`. Nothing, if the work there is finished.
std::variant<std::monostate, FinishedRun, SweepOutcome> resume(std::filesystem::path from,
                                                               Call call);
FlowOutcome flow(const Call& call);
Predictions predict(const std::filesystem::path& folder, const Call& call);
std::filesystem::path report(const std::vector<std::filesystem::path>& folders, const Call& call);

// These say what they find, and the last two return whether all was well.
void bench(const Call& call);
bool selftest(const Call& call);
bool check_gradient(const Call& call);

}  // namespace shoal::workflows
