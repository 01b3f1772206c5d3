#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "api/contents.hpp"
#include "data/text.hpp"
#include "io/destination.hpp"
#include "io/run_folder.hpp"

namespace shoal {
namespace {

const Result& result_of(const Outcome& outcome) { return Outcome::Contents::of(outcome).result; }

const Column& column_of(const Outcome& outcome, const std::string& name) {
  const std::vector<Column>& columns = result_of(outcome).curves.columns;
  const auto found = std::ranges::find(columns, name, &Column::name);
  if (found != columns.end()) return *found;
  throw InputError("no curve is named " + in_quotes(name), "Outcome::curves() lists the names");
}

std::vector<double> along(const Outcome& outcome, const Column& column, double Estimate::* part) {
  std::vector<double> numbers(result_of(outcome).curves.times.size());
  for (std::size_t time = 0; time < numbers.size(); ++time) numbers[time] = column.at(time).*part;
  return numbers;
}

}  // namespace

std::vector<double> Outcome::times() const { return result_of(*this).curves.times; }

std::size_t Outcome::best() const { return result_of(*this).best; }

std::optional<double> Outcome::certificate() const {
  const double value = column_of(*this, "certificate").at(best()).mean;
  return std::isnan(value) || refuted() ? std::nullopt : std::optional(value);
}

std::vector<std::string> Outcome::curves() const {
  const std::vector<Column>& columns = result_of(*this).curves.columns;
  std::vector<std::string> names(columns.size());
  std::ranges::transform(columns, names.begin(), &Column::name);
  return names;
}

std::vector<double> Outcome::values(const std::string& curve) const {
  return along(*this, column_of(*this, curve), &Estimate::mean);
}

std::vector<double> Outcome::standard_errors(const std::string& curve) const {
  const Column& column = column_of(*this, curve);
  const bool has_them = column.error_bar != ErrorBar::kNone;
  return along(*this, has_them ? column : Column{}, &Estimate::standard_error);
}

CurveKind Outcome::kind(const std::string& curve) const {
  const Column& column = column_of(*this, curve);
  if (!column.is_given()) return CurveKind::kNotGiven;
  switch (column.kind) {
    case ColumnKind::kMeasured:
      return CurveKind::kMeasured;
    case ColumnKind::kCertified:
      return CurveKind::kCertified;
    case ColumnKind::kConditional:
      return CurveKind::kConditional;
    case ColumnKind::kEstimated:
    case ColumnKind::kTrueKl:
      break;
  }
  return CurveKind::kEstimated;
}

std::string Outcome::note(const std::string& curve) const {
  const Column& column = column_of(*this, curve);
  return column.note.empty() ? column.why_partly_empty : column.note;
}

std::size_t Outcome::parameters() const { return Contents::of(*this).plan.problem.dimension; }

std::vector<float> Outcome::samples(std::size_t index) const {
  const Result& result = result_of(*this);
  const std::size_t count = result.curves.times.size();
  if (index >= count) {
    throw InputError(fmt::format("samples({}) asks past the run's {} times", index, count),
                     "Give it an index into times()");
  }
  const std::size_t each = result.samples.size() / count;
  const auto part = std::span(result.samples).subspan(index * each, each);
  return {part.begin(), part.end()};
}

std::vector<NamedArray> Outcome::densities() const { return result_of(*this).densities; }

std::vector<Finding> Outcome::findings() const { return result_of(*this).findings; }

std::vector<std::string> Outcome::warnings() const {
  return texts_of(Contents::of(*this).plan.findings);
}

bool Outcome::refuted() const { return result_of(*this).refuted(); }

std::uint64_t Outcome::diverged() const { return result_of(*this).diverged; }

void Outcome::save(const std::filesystem::path& folder) const {
  if (folder.empty()) throw InputError("the folder to save to has no name", "Give it one");
  const Destination locked(folder);
  const Contents& contents = Contents::of(*this);
  replace_run(contents.plan, contents.result, folder, contents.provenance(folder), contents.inputs);
}

}  // namespace shoal
