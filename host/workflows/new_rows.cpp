#include "workflows/predictions.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "analysis/findings.hpp"
#include "analysis/refutation.hpp"
#include "analysis/row_risks.hpp"
#include "base/wording.hpp"
#include "data/text.hpp"
#include "plan/model_plan.hpp"
#include "shoal/errors.hpp"

namespace shoal {
namespace {

// A class's place among the run's, or the quantity. NaN if the run knows no such label.
double value_of_label(const SavedRun& run, const std::string& label) {
  const auto& classes = run.data.classes;
  if (classes.empty()) return parse_number(label).value_or(NAN);
  const auto& positive = run.settings.positive;
  const SpellingRule rule = run.data.columns.reading.spellings;
  const auto matches = [&](const std::string& other) { return same_label(label, other, rule); };
  if (!positive.empty()) return std::ranges::any_of(positive, matches) ? 1 : 0;
  const auto found = std::ranges::find_if(classes, [&](const std::string& name) {
    return matches(name) && (rule || !may_differ(label, name));
  });
  return found == classes.end() ? NAN : static_cast<double>(found - classes.begin());
}

struct Labelled {
  std::vector<std::uint32_t> rows;
  std::vector<double> values;  // by row of the table
};

Labelled labelled_rows(const SavedRun& run, const RawTable& table, std::vector<Finding>& findings) {
  Labelled known{.values = std::vector<double>(table.rows())};
  std::map<std::string, double> seen;
  std::size_t unknown_rows = 0;
  for (std::uint32_t row = 0; row < table.rows(); ++row) {
    if (table.targets[row].empty()) continue;
    const auto [entry, is_new] = seen.try_emplace(table.targets[row]);
    if (is_new) entry->second = value_of_label(run, entry->first);
    known.values[row] = entry->second;
    if (std::isnan(entry->second)) {
      ++unknown_rows;
    } else {
      known.rows.push_back(row);
    }
  }
  if (unknown_rows == 0) return known;
  std::vector<std::string> unknown;
  for (const auto& [label, value] : seen) {
    if (std::isnan(value)) unknown.push_back(label);
  }
  const auto& classes = run.data.classes;
  findings.push_back(
      {"unknown_labels",
       fmt::format("The labels {} are unknown to the run, whose own are {}. No error is counted on "
                   "the {} with them. Spell the labels as the training table does.",
                   quoted_list(unknown), classes.empty() ? "numbers" : quoted_list(classes),
                   counted(unknown_rows, "row"))});
  return known;
}

// Of a regression or a user's model, whose risk no answer shows.
std::vector<double> model_risks(const SavedRun& run, const RawTable& table, Labelled known) {
  if (!run.data.classes.empty()) std::ranges::replace(known.values, 0.0, -1.0);
  Problem problem{.matrix = std::make_shared<const Matrix>(scaled_matrix(
                      table, known.values, known.rows, run.data, run.settings.preparation.bias))};
  set_model(problem, *run.model, run.settings, run.data);
  if (run.model->hidden_layers) problem.layers = run.layers;
  problem.dimension = run.dimension;
  return mean_row_risks(problem, run.weights);
}

void measure_misses(const SavedRun& run, const Labelled& known,
                    std::span<const Prediction> predictions, NewRows& judged) {
  const double share = 1 / static_cast<double>(known.rows.size());
  for (const std::uint32_t row : known.rows) {
    const double miss = std::abs(predictions[row].drawn - known.values[row]);
    judged.absolute_error += share * miss;
    judged.squared_error += share * miss * miss;
    judged.within_tolerance += miss <= run.card_tolerance ? share : 0;
  }
}

// Each group counts once, as in the certificate.
Sampled mean_over_groups(const RawTable& table, std::span<const std::uint32_t> rows,
                         std::span<const double> risks) {
  std::vector<Sampled> groups(table.rows());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    groups[table.group_of(rows[i])].add(risks[i]);
  }
  Sampled all;
  for (const Sampled& group : groups) {
    if (group.draws > 0) all.add(group.mean);
  }
  return all;
}

// Under --positive, a class's name lists its labels.
bool is_label_of(const SavedRun& run, const std::string& label) {
  if (run.settings.positive.empty()) return !std::isnan(value_of_label(run, label));
  for (const std::string& name : run.data.classes) {
    for (std::size_t begin = 0, end = 0; end != std::string::npos; begin = end + 1) {
      end = name.find('|', begin);
      if (same_label(label, name.substr(begin, end - begin), Spellings::kMerge)) return true;
    }
  }
  return false;
}

bool first_input_counts_rows(const RawTable& table) {
  constexpr std::size_t kFewestRows = 5;
  const auto& features = table.columns.features;
  if (table.rows() < kFewestRows || features.size() < 2 || features.front().is_text()) return false;
  for (std::size_t row = 1; row < table.rows(); ++row) {
    if (table.feature(row, 0) != table.feature(row - 1, 0) + 1) return false;
  }
  return true;
}

}  // namespace

void require_fitting_columns(const SavedRun& run, const RawTable& table) {
  const Columns& columns = table.columns;
  const bool by_name = columns.named && run.data.columns.named;
  if (by_name || !columns.target || !columns.reading.dialect.separator) return;
  const std::string remedy =
      run.data.columns.named
          ? "Add a header with the training table's names, or give only the inputs, in their order"
          : "Give the training table's columns, or only the inputs, in their order";
  std::map<std::string, std::size_t> labels;
  for (const std::string& label : table.targets) ++labels[label];
  labels.erase("");
  std::size_t known = 0;
  std::vector<std::string> unknown;
  for (const auto& [label, rows] : labels) {
    if (is_label_of(run, label)) {
      known += rows;
    } else {
      unknown.push_back(label);
    }
  }
  if (2 * known < table.rows() - std::ranges::count(table.targets, "")) {
    throw InputError(fmt::format("{}: by its place, column {} would be the target, but it holds no "
                                 "labels of the run: {}",
                                 table.source, columns.target->index + 1, quoted_list(unknown)),
                     remedy);
  }
  // Any number may be a quantity's value, so only the other end of the row can tell.
  if (!run.data.classes.empty() || !first_input_counts_rows(table)) return;
  throw InputError(
      fmt::format("{}: by its place, column {} would be an input, but it counts the rows",
                  table.source, columns.features.front().index + 1),
      remedy);
}

NewRows judge_predictions(const SavedRun& run, const RawTable& table,
                          std::span<const Prediction> predictions) {
  NewRows judged{.findings = table.findings};
  const Labelled known = labelled_rows(run, table, judged.findings);
  judged.labelled = known.rows.size();
  if (known.rows.empty()) return judged;

  std::vector<double> risks;
  if (run.model->classifies()) {
    std::vector<ClassErrors> classes(run.data.classes.begin(), run.data.classes.end());
    for (const std::uint32_t row : known.rows) {
      ClassErrors& own = classes[static_cast<std::size_t>(known.values[row])];
      own.errors += risks.emplace_back(predictions[row].drawn == known.values[row] ? 0 : 1);
      ++own.rows;
      judged.vote_risk += predictions[row].combined == known.values[row] ? 0 : 1;
    }
    judged.vote_risk /= static_cast<double>(judged.labelled);
    judged.findings.push_back(describe_class_errors(std::move(classes), "these rows"));
  } else {
    risks = model_risks(run, table, known);
    measure_misses(run, known, predictions, judged);
  }
  for (const double risk : risks) judged.drawn_risk += risk / static_cast<double>(risks.size());

  if (!run.certificate_kept || table.lacks_groups) return judged;
  const bool grouped = !table.groups.empty();
  Sampled sampled = mean_over_groups(table, known.rows, risks);
  sampled.binary = run.model->classifies() && !grouped;
  const RiskDefinition risk = risk_of(*run.model, run.settings);
  if (auto refuted = check_new_rows(sampled, risk, *run.certificate_kept, grouped)) {
    judged.findings.push_back(*std::move(refuted));
  }
  return judged;
}

}  // namespace shoal
