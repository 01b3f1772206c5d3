#include "config/sweep_grid.hpp"

#include <fmt/format.h>

#include <algorithm>

#include <set>

#include "data/text.hpp"
#include "shoal/errors.hpp"

namespace shoal {
namespace {

constexpr std::size_t kMostRuns = 999;

bool is_of_reading(const GridAxis& axis) { return has_role(axis.name, Role::kReads); }

std::vector<std::string> entries(const Value& value) {
  return value.array.value_or(std::vector{value.written});
}

void require_variable(const GridAxis& axis, const Values& from_file, const Values& command_line) {
  const std::string& origin = axis.values.front().origin;
  if (may_change_on_resume(axis.name) || has_role(axis.name, Role::kWholeSweep)) {
    throw InputError(origin + " cannot vary, since it is for the whole sweep",
                     "Give it one value, above [grid]");
  }
  for (const Values* given : {&from_file, &command_line}) {
    if (const auto found = given->find(axis.name); found != given->end()) {
      throw InputError(
          fmt::format("{} is in the grid, and is also set by {}", origin, found->second.origin),
          "Keep one of the two");
    }
  }
  std::set<std::vector<std::string>> seen;
  for (const Value& value : axis.values) {
    if (seen.insert(entries(value)).second) continue;
    throw InputError(origin + " has the same value twice",
                     "Give it once: the second run would only cost a share of delta");
  }
}

std::size_t count_runs(const std::vector<GridAxis>& axes) {
  double runs = 1;
  for (const GridAxis& axis : axes) runs *= static_cast<double>(axis.values.size());
  if (runs > kMostRuns) {
    throw InputError(fmt::format("the grid has {:g} runs, and the limit is {}", runs, kMostRuns),
                     "Give it fewer values, or let `shoal certify` search");
  }
  return static_cast<std::size_t>(runs);
}

// The union bound: each run may fail with 1/runs of the probability that it would have alone.
Value shared_candidates(const Request& whole, std::size_t runs) {
  if (whole.settings.candidates > UINT64_MAX / runs) {
    throw InputError("--candidates is too large to multiply by the grid's runs", "Lower it");
  }
  return {"--candidates", std::to_string(whole.settings.candidates * runs)};
}

// The command line wins over a file, as --sigma does over beta, and would make the runs all alike.
void require_in_force(const std::vector<GridAxis>& axes, const Request& request) {
  for (const GridAxis& axis : axes) {
    if (request.values.contains(axis.name)) continue;
    throw InputError(
        axis.values.front().origin + " is in the grid, and the command line sets it another way",
        "Keep one of the two");
  }
}

}  // namespace

std::string Grid::title(const GridPoint& point) const {
  std::vector<std::string> parts;
  parts.reserve(options.size());
  for (std::size_t i = 0; i < options.size(); ++i) {
    const std::string& value = point.values[i];
    parts.push_back(options[i] + " = " + (parse_number(value) ? value : in_quotes(value)));
  }
  return fmt::format("{} ({})", point.name, fmt::join(parts, ", "));
}

Grid make_grid(SweepFile file, const Values& command_line, const CustomModel* custom,
               const std::filesystem::path& folder) {
  std::vector<GridAxis>& axes = file.grid;
  for (const GridAxis& axis : axes) require_variable(axis, file.options, command_line);
  const std::size_t runs = count_runs(axes);
  // Runs that share a table then follow each other, and only one table is in memory.
  std::ranges::stable_partition(axes, is_of_reading);
  Values fixed = command_line;
  fixed["candidates"] =
      shared_candidates(make_request(Command::kRun, file.options, command_line, custom), runs);

  Grid grid;
  for (const GridAxis& axis : axes) grid.options.push_back(axis.name);
  for (std::size_t index = 0; index < runs; ++index) {
    GridPoint point{.name = fmt::format("run-{:03}", index + 1)};
    Values values = file.options;
    std::size_t stride = runs;
    for (const GridAxis& axis : axes) {
      stride /= axis.values.size();
      const Value& value = axis.values[index / stride % axis.values.size()];
      values[axis.name] = value;
      point.values.push_back(fmt::format("{}", fmt::join(entries(value), ",")));
    }
    try {
      point.request = make_request(Command::kRun, values, fixed, custom, folder);
    } catch (const InputError& error) {
      throw InputError(grid.title(point) + ": " + error.problem(), error.remedy());
    }
    require_in_force(axes, point.request);
    grid.points.push_back(std::move(point));
  }
  return grid;
}

void refuse_streams(const Grid& grid) {
  for (const GridPoint& point : grid.points) {
    if (reading_of(point) == reading_of(grid.points.front())) continue;
    for (const Request* request : {&grid.points.front().request, &point.request}) {
      for (const auto& [name, value] : request->values) {
        if (!find_option(name)->is_input() || !value.names_stream()) continue;
        throw InputError(
            value.origin +
                " is a stream, which can be read only once, and the grid varies how it is read",
            "Save the rows to a file");
      }
    }
  }
}

std::vector<std::vector<std::string>> reading_of(const GridPoint& point) {
  std::vector<std::vector<std::string>> reading;
  for (const auto& [name, value] : point.request.values) {
    if (has_role(name, Role::kReads)) reading.push_back(entries(value));
  }
  return reading;
}

}  // namespace shoal
