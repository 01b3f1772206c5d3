#include "analysis/columns.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "analysis/estimate_limits.hpp"
#include "analysis/least_squares.hpp"
#include "engine/parallel.hpp"
#include "estimates/binned.hpp"
#include "estimates/exact_kl.hpp"
#include "estimates/sample_kl.hpp"
#include "plan/density_plan.hpp"
#include "shoal/chain/register_team.hpp"
#include "shoal/chain/team.hpp"

namespace shoal {
namespace {

// A column as it is being filled in, with a reason for each time that stays empty.
class Draft {
 public:
  Draft(const char* name, const Plan& plan, const std::string& why_not)
      : name_(name),
        starts_at_zero_(plan.times[0] == 0),
        why_not_(why_no_estimates(plan)),
        values_(plan.times.size()),
        reasons_(plan.times.size()) {
    if (why_not_.empty()) why_not_ = why_not;
  }

  [[nodiscard]] bool applies() const { return why_not_.empty(); }

  // Computes the value only if nothing speaks against it.
  template <class Compute>
  void set(std::size_t time, const std::string& why_not, const Compute& compute,
           const char* if_not_finite = "some chains coincide") {
    if (!applies()) return;
    reasons_[time] = why_not;
    if (!why_not.empty()) return;
    const Estimate value = compute();
    if (std::isfinite(value.mean)) {
      values_[time] = value;
    } else {
      reasons_[time] = if_not_finite;
    }
  }

  [[nodiscard]] Column column() const {
    const Column empty{name_};
    if (!applies()) return empty.withheld(why_not_);
    // The reason at t = 0 is the least telling.
    const auto is_reason = [](const std::string& text) { return !text.empty(); };
    const auto later =
        std::find_if(reasons_.begin() + (starts_at_zero_ ? 1 : 0), reasons_.end(), is_reason);
    const std::string& reason = later == reasons_.end() ? reasons_.front() : *later;
    if (std::ranges::all_of(values_, [](Estimate value) { return std::isnan(value.mean); })) {
      return empty.withheld(reason.empty() ? "the chains diverged" : reason);
    }
    Column given = empty.given(ColumnKind::kTrueKl, values_);
    given.why_partly_empty = reason;
    return given;
  }

 private:
  const char* name_;
  bool starts_at_zero_;
  std::string why_not_;
  Estimates values_;
  std::vector<std::string> reasons_;
};

// Each kept chain's steps, by chain and time, from its clock's random numbers.
std::vector<std::uint32_t> replay_clocks(const Setup& setup, std::size_t chains) {
  std::vector<std::uint32_t> steps;
  for (std::uint64_t chain = 0; chain < chains; ++chain) {
    setup.clock.run(Stream<OneLane>(setup.key, {chain}),
                    [&](std::uint32_t /*time*/, std::uint32_t taken) { steps.push_back(taken); });
  }
  return steps;
}

// The last step's centre is the state less that step's noise, which can be drawn again.
LastDraw last_draw(const Problem& problem, std::uint64_t chain, std::uint32_t steps,
                   std::vector<double> x) {
  if (steps == 0) return {std::vector<double>(x.size()), std::pow(problem.initial.width, 2)};
  const double sigma = NoisyStep::of(problem.step).sigma;
  const PhiloxKey key = PhiloxKey::from_seed(problem.seed);
  const Stream<OneLane> stream(key, {chain});
  sum_over_noise(RegisterTeam<OneLane, 4>(Table{}), NormalNoise{},
                 stream.draws(Purpose::kNoise, steps - 1), [&](std::uint32_t i, float noise) {
                   if (i < x.size()) x[i] -= sigma * noise;
                   return 0.0F;
                 });
  return {x, sigma * sigma};
}

GaussianChain gaussian_chain(const Problem& problem, const Step& step) {
  const LeastSquares model = least_squares_of(problem);
  GaussianChain chain{.sigma = step.noise() ? step.sigma : 0, .start_std = step.init_std};
  for (std::size_t i = 0; i < model.pull.size(); ++i) {
    chain.shrinks.push_back(step.gamma + step.eta * model.hessian.values[i]);
    chain.pushes.push_back(step.eta * model.pull[i]);
  }
  return chain;
}

// For each time. In all it grows with the chains, up to some seconds.
double quadrature_work(const Plan& plan) {
  constexpr double kWorkPerChain = 4000;
  const double work = kWorkPerChain * static_cast<double>(plan.chains);
  return std::clamp(work, 1e7, 4e9) / static_cast<double>(plan.times.size());
}

class Estimator {
 public:
  Estimator(const Plan& plan, const Problem& problem, const Observations& seen)
      : plan_(&plan),
        problem_(&problem),
        seen_(&seen),
        grid_(problem.densities->host_view()),
        gaussian_("kl_gaussian", plan, why_no_gaussian_fit(plan)),
        binned_("kl_binned", plan, why_no_binned_kl(plan)),
        knn_("kl_knn", plan, why_no_neighbours(plan)),
        lower_("kl_mixture_lower", plan, why_no_mixture(plan)),
        upper_("kl_mixture_upper", plan, why_no_mixture(plan)),
        exact_("kl_exact", plan, why_no_exact_kl(plan)),
        points_(problem.dimension, problem.seed) {
    if (knn_.applies())
      neighbours_.emplace(neighbour_points(plan), problem.dimension, problem.seed);
    if (lower_.applies()) steps_ = replay_clocks(problem.host_setup(), mixture_points(plan));
    if (exact_.applies()) chain_ = gaussian_chain(problem, plan.step());
  }

  // Different times may run at once.
  void estimate_at(std::size_t time) {
    const double t = plan_->times[time];
    const PriorLaw prior = prior_at(plan_->step(), seen_->clock, t);
    exact_.set(
        time, "",
        [&] {
          return exact_kl(chain_, steps_taken(seen_->clock, t), prior, quadrature_work(*plan_),
                          points_);
        },
        "the law is too narrow, or a mixture of too many parts, to integrate");
    if (time >= seen_->finite_times()) return;
    binned_.set(time, "", [&] { return binned_kl(grid_, seen_->all.densities, time, prior); });
    if (gaussian_.applies()) from_fit(time, prior);
  }

  [[nodiscard]] std::vector<Column> columns() const {
    return {gaussian_.column(), binned_.column(), knn_.column(),
            lower_.column(),    upper_.column(),  exact_.column()};
  }

 private:
  void from_fit(std::size_t time, const PriorLaw& prior) {
    const std::size_t each = plan_->kept_chains * grid_.dimension;
    const Cloud kept{std::span(seen_->samples).subspan(time * each, each), grid_.dimension};
    const GaussianFit fit({grid_, seen_->all.densities, time, static_cast<double>(plan_->chains)});
    const std::string unmoved = why_no_density(*plan_, plan_->times[time], seen_->all[time]);
    const std::string flat =
        fit.is_flat()
            ? "in some direction the chains have no spread, so the KL is infinite or beyond float32"
            : "";
    Estimate gaussian;
    gaussian_.set(
        time,
        prior.is_gaussian()
            ? flat
            : "a moving prior is Gaussian only on the discrete clock, and once it has moved",
        [&] { return gaussian = fit.kl(prior.variance(), kept); });

    const std::string& why_not = unmoved.empty() ? flat : unmoved;
    const auto kl_from = [&](const std::vector<double>& logs) {
      return kl_from_log_densities(logs, kept.first(logs.size()), fit, prior,
                                   gaussian.standard_error);
    };
    knn_.set(time, why_not, [&] {
      const NeighbourDensity& method = neighbours_.value();
      const Estimate kl = kl_from(method.log_densities(kept.first(neighbour_points(*plan_)), fit));
      return Estimate{kl.mean, std::hypot(kl.standard_error, method.bias_error())};
    });
    DensityBracket bracket;
    lower_.set(time, why_not, [&] {
      bracket = bracket_at(time, kept.first(mixture_points(*plan_)));
      return kl_from(bracket.lower);
    });
    upper_.set(time, why_not, [&] { return kl_from(bracket.upper); });
  }

  [[nodiscard]] DensityBracket bracket_at(std::size_t time, const Cloud& cloud) const {
    std::vector<LastDraw> draws;
    draws.reserve(cloud.size());
    for (std::size_t chain = 0; chain < cloud.size(); ++chain) {
      draws.push_back(
          last_draw(*problem_, chain, steps_[chain * grid_.times + time], cloud.point(chain)));
    }
    return mixture_log_densities(cloud, draws);
  }

  const Plan* plan_;
  const Problem* problem_;
  const Observations* seen_;
  DensityGrid grid_;
  Draft gaussian_;
  Draft binned_;
  Draft knn_;
  Draft lower_;
  Draft upper_;
  Draft exact_;
  std::optional<NeighbourDensity> neighbours_;
  std::vector<std::uint32_t> steps_;
  GaussianChain chain_;
  QuasiRandomPoints points_;
};

}  // namespace

std::vector<Column> estimate_columns(const Plan& plan, const Problem& problem,
                                     const Observations& seen, const Progress& progress) {
  Estimator estimator(plan, problem, seen);
  if (why_no_estimates(plan).empty()) {
    for_each_in_parallel(plan.times.size(), plan.settings.device, progress,
                         [&](std::size_t time) { estimator.estimate_at(time); });
  }
  return estimator.columns();
}

std::optional<Slack> slack_of(const Result& result) {
  const auto value = [&](std::string_view name) {
    return result.curves.column(name).at(result.best);
  };
  std::string_view best = "kl_exact";
  if (std::isnan(value(best).mean)) {
    // By its lower confidence limit, so that noise does not choose.
    const auto assured = [&](std::string_view name) {
      return value(name).mean - 2 * value(name).standard_error;
    };
    for (const std::string_view name : {"kl_gaussian", "kl_binned", "kl_mixture_lower"}) {
      if (std::isnan(assured(best)) || assured(name) > assured(best)) best = name;
    }
  }
  if (std::isnan(value(best).mean) || std::isnan(value(result.leading_kl).mean))
    return std::nullopt;
  return Slack{std::string(best), value(result.leading_kl), value(best)};
}

}  // namespace shoal
