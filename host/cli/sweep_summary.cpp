#include "cli/sweep_summary.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "data/text.hpp"
#include "report/wording.hpp"

namespace shoal::cli {
namespace {

using Findings = std::array<std::string, 6>;
constexpr std::array<std::size_t, 6> kWidths{7, 9, 7, 13, 9, 11};

// A user's text may be long, or hold control characters.
std::string shown(const std::string& value) {
  const std::string quoted = in_quotes(value);
  return quoted.substr(1, quoted.size() - 2);
}

std::string line(const Grid& grid, std::string_view name, const std::vector<std::string>& values,
                 const Findings& findings) {
  std::string text = fmt::format("{:<7}", name);
  for (std::size_t i = 0; i < values.size(); ++i) {
    std::size_t width = grid.options[i].size();
    for (const GridPoint& point : grid.points) {
      width = std::max(width, shown(point.values[i]).size());
    }
    text += fmt::format("  {:>{}}", shown(values[i]), width);
  }
  for (std::size_t i = 0; i < findings.size(); ++i) {
    text += fmt::format("  {:>{}}", findings[i], kWidths[i]);
  }
  return text;
}

std::string fixed(double value) { return std::isnan(value) ? "-" : fmt::format("{:.4f}", value); }

}  // namespace

std::string describe_grid(const Grid& grid) {
  const Settings& settings = grid.points.front().request.settings;
  return fmt::format("Grid    {} under one delta of {:g}: each has --candidates {}\n\n{}\n",
                     counted(grid.points.size(), "run"), settings.delta, settings.candidates,
                     line(grid, "run", grid.options,
                          {"n", "beta/n", "best t", "training risk", "test risk", "certificate"}));
}

std::string describe_swept_run(const Grid& grid, const SweptRun& run) {
  const Findings findings{std::to_string(run.certified_rows),
                          std::isnan(run.beta) ? "-" : fmt::format("{:.3g}", run.beta_over_n()),
                          fmt::format("{:g}", run.time()),
                          fixed(run.value("train_risk").mean),
                          fixed(run.value("test_risk").mean),
                          fixed(rounded_up(run.value("certificate").mean))};
  return line(grid, run.point->name, run.point->values, findings) +
         (run.diverged > 0 ? "  diverged\n" : "\n");
}

std::string describe_sweep(const SweepResults& results) {
  const SweptRun* best = results.best();
  if (best == nullptr) return "\nNothing is guaranteed: no run has a certificate below 1.\n";
  std::string text = fmt::format(
      "\nThe least certificate is that of {}. The choice among the runs is paid for.\n{}",
      results.grid->title(*best->point), best->guarantee);
  if (results.problems.size() > 1) {
    text += fmt::format(
        "The runs are on {} different problems: their data or their risk differ. Each certificate\n"
        "holds for its own, so the least may only mark the easiest problem, not the best "
        "settings.\n",
        results.problems.size());
  }
  return text;
}

}  // namespace shoal::cli
