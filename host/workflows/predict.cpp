#include <fmt/format.h>

#include <cmath>
#include <filesystem>
#include <numeric>
#include <random>
#include <ranges>

#include "base/wording.hpp"
#include "config/options.hpp"
#include "config/validation.hpp"
#include "data/read_table.hpp"
#include "data/text.hpp"
#include "io/csv_cell.hpp"
#include "io/output_folder.hpp"
#include "io/overwrite.hpp"
#include "io/own_files.hpp"
#include "io/summary/summary.hpp"
#include "plan/model_plan.hpp"
#include "shoal/errors.hpp"
#include "workflows/predictions.hpp"
#include "workflows/workflows.hpp"

namespace shoal {
namespace {

namespace fs = std::filesystem;

// Only a model that stands alone has its probabilities written.
bool writes_probabilities(const SavedRun& run) {
  return run.model->classifies() && (run.settings.hold_out || run.settings.one_model);
}

std::string csv_header(const SavedRun& run, const RawTable& table) {
  std::vector<std::string> names{"prediction", "mean", "std"};
  if (run.model->classifies()) names = {"prediction", "vote", "vote_share"};
  for (const std::string& label : run.data.classes) {
    if (writes_probabilities(run)) names.push_back("p_" + label);
  }
  for (const TableColumn& column : table.columns.carried | std::views::reverse) {
    if (std::ranges::count(names, column.name) > 0) {
      throw InputError(
          "--carry would give the predictions two columns named " + in_quotes(column.name),
          "Name it once, or rename it in the table");
    }
    names.insert(names.begin(), column.name);
  }
  std::ranges::transform(names, names.begin(), csv_text_cell);
  return fmt::format("{}\n", fmt::join(names, ","));
}

std::string csv_rows(const SavedRun& run, const RawTable& table, const Predictions& made) {
  const std::size_t classes = made.classes.size();
  // A target such as a timestamp needs more digits than a float has, to stay within a tolerance.
  const int digits = run.card_tolerance ? 15 : 9;
  const auto number = [&](double value) {
    return std::isfinite(value) ? fmt::format("{:.{}g}", value, digits) : "";
  };
  const auto cell = [&](double value) {
    return classes > 0 ? csv_text_cell(made.classes[static_cast<std::size_t>(value)])
                       : number(value);
  };
  std::string text;
  for (std::size_t row = 0; row < made.rows.size(); ++row) {
    for (const auto& cells : table.carried_cells) text += csv_text_cell(cells[row]) + ',';
    const auto& [drawn, combined, agreement] = made.rows[row];
    text += fmt::format("{},{},{}", cell(drawn), cell(combined), number(agreement));
    for (std::size_t k = 0; writes_probabilities(run) && k < classes; ++k) {
      text += fmt::format(",{:.6g}", made.probabilities[row * classes + k]);
    }
    text += '\n';
  }
  return text;
}

void note_guarded_cells(const RawTable& table, std::vector<Finding>& findings) {
  std::size_t count = 0;
  for (const auto& cells : table.carried_cells)
    count += std::ranges::count_if(cells, looks_like_formula);
  if (count == 0) return;
  findings.push_back(
      {"formula", fmt::format("An apostrophe now stands before {} that a spreadsheet "
                              "would run as a formula. Remove it before you join on them.",
                              counted(count, "carried cell"))});
}

std::string describe_misses(const SavedRun& run, const NewRows& judged) {
  if (judged.labelled == 0 || run.model->answer != Answer::kQuantity) return "";
  const std::string text = fmt::format(
      "There `prediction` is off by {:.4g} on average, and by {:.4g} in root mean square.",
      judged.absolute_error, std::sqrt(judged.squared_error));
  if (!run.card_tolerance) return text + '\n';
  return text + fmt::format(" It is within ±{} on {:.2f} % of the rows.\n", *run.card_tolerance,
                            100 * judged.within_tolerance);
}

std::string describe_errors(const SavedRun& run, const NewRows& judged) {
  if (judged.labelled == 0) return "";
  const RiskDefinition risk = risk_of(*run.model, run.settings);
  const std::string drawn = risk_figure(risk, judged.drawn_risk);
  if (run.models() == 1 && run.model->classifies()) {
    return fmt::format("On the {} labelled rows here, `prediction` errs on {}.\n", judged.labelled,
                       drawn);
  }
  return fmt::format(
      "On the {} labelled rows here, {}.\n", judged.labelled,
      run.model->classifies()
          ? fmt::format("`prediction` errs on {} and `vote` on {}", drawn,
                        risk_figure(risk, judged.vote_risk))
          : (run.models() == 1 ? "the risk is " : "the kept models' mean risk is ") + drawn);
}

std::string describe_rows(const SavedRun& run, const RawTable& table) {
  std::vector<std::uint32_t> rows(table.rows());
  std::iota(rows.begin(), rows.end(), 0U);
  return fmt::format("Data    {}: {}; {}\n{}", table.source, table.format,
                     counted(table.rows(), "row"),
                     describe_gaps(run.data, count_gaps(table, rows, run.data)));
}

}  // namespace

Predictions workflows::predict(const fs::path& folder, const Call& call) {
  const auto [settings, values] = call.request();
  if (folder.empty() || !settings.training.data) {
    throw InputError("predict needs a run's folder and new rows", "Write: predict DIR --data FILE");
  }
  const Inputs inputs = inputs_of(call.config_path(), values);
  if (settings.out && is_input(*settings.out, inputs)) {
    refuse_to_overwrite(*settings.out, kPredictionsFile, inputs);
  }
  const SavedRun run = load_run(folder, settings.time, call.custom);
  const ColumnChoice choice{.like = &run.data.columns,
                            .may_lack_target = true,
                            .dialect = settings.columns.dialect,
                            .carry = settings.columns.carry};
  if (call.table) refuse_options_of_files(settings);
  const RawTable table =
      call.table ? read_memory_table(*call.table, choice) : read_table(settings.training, choice);
  require_fitting_columns(run, table);
  const std::string header = csv_header(run, table);
  if (settings.out) {
    refuse_to_overwrite(*settings.out, kPredictionsFile, inputs, header);
  }

  // With one seed for all calls, whoever predicts a row at a time would always get the same model.
  Predictions made =
      shoal::predict(run, table, values.contains("seed") ? settings.seed : std::random_device{}());
  const NewRows judged = judge_predictions(run, table, made.rows);
  made.findings = judged.findings;
  note_guarded_cells(table, made.findings);
  made.refuted = is_refuted(judged.findings);
  made.csv = header + csv_rows(run, table, made);
  const std::string draws =
      run.models() == 1
          ? ""
          : fmt::format("--seed {} repeats these draws; new rows need new ones.\n", made.seed);
  made.summary = fmt::format("{}{}{}{}{}{}", describe_rows(run, table),
                             describe_predictor(run, judged.findings),
                             describe_errors(run, judged) + describe_misses(run, judged), draws,
                             describe_findings(made.findings, "Findings on these rows"),
                             describe_findings(run.findings, "Findings of the run"));
  if (settings.out) {
    const fs::path file = fs::absolute(*settings.out);
    write_files(file.parent_path(), {{file.filename(), {made.csv}}});
  }
  return made;
}

}  // namespace shoal
