#include "analysis/findings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <utility>

#include "analysis/columns.hpp"
#include "analysis/refutation.hpp"
#include "analysis/row_risks.hpp"
#include "base/wording.hpp"
#include "data/text.hpp"
#include "plan/model_plan.hpp"

namespace shoal {
namespace {

constexpr RiskDefinition kErrorRate{.is_error_rate = true};

// At the best time, by row. Empty if no model is kept, or one has diverged.
std::vector<double> kept_risks(const Plan& plan, const Result& result, const Progress& progress) {
  const std::size_t each = plan.saved_chains() * plan.problem.dimension;
  const auto models = std::span(result.samples).subspan(result.best * each, each);
  const bool finite = std::ranges::all_of(models, [](float one) { return std::isfinite(one); });
  if (models.empty() || !finite) return {};
  return mean_row_risks(plan.problem, models, plan.settings.device, progress);
}

std::optional<Finding> unchecked(const Plan& plan) {
  const bool dated = !plan.data.timeline.name.empty();
  if (plan.kept_chains > 0 || (!dated && !plan.data.columns.grouping.any())) return std::nullopt;
  return Finding{"unchecked", fmt::format("With --keep 0, the certificate is not compared with {}.",
                                          dated ? "the latest rows" : "the plain mean over rows")};
}

// A large group counts once in the claim, however many of the rows it has.
std::optional<Finding> row_share(const Plan& plan, const Result& result,
                                 std::span<const double> risks) {
  if (risks.empty() || !plan.data.columns.grouping.any()) return std::nullopt;
  const double mean = std::reduce(risks.begin(), risks.end()) / static_cast<double>(risks.size());
  const RiskDefinition risk = risk_of(plan.model(), plan.settings);
  if (mean > result.at_best("certificate")) {
    return Finding{kRowShare, fmt::format("Counted row by row, repeats included, the {} on the "
                                          "training table is higher: {}.",
                                          risk.is_error_rate ? "error rate" : "risk",
                                          risk_figure(risk, mean))};
  }
  return std::nullopt;
}

std::optional<Finding> divergence(const Plan& plan, const Result& result) {
  if (result.diverged == 0) return std::nullopt;
  return Finding{kDiverged,
                 divergence_sentence(result.diverged, plan.chains, result.first_diverged_step,
                                     plan.step().has_ledger())};
}

std::optional<Finding> stuck_sampler(const Plan& plan, const Result& result) {
  constexpr double kLeastAcceptance = 0.01;
  double sum = 0;
  double times = 0;
  for (const Estimate& acceptance : result.curves.column("acceptance").values) {
    if (std::isnan(acceptance.mean)) continue;
    sum += acceptance.mean;
    ++times;
  }
  if (sum >= kLeastAcceptance * times) return std::nullopt;
  return Finding{"stuck", fmt::format("The chains hardly move: they accept {:.2f} % of their "
                                      "proposals. {}",
                                      100 * sum / times,
                                      plan.settings.step.eta
                                          ? "Lower --eta, or leave it out so that a pilot sets it."
                                          : "Lower --beta, or reach it slowly with --anneal.")};
}

std::optional<Finding> no_better_than_a_guess(const Plan& plan, const Result& result) {
  const Dataset& data = plan.data;
  const bool certified = plan.is_certified();
  const char* measured = data.split.test > 0 ? "test_risk" : "train_risk";
  const double risk = result.at_best(certified ? "certificate" : measured);
  // The second is the blind guess of certify, which reads no test row.
  for (const auto& [draws, which] :
       {std::pair{RowRange{0, static_cast<std::uint32_t>(data.ends.size())}, ""},
        {data.draws.certified_rows(), " of the certified rows"}}) {
    const ClassShare commonest = data.commonest_class(draws);
    if (risk < 1 - commonest.share) continue;
    return Finding{
        "no_better",
        fmt::format("Always answering {} errs on {}{}, and the {} no better.",
                    in_quotes(commonest.label), risk_figure(kErrorRate, 1 - commonest.share), which,
                    certified ? "certificate is" : "models are")};
  }
  return std::nullopt;
}

Finding class_errors(const Plan& plan, std::span<const double> risks) {
  const Dataset& data = plan.data;
  const char* certified = plan.settings.hold_out ? "the held-out rows" : "the training rows";
  std::vector<ClassErrors> classes(data.classes.begin(), data.classes.end());
  const bool tested = data.split.test > 0;
  (tested ? data.split.test_rows() : data.split.certified_rows()).for_each([&](std::size_t row) {
    ClassErrors& own = classes[data.class_of(row)];
    own.errors += risks[row];
    ++own.rows;
  });
  return describe_class_errors(std::move(classes), tested ? "the test rows" : certified);
}

}  // namespace

Finding describe_class_errors(std::vector<ClassErrors> classes, std::string_view rows) {
  constexpr std::size_t kMostShown = 30;
  const auto rate = [](const ClassErrors& one) {
    return one.errors / static_cast<double>(one.rows);
  };
  std::erase_if(classes, [](const ClassErrors& one) { return one.rows == 0; });
  const bool many = classes.size() > kMostShown;
  if (many) {
    std::ranges::stable_sort(classes, std::greater{}, rate);
    classes.erase(classes.begin() + kMostShown, classes.end());
  }
  std::vector<std::string> parts;
  parts.reserve(classes.size());
  for (const ClassErrors& one : classes) {
    parts.push_back(fmt::format("{} {} of {}", in_quotes(one.label),
                                risk_figure(kErrorRate, rate(one)), counted(one.rows, "row")));
  }
  return {"class_errors",
          fmt::format("The error within {}, measured on {}: {}.",
                      many ? "the worst classes" : "each class", rows, fmt::join(parts, "; "))};
}

std::vector<Finding> findings_of(const Plan& plan, const Result& result, const Progress& progress) {
  const std::vector<double> risks = kept_risks(plan, result, progress);
  std::vector<Finding> findings;
  const auto add = [&](std::optional<Finding> finding) {
    if (finding) findings.push_back(*std::move(finding));
  };
  add(check_test_rows(plan, result));
  // Under --order-by the test rows are the latest, and may have said it all.
  if (findings.empty() || plan.settings.columns.order_by.empty()) {
    add(risks.empty() ? unchecked(plan) : check_latest_rows(plan, result, risks));
  }
  add(row_share(plan, result, risks));
  add(divergence(plan, result));
  add(stuck_sampler(plan, result));
  for (Finding& finding : sampler_findings(plan, result)) add(std::move(finding));
  const bool classifies = risk_of(plan.model(), plan.settings).is_error_rate;
  if (classifies && !plan.settings.balanced) add(no_better_than_a_guess(plan, result));
  if (result.card && !plan.settings.balanced) add(neglected_class(*result.card));
  findings.insert(findings.end(), plan.findings.begin(), plan.findings.end());
  if (classifies && !risks.empty()) add(class_errors(plan, risks));
  return findings;
}

}  // namespace shoal
