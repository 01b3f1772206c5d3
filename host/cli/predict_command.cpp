#include <fmt/core.h>

#include <cmath>
#include <cstdio>
#include <filesystem>
#include <numeric>
#include <random>

#include "cli/commands.hpp"
#include "cli/options.hpp"
#include "cli/overwrite.hpp"
#include "cli/reading_summary.hpp"
#include "cli/summary.hpp"
#include "data/read_table.hpp"
#include "data/text.hpp"
#include "report/csv_cell.hpp"
#include "report/output_folder.hpp"
#include "report/own_files.hpp"
#include "report/wording.hpp"
#include "run/predict.hpp"
#include "shoal/errors.hpp"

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

std::string describe_errors(const SavedRun& run, const RawTable& table,
                            const std::vector<Prediction>& predictions) {
  std::size_t labelled = 0;
  double drawn = 0;
  double voted = 0;
  for (std::size_t row = 0; row < table.rows() && predicts_classes(run); ++row) {
    if (table.targets[row].empty()) continue;
    const auto error = [&](double answer) {
      return is_of_class(run, table.targets[row], static_cast<std::size_t>(answer)) ? 0 : 1;
    };
    ++labelled;
    drawn += error(predictions[row].drawn);
    voted += error(predictions[row].combined);
  }
  if (labelled == 0) return "";
  const double percent = 100 / static_cast<double>(labelled);
  return fmt::format(
      "On the {} labelled rows here, `prediction` errs on {:.2f} % and `vote` on {:.2f} %.\n",
      labelled, drawn * percent, voted * percent);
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
                           const OwnModel* own) {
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
      load_run(from, given("time", [](const Value& value) { return value.number(); }), own);
  const RawTable table = read_table(
      files, {.like = &run.data.columns, .may_lack_target = true, .dialect = dialect_in(options)});
  for (const auto& warning : table.warnings) fmt::print(stderr, "shoal: warning: {}\n", warning);
  const auto predictions = predict(run, table, seed);

  const std::string csv = to_csv(run, predictions);
  if (out) {
    const fs::path file = fs::absolute(*out);
    write_files(file.parent_path(), {{file.filename(), {csv}}});
  } else if (std::fwrite(csv.data(), 1, csv.size(), stdout) != csv.size() ||
             std::fflush(stdout) != 0) {
    throw SystemError("cannot write the predictions", "Check the free space where they go");
  }
  fmt::print(out ? stdout : stderr,
             "{}{}{}--seed {} repeats these draws; new rows need new ones.\n",
             describe_rows(run, table), describe_predictor(run),
             describe_errors(run, table, predictions), seed);
  return ExitStatus::kDone;
}

}  // namespace shoal::cli
