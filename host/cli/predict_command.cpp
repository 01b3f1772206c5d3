#include <fmt/core.h>

#include <cmath>
#include <cstdio>
#include <filesystem>
#include <numeric>
#include <random>

#include "base/wording.hpp"
#include "cli/commands.hpp"
#include "cli/options.hpp"
#include "cli/overwrite.hpp"
#include "cli/reading_summary.hpp"
#include "cli/summary.hpp"
#include "data/read_table.hpp"
#include "data/text.hpp"
#include "io/csv_cell.hpp"
#include "io/output_folder.hpp"
#include "io/own_files.hpp"
#include "plan/model_plan.hpp"
#include "shoal/errors.hpp"
#include "workflows/new_rows.hpp"

namespace shoal::cli {
namespace {

namespace fs = std::filesystem;

std::string to_csv(const SavedRun& run, const std::vector<Prediction>& predictions) {
  const bool classes = predicts_classes(run);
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
  return fmt::format("On the {} labelled rows here, {}.\n", judged.labelled,
                     predicts_classes(run) ? fmt::format("`prediction` errs on {} and `vote` on {}",
                                                         drawn, risk_figure(risk, judged.vote_risk))
                                           : "the kept models' mean risk is " + drawn);
}

std::string describe_rows(const SavedRun& run, const RawTable& table) {
  std::vector<std::uint32_t> rows(table.rows());
  std::iota(rows.begin(), rows.end(), 0U);
  return fmt::format("Data    {}: {}; {}\n{}", table.source, table.format,
                     counted(table.rows(), "row"),
                     describe_gaps(run.data, count_gaps(table, rows, run.data)));
}

// These options mean what they do for a run.
Dialect dialect_in(const Values& options) {
  RunRequest request;
  for (const char* name : {"header", "separator", "decimal"}) {
    if (options.contains(name)) find_option(name)->apply(request, options.at(name));
  }
  return request.settings.columns.dialect;
}

}  // namespace

ExitStatus predict_command(const std::optional<std::string>& folder, const Values& options,
                           const CustomModel* custom) {
  const auto given = [&](const char* name, auto read) -> std::optional<decltype(read(Value{}))> {
    const auto found = options.find(name);
    return found == options.end() ? std::nullopt : std::optional(read(found->second));
  };
  const auto text = [](const Value& value) { return value.text(); };
  const TableFiles files{given("data", text), given("labels", text)};
  if (!folder || !files.data) {
    throw InputError("predict needs a run's folder and new rows", "Write: predict DIR --data FILE");
  }
  const auto out = given("out", text);
  const fs::path from = *folder;
  if (out) refuse_to_overwrite(*out, kPredictionsFile, inputs_of(std::nullopt, options));
  // With one seed for all calls, whoever predicts a row at a time would always get the same model.
  const auto seed = given("seed", [](const Value& value) {
                      return value.count();
                    }).value_or(std::random_device{}());
  const SavedRun run =
      load_run(from, given("time", [](const Value& value) { return value.number(); }), custom);
  const RawTable table = read_table(
      files, {.like = &run.data.columns, .may_lack_target = true, .dialect = dialect_in(options)});
  const auto predictions = predict(run, table, seed);
  const NewRows judged = judge_predictions(run, table, predictions);

  const std::string csv = to_csv(run, predictions);
  if (out) {
    const fs::path file = fs::absolute(*out);
    write_files(file.parent_path(), {{file.filename(), {csv}}});
  } else if (std::fwrite(csv.data(), 1, csv.size(), stdout) != csv.size() ||
             std::fflush(stdout) != 0) {
    throw SystemError("cannot write the predictions", "Check the free space where they go");
  }
  fmt::print(out ? stdout : stderr,
             "{}{}{}--seed {} repeats these draws; new rows need new ones.\n{}{}",
             describe_rows(run, table), describe_predictor(run, judged.findings),
             describe_errors(run, judged), seed,
             describe_findings(judged.findings, "Findings on these rows"),
             describe_findings(run.findings, "Findings of the run"));
  return is_refuted(judged.findings) ? ExitStatus::kRefuted : ExitStatus::kDone;
}

}  // namespace shoal::cli
