#include "io/summary/summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/wording.hpp"

namespace shoal {
namespace {

std::string describe_grid(const flow::FlowResult& result) {
  std::vector<std::string> counts;
  std::vector<std::string> ranges;
  for (std::size_t i = 0; i < result.grid.dimension; ++i) {
    const flow::Axis& axis = result.grid.axes.at(i);
    counts.push_back(with_commas(axis.count));
    ranges.push_back(fmt::format("[{:.3g}, {:.3g}]", result.centre.at(i) + axis.first,
                                 result.centre.at(i) + axis.at(axis.count - 1)));
  }
  return fmt::format("Grid    {} nodes on {}, solved in {:.1f} s\n", fmt::join(counts, " x "),
                     fmt::join(ranges, " x "), result.seconds);
}

std::string cell(double value) {
  if (std::isnan(value)) return "-";
  if (std::abs(value) >= 1e6) return fmt::format("{:.3e}", value);
  // Adding 0 takes the sign off a rounding error.
  return fmt::format("{:.5f}", std::round(value * 1e5) / 1e5 + 0.0);
}

std::string table(const Curves& curves) {
  constexpr std::size_t kMostRows = 11;
  std::vector<std::pair<const char*, const char*>> shown{
      {"KL", "kl"},           {"rate", "kl_rate"},          {"expansion", "expansion"},
      {"Bregman", "bregman"}, {"Theorem 7", "kl_theorem7"}, {"Corollary 11", "kl_corollary11"}};
  std::erase_if(shown, [&](const auto& named) { return !curves.column(named.second).is_given(); });
  std::string text = fmt::format("{:>10}", "t");
  for (const auto& [title, name] : shown) text += fmt::format(" {:>13}", title);
  const std::size_t last = curves.times.size() - 1;
  const std::size_t stride = last == 0 ? 1 : (last - 1) / (kMostRows - 1) + 1;
  for (std::size_t time = 0; time <= last; ++time) {
    if (time % stride != 0 && time != last) continue;
    text += fmt::format("\n{:>10g}", curves.times[time]);
    for (const auto& [title, name] : shown) {
      text += fmt::format(" {:>13}", cell(curves.column(name).at(time).mean));
    }
  }
  return text + '\n';
}

std::string describe_log_sobolev(const Curves& curves) {
  double least = kNoValue;
  for (const Estimate& ratio : curves["lsi_ratio"]) least = std::fmin(least, ratio.mean);
  if (std::isnan(least)) return "";
  const Column& constant = curves.column("lsi_constant");
  return fmt::format("Log-Sobolev: the Bregman term is at least {:.4g} times the KL; {}.\n", least,
                     constant.is_given()
                         ? fmt::format("Theorem 9 promises {:.4g}", constant.at(0).mean)
                         : constant.note);
}

std::string describe_assumption(const char* theorem, const flow::Assumption& assumption) {
  if (assumption.verdict == flow::Verdict::kDoesNotApply) return "";
  constexpr std::array kPhrases{"holds where the grid can tell", "fails", "is undecided"};
  return fmt::format("{}'s assumption {}: {}.\n", theorem,
                     kPhrases.at(static_cast<std::size_t>(assumption.verdict)), assumption.reason);
}

}  // namespace

std::string describe_flow_plan(const flow::FlowPlan& plan) {
  std::string text = describe_problem(plan.run);
  if (!plan.potential) return text;
  std::string potential;
  for (std::size_t power = 1; power <= plan.run.settings.flow.potential.size(); ++power) {
    const double factor = plan.run.settings.flow.potential[power - 1];
    if (factor == 0) continue;
    potential += potential.empty()
                     ? fmt::format("{:g}", factor)
                     : fmt::format(" {} {:g}", factor < 0 ? '-' : '+', std::abs(factor));
    potential += power == 1 ? " x" : fmt::format(" x^{}", power);
  }
  return text + fmt::format(
                    "Prior   instead, exp(-V) for each weight, with V = {}\n"
                    "        its step diffuses for the time {:g}\n",
                    potential, plan.diffusion_time);
}

std::string describe_flow(const flow::FlowResult& result) {
  return describe_grid(result) + '\n' + table(result.curves) + '\n' +
         describe_log_sobolev(result.curves) + describe_assumption("Theorem 14", result.theorem14) +
         describe_assumption("Proposition 13", result.proposition13);
}

}  // namespace shoal
