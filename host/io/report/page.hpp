// The page's template, and the data that its script reads.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/npz.hpp"
#include "io/saved_curves.hpp"
#include "io/saved_result.hpp"

namespace shoal {

// The files of page/, joined into one document and compiled in.

// It holds {{fallback}} and, later, {{data}}.
std::string_view page_template();

// Pieces of the JSON that the page's script reads (page/types.d.ts).

inline constexpr int kAllDigits = 0;

std::string json_text(std::string_view text);

// NaN is null, and infinity a number too large for a double, which JavaScript reads as infinite.
std::string json_numbers(std::span<const double> values, int digits);

std::string json_list(std::span<const std::string> items);

// About `most` of the indices below `count`, rising, with both ends and all of `needed`. They lie
// closer near the start, where chains move fastest and a logarithmic axis has room.
std::vector<std::size_t> thinned(std::size_t count, std::size_t most,
                                 std::vector<std::size_t> needed);

// A run's curves and result, checked against each other, as `Run` in page/types.d.ts.

struct PageRun {
  SavedResult result;
  SavedCurves curves;
  std::size_t best = 0;  // the index of the best time
};

// `folder` is for the messages of the InputError that this may throw.
PageRun read_run(const std::filesystem::path& folder);
PageRun parse_run(std::string_view curves_csv, std::string_view result_json,
                  const std::filesystem::path& folder);

enum class Detail : std::uint8_t {
  kWhole,     // every column
  kCompared,  // the few that an overlay compares, at fewer times
};

// `common_time` is that at which an overlay compares its runs.
std::string run_json(const PageRun& run, std::string_view name, Detail detail,
                     std::optional<double> common_time = {});

// The histograms of densities.npz at a few times, as `Densities` in page/types.d.ts.

// `best` is the index of a time that must be among them. Throws InputError, naming `file`, if the
// arrays do not fit the axes or the times.
std::string densities_json(std::span<const NamedArray> arrays, std::span<const std::string> axes,
                           std::span<const double> times, std::size_t best,
                           const std::string& file);

}  // namespace shoal
