#include "search/rounds.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "search/cost.hpp"
#include "search/priors.hpp"

namespace shoal::search {
namespace {

// The ramp now ends somewhat past its best temperature, since a slower one can go further.
Trial recentred(Trial trial) {
  constexpr double kBeyond = 2.5;
  // On a flat curve noise picks the best, and a ramp that ends too late loses little.
  constexpr double kLeastShare = 0.25;
  if (trial.anneals()) trial.beta *= kBeyond * std::max(std::pow(trial.best_share, 3), kLeastShare);
  return trial;
}

// SGLD has no ramp to show its best temperature, so it tries its neighbours.
std::vector<Trial> neighbours_of(const Trial& trial) {
  constexpr double kFactor = 2.5;
  std::vector<Trial> moved(4, trial);
  // Chains that did best before they moved were pushed too hard.
  const double first = trial.best_share < 0.5 ? 1 / kFactor : kFactor;
  moved[0].beta *= first;
  moved[1].eta *= first;
  moved[2].beta /= first;
  moved[3].eta /= first;
  return moved;
}

bool is_same_way(const Trial& one, const Trial& other) {
  return one.family == other.family && one.prior_std == other.prior_std &&
         one.algorithm == other.algorithm && one.bounded_loss == other.bounded_loss;
}

}  // namespace

std::vector<Trial> first_trials(const std::vector<PreparedFamily>& families,
                                std::vector<std::string> algorithms, Machine machine,
                                double search_budget) {
  constexpr double kDearestShare = 0.25;
  if (algorithms.empty()) algorithms = {kMomentum, kMiniBatch};
  const bool tries_batches = std::erase(algorithms, kMiniBatch) > 0;
  std::multimap<std::size_t, Trial> ranked;
  for (const auto& [plan, widths] : families) {
    for (std::size_t width = 0; width < widths.size(); ++width) {
      bool anneals = false;
      for (const std::string& algorithm : algorithms) {
        const Trial bounded = first_trial(*plan, machine, widths[width], algorithm, true);
        if (tries_batches && bounded.least_cost() >= kDearestShare * search_budget) continue;
        anneals = true;
        ranked.emplace(width, bounded);
        ranked.emplace(width, first_trial(*plan, machine, widths[width], algorithm, false));
      }
      // Where full batches can be had SGLD seldom wins, so it tries only each family's first prior.
      if (!tries_batches || (anneals && width > 0)) continue;
      ranked.emplace(anneals ? widths.size() : width,
                     first_trial(*plan, machine, widths[width], kMiniBatch, false));
    }
  }
  std::vector<Trial> pool;
  pool.reserve(ranked.size());
  for (const auto& [rank, trial] : ranked) pool.push_back(trial);
  return pool;
}

std::vector<Trial> next_trials(std::vector<Trial> tried, unsigned round) {
  const std::size_t places = round == 2 ? 4 : 2;
  std::ranges::stable_sort(tried, {}, &Trial::certificate);
  // Short trials flatter a warm start, so the best without one keeps a place.
  const auto cold =
      std::ranges::find_if(tried, [](const Trial& trial) { return !trial.family->warm; });
  if (cold != tried.begin() && cold != tried.end()) std::rotate(tried.begin() + 1, cold, cold + 1);
  std::vector<Trial> leaders;
  for (const Trial& trial : tried) {
    const auto is_same = [&](const Trial& leader) { return is_same_way(leader, trial); };
    if (leaders.size() < places && std::ranges::none_of(leaders, is_same)) leaders.push_back(trial);
  }
  std::vector<Trial> pool;
  for (std::size_t move = 0; move < 4; ++move) {
    for (const Trial& leader : leaders) {
      if (leader.anneals() && move == 0) pool.push_back(recentred(leader));
      if (!leader.anneals() && (move < 2 || &leader == leaders.data()))
        pool.push_back(neighbours_of(leader)[move]);
    }
  }
  return pool;
}

void fit_to_budget(std::vector<Trial>& pool, double budget, bool keeps_one) {
  // A trial that is hardly longer than its own tuning shows little.
  constexpr double kRoom = 1.3;
  std::size_t count = 0;
  double least = 0;
  for (const Trial& trial : pool) {
    if (kRoom * (least + trial.least_cost()) > budget && (count > 0 || !keeps_one)) break;
    least += trial.least_cost();
    ++count;
  }
  pool.resize(count);
  for (Trial& trial : pool) trial.fit_steps_to(budget * trial.least_cost() / least);
}

FinalRun final_run(const Trial& best, double budget) {
  constexpr double kOverhead = 1.45;  // the run's own pilots, which use one core, and its measuring
  // To choose one model, all chains are kept at all times.
  const double keeping = kCostOfKeeping * kDefaultPoints * best.family->problem.dimension;
  const double most_chains =
      best.family->settings.one_model ? std::min(32.0, budget / keeping / 100) : 1e5;
  constexpr double kFewestSteps = 20;
  Trial trial = recentred(best);
  const double each = kOverhead * step_cost(trial.problem());
  const auto fewest = static_cast<double>(trial.fewest_final_chains());
  double wanted = trial.useful_steps();
  if (!trial.anneals() && trial.best_share < 0.5) {
    wanted =
        std::min(wanted, 3 * std::max(trial.best_share, 0.05) * static_cast<double>(trial.steps));
  }
  const double least = kOverhead * trial.machine.least_step();
  const double affordable = each * fewest < least ? budget / least : budget / each / fewest;
  const double steps = rounded(std::max(std::min(wanted, affordable), kFewestSteps));
  trial.steps = static_cast<std::uint64_t>(steps);
  const double group = kBudgetCores * static_cast<double>(pack_chains(trial.family->problem));
  const double groups = std::floor(std::min(budget / each / steps, most_chains) / group);
  FinalRun last{trial.settings()};
  const double chains = std::max(groups * group, fewest);
  last.settings.chains = static_cast<std::uint64_t>(chains);
  last.cost = std::max(chains * steps * each, steps * least);
  return last;
}

}  // namespace shoal::search
