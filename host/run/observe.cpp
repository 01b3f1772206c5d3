#include "run/observe.hpp"

#include <algorithm>

#include "run/density_arrays.hpp"
#include "run/estimate_columns.hpp"
#include "run/pilot.hpp"
#include "run/temperature_columns.hpp"
#include "run/true_risk.hpp"
#include "run/wasserstein.hpp"

namespace shoal {
namespace {

// Their spread gives the standard error of a difference between the clocks, to a tenth of itself.
constexpr std::uint64_t kPairedGroups = 64;

void run_main_chains(const Backend& backend, const Plan& plan, Problem& problem,
                     const Progress& progress, Observations& seen) {
  const std::size_t time_stride = plan.kept_chains * problem.dimension;
  seen.samples.resize(problem.times() * time_stride);
  const Block kept{0, plan.kept_chains, seen.samples.data(), time_stride};
  const auto simulate_part = [&](std::uint32_t score_rows, const Block& part) {
    problem.score_rows = score_rows;
    return simulate(backend, problem, part, [&](double done) {
      return progress(static_cast<double>(part.first_chain) + done);
    });
  };
  const bool paired = plan.settings.clock == ClockKind::kBoth;
  for (const Block& group : split_evenly({0, plan.chains}, paired ? kPairedGroups : 1)) {
    const Block kept_part =
        kept.part(std::min(group.first_chain, kept.chains), group.chains, problem.dimension);
    Tally tally = simulate_part(plan.kept_score_rows, kept_part);
    merge(seen.kept, tally);
    merge(tally,
          simulate_part(plan.problem.score_rows, group.part(kept_part.chains, group.chains, 0)));
    merge(seen.all, tally);
    tally.densities = {};
    if (paired) seen.groups.push_back(tally);
  }
  seen.kept.densities = {};
}

Estimate start_loss(const Backend& backend, Problem problem, std::uint64_t chains,
                    const Progress& progress) {
  problem.clock = make_clock(ClockKind::kDiscrete, std::vector{0.0});
  problem.batch = 1;  // for grad_sq, which is not wanted
  return estimate(simulate(backend, problem, {kFirstSideChain, chains}, progress)[0],
                  Quantity::kTrainLoss);
}

}  // namespace

std::size_t Observations::finite_times() const {
  return std::ranges::find_if(all, [](const TimeTally& at) { return at.diverged > 0; }) -
         all.begin();
}

Estimates Observations::until_divergence(Estimates values) const {
  for (std::size_t time = finite_times(); time < values.size(); ++time) values[time] = {};
  return values;
}

Estimates Observations::means(Quantity quantity) const {
  Estimates values;
  for (const TimeTally& at : all) values.push_back(estimate(at, quantity));
  return until_divergence(values);
}

Observations observe(const Backend& backend, const Plan& plan, Problem problem, ClockKind clock,
                     const Progress& progress) {
  if (clock == ClockKind::kDiscrete) problem.clock = make_clock(clock, plan.times);
  Observations seen{.clock = clock};
  const auto preparing = [&](double /*done*/) { return progress(0); };
  const auto finishing = [&](double /*done*/) {
    return progress(static_cast<double>(plan.chains));
  };
  problem = with_densities(backend, problem, plan.densities, plan.step, plan.chains, preparing);
  run_main_chains(backend, plan, problem, progress, seen);
  seen.estimates = estimate_columns(plan, problem, seen, finishing);
  if (clock == clocks_of(plan.settings).front())
    seen.densities = density_arrays(plan, problem, seen);
  problem.frame->to_weights(seen.samples, problem.dimension);

  problem.densities = plan.problem.densities;  // none, for the side chains
  if (why_no_temperature_bound(plan).empty()) {
    seen.start_loss = start_loss(backend, problem, plan.chains, finishing);
  }
  if (clock == ClockKind::kPoisson && !wasserstein_constants(plan.settings).empty() &&
      has_few_steps(plan.times.back())) {
    seen.wasserstein = wasserstein_kl(backend, plan, problem, finishing);
  }
  if (plan.source && plan.kept_chains > 0) {
    seen.true_risk = true_risk(plan, *plan.source, seen.samples, finishing);
  }
  if (kl_infinity(plan).is_given()) {
    problem.score_rows = kAllRows;
    seen.first_chain = simulate(backend, problem, {0, 1}, finishing);
  }
  return seen;
}

}  // namespace shoal
