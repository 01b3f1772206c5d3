#include <fmt/core.h>

#include <cmath>
#include <filesystem>
#include <numeric>
#include <random>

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

std::string to_csv(const SavedRun& run, const std::vector<Prediction>& predictions) {
  const bool classes = run.model->classifies();
  const auto number = [](double value) {
    return std::isfinite(value) ? fmt::format("{:.9g}", value) : "";
  };
  const auto cell = [&](double value) {
    return classes ? csv_text_cell(run.data.classes[static_cast<std::size_t>(value)])
                   : number(value);
  };
  std::string text = classes ? "prediction,vote,vote_share\n" : "prediction,mean,std\n";
  for (const Prediction& row : predictions) {
    text += fmt::format("{},{},{}\n", cell(row.drawn), cell(row.combined), number(row.agreement));
  }
  return text;
}

std::string describe_errors(const SavedRun& run, const NewRows& judged) {
  if (judged.labelled == 0) return "";
  const RiskDefinition risk = risk_of(*run.model, run.settings);
  const std::string drawn = risk_figure(risk, judged.drawn_risk);
  if (run.models() == 1 && run.model->classifies()) {
    return fmt::format("On the {} labelled rows here, `prediction` errs on {}.\n", judged.labelled,
                       drawn);
  }
  return fmt::format("On the {} labelled rows here, {}.\n", judged.labelled,
                     run.model->classifies()
                         ? fmt::format("`prediction` errs on {} and `vote` on {}", drawn,
                                       risk_figure(risk, judged.vote_risk))
                         : "the kept models' mean risk is " + drawn);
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
  if (settings.out)
    refuse_to_overwrite(*settings.out, kPredictionsFile, inputs_of(call.config_path(), values));
  const SavedRun run = load_run(folder, settings.time, call.custom);
  const ColumnChoice choice{
      .like = &run.data.columns, .may_lack_target = true, .dialect = settings.columns.dialect};
  if (call.table) refuse_options_of_files(settings);
  const RawTable table =
      call.table ? read_table(*call.table, choice) : read_table(settings.training, choice);
  require_fitting_columns(run, table);

  // With one seed for all calls, whoever predicts a row at a time would always get the same model.
  Predictions made{.seed = values.contains("seed") ? settings.seed : std::random_device{}()};
  made.rows = shoal::predict(run, table, made.seed);
  if (run.model->classifies()) made.classes = run.data.classes;
  const NewRows judged = judge_predictions(run, table, made.rows);
  made.findings = judged.findings;
  made.refuted = is_refuted(judged.findings);
  made.csv = to_csv(run, made.rows);
  const std::string draws =
      run.models() == 1
          ? ""
          : fmt::format("--seed {} repeats these draws; new rows need new ones.\n", made.seed);
  made.summary = fmt::format("{}{}{}{}{}{}", describe_rows(run, table),
                             describe_predictor(run, judged.findings), describe_errors(run, judged),
                             draws, describe_findings(judged.findings, "Findings on these rows"),
                             describe_findings(run.findings, "Findings of the run"));
  if (settings.out) {
    const fs::path file = fs::absolute(*settings.out);
    write_files(file.parent_path(), {{file.filename(), {made.csv}}});
  }
  return made;
}

}  // namespace shoal
