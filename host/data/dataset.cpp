#include "data/dataset.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include "base/wording.hpp"
#include "data/leaks.hpp"
#include "data/survey.hpp"
#include "data/text.hpp"

namespace shoal {
namespace {

std::string scope_of(const RawTable& table) {
  const Grouping& grouping = table.columns.grouping;
  std::string scope(kPlainScope);
  if (grouping.column) {
    scope = fmt::format(
        "averaged over unseen values of column {}, each counting once{}, if those and the table's "
        "are independent draws from one source.",
        table.shown(grouping.column->name), grouping.copies ? " and copies merged" : "");
  } else if (grouping.copies) {
    scope =
        "averaged over unseen distinct rows, each counting once, if those and the table's distinct "
        "rows are independent draws from one source.";
  }
  if (table.rows_without_target > 0) {
    scope += fmt::format(" Only rows that have a target are covered: the table has {} without one.",
                         counted(table.rows_without_target, "row"));
  }
  if (!table.ordered) return scope;
  return fmt::format(
      "{} That source ends where the test rows begin, by {}: no later row is covered.", scope,
      table.time_name);
}

// Then errors change along the file only because the target does.
bool is_sorted_by_target(std::span<const double> values, std::size_t classes) {
  constexpr std::size_t kRunsOfEachClass = 2;
  std::size_t rises = 0;
  std::size_t falls = 0;
  for (std::size_t row = 1; row < values.size(); ++row) {
    rises += values[row] > values[row - 1] ? 1 : 0;
    falls += values[row] < values[row - 1] ? 1 : 0;
  }
  return std::min(rises, falls) == 0 || rises + falls < kRunsOfEachClass * classes;
}

Timeline timeline_of(const RawTable& table, const Targets& targets, const Arrangement& arranged) {
  const std::size_t rows = table.rows() - table.test_rows;
  const bool dated = !table.times.empty();
  Timeline timeline{.name = table.time_name};
  if (!dated &&
      is_sorted_by_target(std::span(targets.values).first(rows), targets.classes.size())) {
    return timeline;
  }
  for (std::uint32_t draw = 0; draw < arranged.ends.size(); ++draw) {
    const std::uint32_t row = arranged.order[arranged.rows_of(draw).first];
    timeline.times.push_back(row >= rows ? NAN : (dated ? table.times[row] : row));
  }
  return timeline;
}

// The prior rows must show that such a column holds categories, since they alone set the encoding.
void require_words_in_prior_rows(const RawTable& table, std::span<const std::uint32_t> prior_rows) {
  for (std::size_t i = 0; i < table.columns.features.size(); ++i) {
    const TableColumn& column = table.columns.features[i];
    if (column.content != Content::kMixed) continue;
    std::vector<std::string> cells;
    for (const std::size_t row : prior_rows) {
      const double code = table.feature(row, i);
      if (!std::isnan(code)) cells.push_back(column.words[static_cast<std::size_t>(code)]);
    }
    if (cells.empty() || survey_cells(cells).words > 0) continue;
    throw InputError(
        fmt::format("{}: column {} has only numbers in the prior rows, and words in others",
                    table.source, table.shown(column.name)),
        fmt::format("Say --categorical {0} or --ignore {0}, or replace the words",
                    column.index + 1));
  }
}

void count_classes(Dataset& data) {
  if (data.classes.empty()) return;
  data.class_rows.resize(data.classes.size());
  const auto count = [&](std::size_t begin, std::size_t end) {
    for (std::size_t row = begin; row < end; ++row) ++data.class_rows[data.class_of(row)];
  };
  count(0, data.split.prior);
  for (std::size_t i = 0; i < data.classes.size(); ++i) {
    if (data.class_rows[i] == 0) data.classes_without_prior_rows.push_back(data.classes[i]);
  }
  count(data.split.prior, data.order.size());
}

// Two classes always make one model, but each further one adds an output.
void warn_of_rare_classes(Dataset& data) {
  if (data.classes.size() <= 2 || data.split.prior == 0) return;
  std::vector<std::string> rare;
  for (std::size_t i = 0; i < data.classes.size(); ++i) {
    if (std::ranges::count(data.classes_without_prior_rows, data.classes[i]) == 0) continue;
    rare.push_back(fmt::format("{} ({} row{})", in_quotes(data.classes[i]), data.class_rows[i],
                               data.class_rows[i] == 1 ? "" : "s"));
  }
  if (rare.empty()) return;
  constexpr std::size_t kMostShown = 6;
  const bool more = rare.size() > kMostShown;
  rare.resize(std::min(rare.size(), kMostShown));
  data.findings.push_back(
      {"rare_class",
       fmt::format("No prior row has the label {}{}. Check that it is no slip: the certificate "
                   "takes the list of classes as known beforehand.",
                   fmt::join(rare, " or "), more ? ", among others" : "")});
}

}  // namespace

ClassShare Dataset::commonest_class(RowRange some) const {
  std::vector<double> weights(classes.size());
  some.for_each([&](std::uint32_t draw) {
    const RowRange rows = rows_of(draw);
    rows.for_each([&](std::size_t row) { weights[class_of(row)] += 1.0 / rows.count; });
  });
  const auto most = std::ranges::max_element(weights);
  return {classes[most - weights.begin()], *most / some.count};
}

std::vector<std::uint32_t> Dataset::rows_standing_for(RowRange some) const {
  std::vector<std::uint32_t> rows;
  some.for_each([&](std::uint32_t draw) {
    const RowRange own = rows_of(draw);
    RowRange{own.first, columns.grouping.column ? own.count : 1}.for_each(
        [&](std::uint32_t row) { rows.push_back(row); });
  });
  return rows;
}

std::vector<std::uint32_t> Dataset::copies_to_balance(std::span<const std::uint32_t> rows) const {
  constexpr std::size_t kMostGrowth = 8;
  std::vector<std::vector<std::uint32_t>> by_class(classes.size());
  for (const std::uint32_t row : rows) by_class[class_of(row)].push_back(row);
  std::size_t quota = 0;
  for (const auto& own : by_class) quota = std::max(quota, own.size());
  quota = std::min(quota, kMostGrowth * rows.size() / classes.size());
  std::vector<std::uint32_t> copies;
  for (const auto& own : by_class) {
    for (std::size_t i = own.size(); !own.empty() && i < quota; ++i) {
      copies.push_back(own[i % own.size()]);
    }
  }
  return copies;
}

double Dataset::largest_row_norm() const {
  double largest = 0;
  for (std::size_t row = 0; row < split.training_rows().count; ++row) {
    largest = std::max(largest, matrix->squared_length(row));
  }
  return std::sqrt(largest);
}

Matrix rows_of_matrix(const Matrix& all, std::span<const std::uint32_t> rows) {
  Matrix some{.width = all.width, .usual_values = all.usual_values};
  if (all.is_sparse()) some.starts = {0};
  for (const std::size_t row : rows) {
    some.targets.push_back(all.targets[row]);
    if (all.is_sparse()) {
      some.values.insert(some.values.end(), all.values.begin() + all.starts[row],
                         all.values.begin() + all.starts[row + 1]);
      some.starts.push_back(static_cast<std::uint32_t>(some.values.size()));
    } else {
      const float* first = &all.features[row * row_stride(all.width)];
      some.features.insert(some.features.end(), first, first + row_stride(all.width));
    }
  }
  return some;
}

Matrix scaled_matrix(const RawTable& table, const std::vector<double>& targets,
                     const std::vector<std::uint32_t>& order, const Dataset& data, bool bias,
                     unsigned threads) {
  return encode_rows(table, order, data, targets, data.target_scaling, bias, threads);
}

Dataset prepare_dataset(const RawTable& table, Targets targets, const Preparation& preparation,
                        std::uint64_t seed, unsigned threads) {
  Dataset data;
  static_cast<Arrangement&>(data) = arrange(table, preparation, seed);
  data.source = table.source;
  data.format = table.format;
  data.test_source = table.test_source;
  data.test_format = table.test_format;
  data.findings = table.findings;
  data.findings.insert(data.findings.end(), targets.findings.begin(), targets.findings.end());
  if (preparation.only_prior_rows) {
    data.order.resize(data.split.prior);
    data.ends.resize(data.draws.prior);
    data.split = {data.split.prior};
    data.draws = {data.draws.prior};
  } else if (auto leak = find_leaks(table, targets, data)) {
    data.findings.push_back(*std::move(leak));
  }
  data.scope = scope_of(table);
  data.timeline = timeline_of(table, targets, data);
  data.test_lacks_groups = table.lacks_groups;
  data.classes = targets.classes;
  const auto& order = data.order;
  if (preparation.label_noise) add_label_noise(targets, *preparation.label_noise, seed);

  const std::span prior_rows(order.data(), data.split.prior);
  require_words_in_prior_rows(table, prior_rows);
  if (table.columns.sparse) require_room_for_indices(table, prior_rows, order.size(), preparation);
  // Filters take the pixels as they are.
  static_cast<Encoding&>(data) = learn_encoding(
      table, prior_rows,
      preparation.filters.empty() ? preparation
                                  : Preparation{.standardize = false, .plain_inputs = true});
  data.columns.reading = table.columns.reading;
  learn_maps(data, table, prior_rows, preparation);
  if (preparation.standardize && targets.scalable) {
    std::vector<double> values;
    for (const std::size_t row : prior_rows) values.push_back(targets.values[row]);
    data.target_scaling = standardizing(values);
  }
  data.matrix = std::make_shared<const Matrix>(
      scaled_matrix(table, targets.values, order, data, preparation.bias, threads));
  data.gaps = count_gaps(table, order, data);
  count_classes(data);
  warn_of_rare_classes(data);
  return data;
}

}  // namespace shoal
