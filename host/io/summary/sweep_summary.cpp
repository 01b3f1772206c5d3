#include "io/summary/summary.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/wording.hpp"
#include "data/text.hpp"

namespace shoal {
namespace {

// A column after the grid's values.
struct Cell {
  std::string text;
  std::size_t width;
};
using Cells = std::vector<Cell>;

constexpr std::size_t kTimeWidth = 8;
constexpr std::size_t kRisksWidth = 30;  // of risk_cells, with the gaps between them

Cells risk_cells(std::string training, std::string test, std::string certificate) {
  return {{std::move(training), 9}, {std::move(test), 6}, {std::move(certificate), 11}};
}

// Without a common time, its cells are left out.
Cells joined(const SweepResults& results, Cells first, const Cells& common, const Cell& time,
             const Cells& best) {
  if (results.common_time) first.insert(first.end(), common.begin(), common.end());
  first.push_back(time);
  first.insert(first.end(), best.begin(), best.end());
  return first;
}

// A user's text may be long, or hold control characters.
std::string shown(const std::string& value) {
  const std::string quoted = in_quotes(value);
  return quoted.substr(1, quoted.size() - 2);
}

std::string line(const Grid& grid, std::string_view name, const std::vector<std::string>& values,
                 const Cells& cells) {
  std::string text = fmt::format("{:<7}", name);
  for (std::size_t i = 0; i < values.size(); ++i) {
    std::size_t width = grid.options[i].size();
    for (const GridPoint& point : grid.points) {
      width = std::max(width, shown(point.values[i]).size());
    }
    text += fmt::format("  {:>{}}", shown(values[i]), width);
  }
  for (const Cell& cell : cells) text += fmt::format("  {:>{}}", cell.text, cell.width);
  return text;
}

std::string fixed(double value) { return std::isnan(value) ? "-" : fmt::format("{:.4f}", value); }

}  // namespace

std::string describe_grid(const SweepResults& results) {
  const Grid& grid = *results.grid;
  const Settings& settings = grid.points.front().request.settings;
  const auto over = [](const std::string& title, std::size_t width) {
    return Cell{fmt::format(" {:-^{}}", " " + title + " ", width - 1), width};
  };
  Cells spans{{"", 7}, {"", 9}};
  if (results.common_time) {
    spans.push_back(over(fmt::format("all at t = {:g}", *results.common_time), kRisksWidth));
  }
  spans.push_back(over("each at its best time", kTimeWidth + 2 + kRisksWidth));
  const Cells risks = risk_cells("training", "test", "certificate");
  return fmt::format(
      "Grid    {} under one delta of {:g}: each has --candidates {}\n{}\n{}\n{}\n",
      counted(grid.points.size(), "run"), settings.delta, settings.candidates,
      results.common_time ? ""
                          : "        They share no time after the start. Set `times` to compare "
                            "them after the same training.\n",
      line(grid, "", std::vector<std::string>(grid.options.size()), spans),
      line(grid, "run", grid.options,
           joined(results, {{"n", 7}, {"beta/n", 9}}, risks, {"t", kTimeWidth}, risks)));
}

std::string describe_swept_run(const SweepResults& results, const SweptRun& run) {
  const auto risks = [](const auto& value) {
    return risk_cells(fixed(value("train_risk")), fixed(value("test_risk")),
                      fixed(rounded_up(value("certificate"))));
  };
  const Cells cells =
      joined(results,
             {{std::to_string(run.result.draws), 7},
              {std::isnan(run.beta()) ? "-" : fmt::format("{:.3g}", run.beta_over_n()), 9}},
             risks([&](const char* name) { return run.at_common_time(name); }),
             {fmt::format("{:g}", run.result.best_time), kTimeWidth},
             risks([&](const char* name) { return run.at_best_time(name); }));
  return line(*results.grid, run.point->name, run.point->values, cells) +
         (run.verdict.refuted ? "  refuted" : "") +
         (run.result.diverged > 0 ? "  diverged\n" : "\n");
}

std::string describe_sweep(const SweepResults& results) {
  const auto is_refuted = [](const SweptRun& run) { return run.verdict.refuted; };
  if (const auto refuted = std::ranges::find_if(results.runs, is_refuted);
      refuted != results.runs.end()) {
    return fmt::format(
        "\n{}: {}\nRely on no other certificate for the same data until the cause is known.\n{}",
        results.grid->title(*refuted->point), refuted->verdict.sentence,
        describe_findings(refuted->result.findings, "Its findings"));
  }
  const SweptRun* best = results.best();
  if (best == nullptr) return "\nNothing is guaranteed: no run has a certificate below 1.\n";
  std::string text = fmt::format(
      "\nThe least certificate is that of {}. The choice among the runs is paid for.\n{}",
      results.grid->title(*best->point), verdict_of(best->result, '\n').sentence + '\n');
  if (results.problems.size() > 1) {
    text += fmt::format(
        "The runs are on {} different problems: their data or their risk differ. Each certificate\n"
        "holds for its own, so the least may only mark the easiest problem, not the best "
        "settings.\n",
        results.problems.size());
  }
  return text + describe_findings(best->result.findings, "Its findings");
}

}  // namespace shoal
