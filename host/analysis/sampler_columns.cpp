#include "analysis/columns.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "engine/block_samples.hpp"
#include "stats/annealing.hpp"

namespace shoal {
namespace {

constexpr std::size_t kGroupSize = 4;
constexpr std::size_t kFewestGroups = 4;
constexpr std::size_t kMostGroups = 64;
constexpr std::size_t kChainsForEachGroup = 4 * kGroupSize;
constexpr std::size_t kFewestForAVariance = 4;

// Zero if the run cannot afford them.
std::size_t groups_for(const Plan& plan) {
  constexpr std::size_t kMostWeights = 1 << 24;
  if (!plan.step().samples_gibbs() || !plan.settings.densities.wanted) return 0;
  const std::size_t fitting =
      kMostWeights / kGroupSize / plan.times.size() / plan.problem.dimension;
  const std::size_t groups = std::min({plan.chains / kChainsForEachGroup, kMostGroups, fitting});
  return groups < kFewestGroups ? 0 : groups;
}

double beta_at(const Step& step, double time) {
  return time < 1 ? 0 : Ramp::of(step).beta_after(static_cast<std::uint32_t>(time) - 1);
}

// Z + beta F for independent chains whose loss is over all rows. There may be none.
std::vector<double> works_at(const Plan& plan, const Observations& seen, std::size_t time) {
  const Split& split = plan.data.split;
  const bool exact =
      rows_to_score(plan.kept_score_rows, std::max(split.prior, split.certified)) == kAllRows &&
      plan.kept_chains > 0 && !std::isnan(seen.of_kept.at(0, 0, Quantity::kKlPath));
  const bool of_kept = exact && plan.kept_chains >= seen.of_groups.chains / kGroupSize;
  const ChainValues& chains = of_kept ? seen.of_kept : seen.of_groups;
  const double beta = beta_at(plan.step(), plan.times[time]);
  std::vector<double> works;
  for (std::size_t chain = 0; chain < chains.chains; chain += of_kept ? 1 : kGroupSize) {
    works.push_back(chains.at(time, chain, Quantity::kKlPath) +
                    beta * chains.at(time, chain, Quantity::kTrainLoss));
  }
  return works;
}

template <class Statistic>
Column work_column(const char* name, const Plan& plan, const Observations& seen, std::size_t fewest,
                   const Statistic& statistic) {
  const Column column{name};
  if (works_at(plan, seen, 0).size() < fewest) {
    return column.withheld(fmt::format(
        "it needs {} kept chain{} scored on all rows: see --chains, --keep and --score-rows",
        fewest, fewest == 1 ? "" : "s"));
  }
  Estimates values(plan.times.size());
  for (std::size_t time = 0; time < seen.finite_times(); ++time) {
    const std::vector<double> works = works_at(plan, seen, time);
    if (std::ranges::all_of(works, [](double work) { return std::isfinite(work); })) {
      values[time] = statistic(works);
    }
  }
  return column.given(ColumnKind::kMeasured, values);
}

Column rhat_column(const Plan& plan, const Observations& seen) {
  const Column column{"nested_rhat", ErrorBar::kNone};
  if (!plan.settings.densities.wanted) return column.withheld("--no-densities leaves it out");
  if (seen.of_groups.chains == 0) {
    return column.withheld(fmt::format("it needs {} chains, and a model that is not very large",
                                       kFewestGroups * kChainsForEachGroup));
  }
  Estimates values(plan.times.size());
  for (std::size_t time = 0; time < values.size(); ++time) {
    for (const Quantity quantity : {Quantity::kTrainLoss, Quantity::kWeightSq}) {
      std::vector<double> seen_values(seen.of_groups.chains);
      for (std::size_t chain = 0; chain < seen_values.size(); ++chain) {
        seen_values[chain] = seen.of_groups.at(time, chain, quantity);
      }
      // Until its chains move, a group is one point.
      const double rhat = nested_rhat(seen_values, kGroupSize);
      if (std::isfinite(rhat)) values[time].mean = std::fmax(values[time].mean, rhat);
    }
  }
  return column.given(ColumnKind::kMeasured, seen.until_divergence(values));
}

// Whether so much of the ledger is worth a word.
bool matters(Estimate nats, double ledger) {
  constexpr double kLeastShare = 0.1;
  constexpr double kLeastNats = 2;
  const double error = std::isnan(nats.standard_error) ? 0 : nats.standard_error;
  return nats.mean - error > std::max(kLeastShare * ledger, kLeastNats);
}

std::string heat_remedy(const Plan& plan) {
  if (plan.problem.batch != kAllRows) return "That is the batches' noise: raise --batch.";
  if (plan.settings.step.eta) return "Lower --eta, or leave it out so that a pilot sets it.";
  return fmt::format("The pilot missed a stiff place: give --pace {:g}.",
                     plan.settings.step.pace.value_or(1) / 2);
}

}  // namespace

// On the discrete clock, since the spread of their steps would hide what a group has in common.
void run_groups(const Engine& engine, const Plan& plan, Problem problem, const Progress& progress,
                Observations& seen) {
  Block block{kFirstSideChain + (std::uint64_t{1} << 56U), groups_for(plan) * kGroupSize};
  if (block.chains == 0) return;
  std::vector<double> steps = plan.times;
  for (double& time : steps) time = std::floor(time);
  problem.clock = make_clock(ClockKind::kDiscrete, steps);
  problem.score_rows = kAllRows;
  static_assert(std::has_single_bit(kGroupSize));
  problem.initial.group_bits = kGroupSize - 1;
  std::vector<float> room;
  keep_in(room, block, problem, true);
  simulate(engine, problem, block, progress);
  seen.of_groups = {block.chains, {block.values, room.data() + room.size()}};
}

std::vector<Column> sampler_columns(const Plan& plan, const Observations& seen) {
  if (!plan.step().samples_gibbs()) return {};
  Column waste = work_column("ramp_waste", plan, seen, kFewestForAVariance, dissipation);
  Column heat = Column{"step_heat"}.withheld("an accept step leaves none");
  if (plan.step().is_kinetic() && plan.settings.clip) {
    constexpr const char* kClipped = "a clipped kick does not follow the loss";
    waste = Column{waste.name}.withheld(kClipped);
    heat.note = kClipped;
  } else if (plan.step().is_kinetic()) {
    heat = Column{heat.name}.given(ColumnKind::kMeasured, seen.means(Quantity::kKlTheorem));
  }
  return {work_column("log_evidence", plan, seen, 1, log_evidence), waste, heat,
          rhat_column(plan, seen)};
}

std::vector<Finding> sampler_findings(const Plan& plan, const Result& result) {
  std::vector<Finding> findings;
  if (!plan.step().samples_gibbs() || result.diverged > 0) return findings;
  const auto at = [&](const char* name, std::size_t time) {
    return result.curves.column(name).at(time);
  };
  // Heat may be the very reason why the best time is early.
  const std::size_t last = plan.times.size() - 1;
  const Estimate heat = at("step_heat", last);
  if (const double ledger = at("kl_path", last).mean; matters(heat, ledger)) {
    findings.push_back(
        {"heat", fmt::format("The steps heat the chains: by t = {:g} that is about "
                             "{:.0f} of the ledger's {:.0f} nats. {}",
                             plan.times[last], heat.mean, ledger, heat_remedy(plan))});
  }
  const std::size_t moved = plan.times[result.best] < 1 ? last : result.best;
  const double time = plan.times[moved];
  const double ledger = at("kl_path", moved).mean;
  const Estimate waste = at("ramp_waste", moved);
  // It may assume works of a normal law, and then overshoot.
  const double saving = std::min(waste.mean, ledger);
  if (findings.empty() && matters(waste, ledger) && matters({saving}, ledger)) {
    findings.push_back(
        {"fast_ramp",
         fmt::format(
             "A slower ramp would save up to about {:.0f} of the ledger's {:.0f} nats at t = "
             "{:g}. {}",
             saving, ledger, time,
             plan.step().anneal > 1 ? "Twice the steps of --anneal save about half of that."
                                    : "Give --anneal a number of steps.")});
  }
  if (const double rhat = at("nested_rhat", moved).mean;
      !std::isnan(rhat) && rhat > nested_rhat_limit(groups_for(plan), kGroupSize)) {
    findings.push_back(
        {"unmixed",
         fmt::format(
             "At t = {:g} the chains still remember their start: nested R-hat is {:.2f}, "
             "where {:.2f} is expected. The certificate holds, but the chains are no sample "
             "of the Gibbs law. Give them more steps.",
             time, rhat, std::sqrt(1 + 1.0 / kGroupSize))});
  }
  if (const Estimate evidence = at("log_evidence", moved);
      time >= 1 && !std::isnan(evidence.mean)) {
    // Past a few nats of waste, the chains that would carry the mean are too rare to be drawn.
    constexpr double kMostTrustedWaste = 3;
    findings.push_back(
        {"evidence",
         fmt::format("At t = {:g}, where beta is {:.4g}, the log evidence is {:.2f}{}{}.", time,
                     beta_at(plan.step(), time), evidence.mean,
                     std::isnan(evidence.standard_error)
                         ? ""
                         : fmt::format(" +- {:.2g}", evidence.standard_error),
                     waste.mean < kMostTrustedWaste ? "" : ", or likely more")});
  }
  return findings;
}

}  // namespace shoal
