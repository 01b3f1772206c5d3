#include "analysis/refutation.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "base/wording.hpp"
#include "plan/model_plan.hpp"

namespace shoal {
namespace {

// The chances of a false alarm. A run's sum to 9e-4.
constexpr double kTestRowsAlpha = 4e-4;
constexpr double kScoringAlpha = 1e-4;
constexpr double kWindowAlpha = 1e-4;
constexpr std::array kLatestShares{0.2, 0.1, 0.05, 0.02};
constexpr double kNewRowsAlpha = 5e-4;

constexpr std::string_view kLikelyCauses =
    "Likely causes: these rows come from another source or a later time, or rows belong together "
    "in groups that --group must name.";

std::string measured(const RiskDefinition& risk, const Sampled& sampled, bool grouped) {
  return fmt::format("on {} the {} is {}",
                     counted(static_cast<std::uint64_t>(sampled.draws), grouped ? "group" : "row"),
                     risk.is_error_rate ? "error rate" : "risk", risk_figure(risk, sampled.mean));
}

// With its time, the risk of one row of each draw that has a time, the latest first. The prior
// rows are left out, since no certificate bounds the risk on them.
std::vector<std::pair<double, double>> by_time(const Dataset& data, std::span<const double> risks) {
  std::vector<std::pair<double, double>> timed;
  for (std::uint32_t draw = data.draws.prior; draw < data.timeline.times.size(); ++draw) {
    const double time = data.timeline.times[draw];
    if (!std::isnan(time)) timed.emplace_back(time, risks[data.rows_of(draw).first]);
  }
  std::ranges::sort(timed, std::greater{});
  return timed;
}

// Draws of one time stay together, so that their risks do not choose among them.
Sampled latest_share(std::span<const std::pair<double, double>> timed, double share) {
  const auto last = static_cast<std::size_t>(share * static_cast<double>(timed.size() - 1));
  Sampled window;
  for (const auto& [time, risk] : timed) {
    if (time < timed[last].first) break;
    window.add(risk);
  }
  return window;
}

}  // namespace

std::optional<Finding> check_test_rows(const Plan& plan, const Result& result) {
  const Dataset& data = plan.data;
  const double certificate = result.at_best("certificate");
  const Sampled test{result.at_best("test_risk"), static_cast<double>(data.draws.test)};
  if (std::isnan(certificate) || data.test_lacks_groups) return std::nullopt;
  Sampled at_least = test;
  if (const auto each = rows_to_score(plan.problem.score_rows, data.split.test); each != kAllRows) {
    at_least.mean = lower_limit({test.mean, static_cast<double>(plan.certified_models()) * each},
                                kScoringAlpha);
  }
  if (lower_limit(at_least, kTestRowsAlpha) <= certificate) return std::nullopt;
  const RiskDefinition risk = risk_of(plan.model(), plan.settings);
  return Finding{kRefuted,
                 fmt::format("The test rows refute the certificate of {}: {}. {}",
                             certificate_figure(risk, certificate),
                             measured(risk, test, data.columns.grouping.any()), kLikelyCauses)};
}

std::optional<Finding> check_latest_rows(const Plan& plan, const Result& result,
                                         std::span<const double> risks) {
  // A smaller rise may be real in a large table, and is not worth a word.
  constexpr double kNotableRatio = 1.2;
  constexpr double kNotableRise = 0.01;
  const auto timed = by_time(plan.data, risks);
  if (timed.empty()) return std::nullopt;
  const auto limit = [](const Sampled& window) { return lower_limit(window, kWindowAlpha); };
  std::array<Sampled, kLatestShares.size()> windows;
  std::ranges::transform(kLatestShares, windows.begin(),
                         [&](double share) { return latest_share(timed, share); });
  const Sampled worst = std::ranges::max(windows, {}, limit);

  const RiskDefinition risk = risk_of(plan.model(), plan.settings);
  const std::string seen = measured(risk, worst, plan.data.columns.grouping.any());
  const std::string& name = plan.data.timeline.name;
  const double certificate = result.at_best("certificate");
  // These are the kept models' risks, so only their own certificate bounds them.
  if (!name.empty() && limit(worst) > certificate &&
      limit(worst) > result.at_best("certificate_kept")) {
    return Finding{
        kRefuted,
        fmt::format(
            "The certificate of {} does not hold for the latest rows, by {}: {}. "
            "The likely cause is a source that changes over time, so train on recent rows alone.",
            certificate_figure(risk, certificate), name, seen)};
  }
  const double overall = latest_share(timed, 1).mean;
  if (limit(worst) <= kNotableRatio * overall + kNotableRise) return std::nullopt;
  return Finding{"drift",
                 fmt::format("Errors climb {}: at the end, {}, against {} overall. If the source "
                             "changes over time, no certificate covers later rows. --order-by{} "
                             "tests on the latest.",
                             name.empty() ? "along the file" : "with " + name, seen,
                             risk_figure(risk, overall), name.empty() ? " row" : "")};
}

std::optional<Finding> check_new_rows(const Sampled& sampled, const RiskDefinition& risk,
                                      double certificate, bool grouped) {
  if (lower_limit(sampled, kNewRowsAlpha) <= certificate) return std::nullopt;
  return Finding{
      kRefuted, fmt::format("The labelled rows here refute the certificate of {}: {}. {}",
                            certificate_figure(risk, certificate), measured(risk, sampled, grouped),
                            kLikelyCauses)};
}

}  // namespace shoal
