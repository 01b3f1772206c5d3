#include "flow/flow_curves.hpp"

#include <algorithm>
#include <cmath>

#include "shoal/theory.hpp"

namespace shoal::flow {
namespace {

// Below it, the log-Sobolev ratio is one rounding error over another.
constexpr double kLeastKlForRatio = 1e-8;

using Reading = std::function<double(const Moment&)>;

Reading term(double EntropyTerms::* member) {
  return [member](const Moment& moment) { return moment.terms.*member; };
}

Reading constant(double Smoothness::* member) {
  return [member](const Moment& moment) { return moment.smoothness.*member; };
}

double lsi_ratio(const Moment& moment) {
  return moment.terms.kl > kLeastKlForRatio ? moment.terms.bregman / moment.terms.kl : kNoValue;
}

}  // namespace

Curves flow_curves(const FlowPlan& plan, const TimePanels& panels,
                   const std::vector<Moment>& moments) {
  Curves curves{.times = plan.run.times};
  const auto read = [&](const std::vector<double>& times, const Reading& reading) {
    std::vector<double> values(times.size());
    std::ranges::transform(times, values.begin(), [&](double time) {
      return reading(*std::ranges::lower_bound(moments, time, {}, &Moment::time));
    });
    return values;
  };
  const auto add = [&](const char* name, ColumnKind kind, const std::string& why_not,
                       const std::function<std::vector<double>()>& values) {
    const Column column{.name = name, .error_bar = ErrorBar::kNone};
    if (!why_not.empty()) return curves.columns.push_back(column.withheld(why_not));
    Estimates estimates;
    for (const double value : values()) estimates.push_back({value});
    curves.columns.push_back(column.given(kind, estimates));
  };
  const auto measured = [&](const char* name, const Reading& reading,
                            const std::string& why_not = "") {
    add(name, ColumnKind::kMeasured, why_not, [&] { return read(curves.times, reading); });
  };
  // The solution of y' = source - decay y, which without decay is a plain integral.
  const auto integral = [&](double decay, double start, const Reading& source) {
    return [&, decay, start, source] {
      if (std::isnan(start)) return std::vector(curves.times.size(), kNoValue);
      return theory::theorem7_kl(decay, std::max(start, 0.0),
                                 panels.curve(read(panels.nodes(), source)), curves.times);
    };
  };
  const double start_kl = moments.front().terms.kl;

  measured("kl", term(&EntropyTerms::kl));
  measured("kl_rate", term(&EntropyTerms::rate));
  measured("expansion", term(&EntropyTerms::expansion));
  measured("bregman", term(&EntropyTerms::bregman));

  const double lsi = plan.lsi_constant();
  const std::string no_constant =
      std::isnan(lsi) ? "Theorem 9 covers neither a moving prior nor a box" : "";
  measured("lsi_ratio", lsi_ratio);
  measured("lsi_constant", [&](const Moment& /*moment*/) { return lsi; }, no_constant);
  add("kl_theorem7", ColumnKind::kEstimated, no_constant,
      integral(lsi, start_kl, term(&EntropyTerms::expansion)));

  const std::string no_noise =
      plan.run.step().noise() ? "" : "Corollary 11 needs a step with noise";
  const auto net_rate = [](const Moment& at) { return at.terms.step_kl - at.terms.negative_rate; };
  add("kl_corollary11", ColumnKind::kEstimated, no_noise, integral(0, start_kl, net_rate));
  add("negative_term", ColumnKind::kMeasured, no_noise,
      integral(0, 0, term(&EntropyTerms::negative_rate)));

  const std::string not_smooth = why_no_smoothness(plan);
  measured("hessian_min", constant(&Smoothness::hessian_min), not_smooth);
  measured("hessian_max", constant(&Smoothness::hessian_max), not_smooth);
  measured("slope_at_zero", constant(&Smoothness::slope_at_zero), not_smooth);
  measured("c1", constant(&Smoothness::c1), not_smooth);
  measured("c2", constant(&Smoothness::c2), not_smooth);
  const auto holds_until = [&](Assumption (*judge)(const FlowPlan&, const Smoothness&)) {
    return [&, judge](const Moment& moment) {
      const Verdict verdict = judge(plan, smoothness_until(moments, moment.time)).verdict;
      return verdict == Verdict::kUnknown ? kNoValue : (verdict == Verdict::kHolds ? 1.0 : 0.0);
    };
  };
  measured("theorem14_holds", holds_until(judge_theorem14), why_no_theorem14(plan));
  measured("proposition13_holds", holds_until(judge_proposition13), not_smooth);

  measured("lost_mass", &Moment::lost_mass);
  measured("prior_lost_mass", &Moment::prior_lost_mass);
  return curves;
}

}  // namespace shoal::flow
