// A run's curves and result, checked against each other, as `Run` in page/types.d.ts.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "io/saved_curves.hpp"
#include "io/saved_result.hpp"

namespace shoal {

struct PageRun {
  SavedResult result;
  SavedCurves curves;
  std::size_t best = 0;  // the index of the best time
};

// `folder` is for the messages of the InputError that this may throw.
PageRun parse_run(std::string_view curves_csv, std::string_view result_json,
                  const std::filesystem::path& folder);

enum class Detail : std::uint8_t {
  kWhole,     // every column
  kCompared,  // the few that an overlay compares, at fewer times
};

// `common_time` is that at which an overlay compares its runs.
std::string run_json(const PageRun& run, std::string_view name, Detail detail,
                     std::optional<double> common_time = {});

}  // namespace shoal
