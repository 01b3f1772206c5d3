#include "analysis/observe.hpp"

#include <algorithm>
#include <mutex>
#include <span>

#include "analysis/columns.hpp"
#include "engine/block_samples.hpp"
#include "engine/journal.hpp"
#include "engine/pilot.hpp"
#include "engine/risk_at_centre.hpp"
#include "engine/side_by_side.hpp"
#include "estimates/binned.hpp"
#include "plan/model_plan.hpp"
#include "shoal/backend/bytes.hpp"

namespace shoal {
namespace {

// Their spread gives the standard error of a difference between the clocks, to a tenth of itself.
constexpr std::uint64_t kPairedGroups = 64;

// Past this, a journal keeps the sum of the paired groups' tallies, and not each of them.
constexpr std::size_t kLargeTallyBytes = std::size_t{1} << 20U;

// The chains of a group whose weights are kept are scored on more rows, so they run apart.
struct GroupRun {
  Block kept;
  Block others;
  Tally of_kept;
  Tally of_others;
  double done = 0;
};

void run_groups(const Engine& engine, const std::vector<const Backend*>& places,
                const Problem& of_kept, const Problem& problem, std::vector<GroupRun>& runs,
                const Progress& progress) {
  std::mutex reporting;
  for_each_side_by_side(places, runs.size(), [&](std::size_t index, const Backend& backend) {
    GroupRun& run = runs[index];
    const auto after = [&](std::uint64_t earlier) {
      return [&, earlier](double done) {
        const std::scoped_lock lock(reporting);
        run.done = static_cast<double>(earlier) + done;
        double all = 0;
        for (const GroupRun& one : runs) all += one.done;
        return progress(all);
      };
    };
    const Engine own(backend, engine.journal, engine.charge);
    run.of_kept = simulate(own, of_kept, run.kept, after(0));
    run.of_others = simulate(own, problem, run.others, after(run.kept.chains));
  });
}

void run_main_chains(const Engine& engine, const Plan& plan, const Problem& problem,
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
  Problem of_kept = problem;
  of_kept.score_rows = plan.kept_score_rows;

  const std::vector<Block> groups = split_evenly({0, plan.chains}, paired ? kPairedGroups : 1);
  std::vector<const Backend*> places;
  if (paired) places = places_on(*engine.backend, of_kept, groups.back().chains);
  if (places.empty()) places = {engine.backend};
  std::vector<std::string> summed_keys;
  for (std::size_t next = seen.groups.size(); next < groups.size();) {
    std::vector<GroupRun> runs;
    for (; next < groups.size() && runs.size() < places.size(); ++next) {
      const Block& group = groups[next];
      const Block own =
          kept.part(std::min(group.first_chain, kept.chains), group.chains, problem.dimension);
      runs.push_back({own, group.part(own.chains, group.chains, 0)});
    }
    const auto before = static_cast<double>(groups[next - runs.size()].first_chain);
    run_groups(engine, places, of_kept, problem, runs,
               [&](double done) { return progress(before + done); });
    for (GroupRun& run : runs) {
      Tally tally = std::move(run.of_kept);
      merge(seen.kept, tally);
      seen.kept.densities = {};
      merge(tally, run.of_others);
      merge(seen.all, tally);
      tally.densities = {};
      if (paired) seen.groups.push_back(tally);
      if (sums == nullptr) continue;
      summed_keys.push_back(sums->key(of_kept, run.kept));
      summed_keys.push_back(sums->key(problem, run.others));
    }
    if (sums == nullptr) continue;
    sums->put(sums_key, encode(seen.groups, seen.all, seen.kept, seen.samples), summed_keys);
  }
  const std::size_t weights = kept.time_stride * problem.times();
  seen.of_kept = {kept.chains,
                  {seen.samples.data() + weights, seen.samples.data() + seen.samples.size()}};
  seen.samples.resize(weights);
}

// On all certified rows. The roundings of a chain follow the size of its block, so one whose
// weights were handed out is not run again: those very weights are scored.
std::vector<double> first_chain_risks(const Engine& engine, const Plan& plan, Problem problem,
                                      const std::vector<float>& samples, const Progress& progress) {
  std::vector<double> risks;
  if (plan.kept_chains == 0) {
    problem.score_rows = kAllRows;
    for (const TimeTally& at : simulate(engine, problem, {0, 1}, progress)) {
      risks.push_back(estimate(at, Quantity::kTrainRisk).mean);
    }
  }
  for (std::size_t time = risks.size(); time < problem.times(); ++time) {
    const float* weights = &samples[time * plan.kept_chains * problem.dimension];
    problem.reparameterization = centred_on(problem, {weights, weights + problem.dimension});
    risks.push_back(risk_at_centre(engine, problem, progress));
  }
  return risks;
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
    seen.first_chain_risks = first_chain_risks(engine, plan, problem, seen.samples, finishing);
  }
  return seen;
}

}  // namespace shoal
