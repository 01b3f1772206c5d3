#include "analysis/observe.hpp"

#include <algorithm>
#include <span>

#include "analysis/columns.hpp"
#include "engine/block_samples.hpp"
#include "engine/journal.hpp"
#include "engine/pilot.hpp"
#include "estimates/binned.hpp"
#include "shoal/backend/bytes.hpp"

namespace shoal {
namespace {

// Their spread gives the standard error of a difference between the clocks, to a tenth of itself.
constexpr std::uint64_t kPairedGroups = 64;

// Past this, a journal keeps the sum of the paired groups' tallies, and not each of them.
constexpr std::size_t kLargeTallyBytes = std::size_t{1} << 20U;

void run_main_chains(const Engine& engine, const Plan& plan, Problem& problem,
                     const Progress& progress, Observations& seen) {
  const bool paired = plan.settings.clock == ClockKind::kBoth;
  Journal* sums =
      paired && problem.densities->tally_bytes() > kLargeTallyBytes ? engine.journal : nullptr;
  const std::string sums_key =
      sums == nullptr ? "" : sums->key(problem, {0, plan.chains}) + " groups";
  if (const auto saved = sums == nullptr ? nullptr : sums->find(sums_key)) {
    Decoder{*saved}(seen.groups, seen.all, seen.kept, seen.samples);
  }
  Block kept{0, plan.kept_chains};
  keep_in(seen.samples, kept, problem, plan.step().samples_gibbs() || plan.settings.one_model);
  std::vector<std::string> summed_keys;
  const auto simulate_part = [&](std::uint32_t score_rows, const Block& part) {
    problem.score_rows = score_rows;
    if (sums != nullptr) summed_keys.push_back(sums->key(problem, part));
    return simulate(engine, problem, part, [&](double done) {
      return progress(static_cast<double>(part.first_chain) + done);
    });
  };
  const std::vector<Block> groups = split_evenly({0, plan.chains}, paired ? kPairedGroups : 1);
  for (const Block& group : std::span(groups).subspan(seen.groups.size())) {
    const Block kept_part =
        kept.part(std::min(group.first_chain, kept.chains), group.chains, problem.dimension);
    Tally tally = simulate_part(plan.kept_score_rows, kept_part);
    merge(seen.kept, tally);
    seen.kept.densities = {};
    merge(tally,
          simulate_part(plan.problem.score_rows, group.part(kept_part.chains, group.chains, 0)));
    merge(seen.all, tally);
    tally.densities = {};
    if (paired) seen.groups.push_back(tally);
    if (sums == nullptr) continue;
    sums->put(sums_key, encode(seen.groups, seen.all, seen.kept, seen.samples), summed_keys);
  }
  const std::size_t weights = kept.time_stride * problem.times();
  seen.of_kept = {kept.chains,
                  {seen.samples.data() + weights, seen.samples.data() + seen.samples.size()}};
  seen.samples.resize(weights);
}

Estimate start_loss(const Engine& engine, Problem problem, std::uint64_t chains,
                    const Progress& progress) {
  problem.clock = make_clock(ClockKind::kDiscrete, std::vector{0.0});
  problem.batch = 1;  // for grad_sq, which is not wanted
  return estimate(simulate(engine, problem, {kFirstSideChain, chains}, progress)[0],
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

Observations observe(const Engine& engine, const Plan& plan, Problem problem, ClockKind clock,
                     const Progress& progress) {
  if (clock == ClockKind::kDiscrete) problem.clock = make_clock(clock, plan.times);
  Observations seen{.clock = clock};
  const auto preparing = [&](double /*done*/) { return progress(0); };
  const auto finishing = [&](double /*done*/) {
    return progress(static_cast<double>(plan.chains));
  };
  // For so few chains a pilot would cost as much as the run, and no estimate needs fixed bins.
  const bool from_samples = plan.kept_chains == plan.chains &&
                            static_cast<double>(plan.chains) < kChainsPerCell * kAxisCells;
  if (!from_samples)
    problem = with_densities(engine, problem, plan.densities, plan.chains, preparing);
  run_main_chains(engine, plan, problem, progress, seen);
  if (from_samples) {
    problem.densities =
        std::make_shared<DensityTable>(fitted_to_states(plan.densities, seen.samples, plan.step()));
    seen.all.densities = tally_of_states(problem.densities->host_view(), seen.samples);
  }
  seen.estimates = estimate_columns(plan, problem, seen, finishing);
  if (clock == clocks_of(plan.settings).front())
    seen.densities = density_arrays(plan, problem, seen);
  problem.reparameterization->to_weights(seen.samples, problem.dimension);

  if (plan.settings.one_model) choose_models(plan, problem, seen);

  problem.densities = plan.problem.densities;  // none, for the side chains
  run_groups(engine, plan, problem, finishing, seen);
  if (why_no_temperature_bound(plan).empty()) {
    seen.start_loss = start_loss(engine, problem, plan.chains, finishing);
  }
  if (clock == ClockKind::kPoisson && !wasserstein_constants(plan.settings).empty() &&
      plan.times.back() <= kLongestStepwiseTime) {
    seen.wasserstein = wasserstein_kl(engine, plan, problem, finishing);
  }
  if (plan.source && plan.kept_chains > 0) {
    seen.true_risk = true_risk(plan, *plan.source, seen.samples, finishing);
  }
  if (kl_infinity(plan).is_given()) {
    problem.score_rows = kAllRows;
    seen.first_chain = simulate(engine, problem, {0, 1}, finishing);
  }
  return seen;
}

}  // namespace shoal
