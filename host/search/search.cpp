#include "search/search.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <deque>
#include <mutex>

#include "config/validation.hpp"
#include "engine/device.hpp"
#include "engine/parallel.hpp"
#include "engine/side_by_side.hpp"
#include "engine/warm_start.hpp"
#include "plan/model_plan.hpp"
#include "search/cost.hpp"
#include "search/priors.hpp"
#include "search/rounds.hpp"

namespace shoal::search {
namespace {

constexpr double kSearchShare = 0.45;       // of the budget; the final run has the rest
constexpr double kCostOfPreparing = 25e-9;  // each value of the table

class Search {
 public:
  Search(const Request& request, const RawTable& table, const Progress& progress, Journal* journal,
         const Backend* gpus)
      : request_(&request),
        table_(&table),
        journal_(journal),
        gpus_(gpus),
        base_(base_settings(request, table)),
        budget_(request.settings.budget * request.machine.cores()),
        report_([this, &progress](double /*chains*/) {
          const std::scoped_lock lock(mutex_);
          return !progress || progress(std::min(1.0, meter_.spent() / (kSearchShare * budget_)));
        }) {}

  Outcome run() {
    const std::uint64_t rows = base_.preparation.rows.value_or(table_->rows());
    const auto listed =
        prior_families(*request_, base_, std::min<std::uint64_t>(rows, table_->training_draws()));
    for (const PriorFamily& family : listed) outcome_.priors += family.score_widths.size();
    if (base_.candidates > UINT64_MAX / outcome_.priors) {
      throw InputError("--candidates is too large to multiply by the search's priors", "Lower it");
    }
    base_.candidates *= outcome_.priors;

    std::vector<Trial> pool =
        first_trials(prepare_all(listed), base_.searched_algorithms, request_->machine, left());
    std::vector<Trial> tried;
    for (unsigned round = 1; round <= kRoundShares.size(); ++round) {
      const double allowed = left() * kRoundShares.at(round - 1);
      if (round > 1) pool = next_trials(tried, round);
      fit_to_budget(pool, allowed, round == 1);
      run_all(pool, round);
      tried.insert(tried.end(), pool.begin(), pool.end());
    }
    const Trial& best = *std::ranges::min_element(tried, {}, &Trial::certificate);
    add_baselines(*best.family);
    // A search that overran must not starve the run that counts.
    const FinalRun last =
        final_run(best, std::max(budget_ - meter_.spent(), budget_ * kSearchShare));
    outcome_.settings = last.settings;
    outcome_.seconds = (meter_.spent() + last.cost) / request_->machine.cores();
    return outcome_;
  }

 private:
  [[nodiscard]] double left() const { return kSearchShare * budget_ - meter_.spent(); }

  // `sharers` run at once.
  [[nodiscard]] std::unique_ptr<Backend> cpu_backend(std::size_t sharers = 1) const {
    const std::uint64_t threads = base_.device.threads.value_or(cpu::available_threads());
    return open_device(
               {DeviceKind::kCpu, std::max<std::uint64_t>(threads / sharers, 1), base_.device.simd})
        .backend;
  }

  // For a lone chain, which is priced as the host's work wherever it runs.
  Engine metered(const Backend& backend) {
    return {backend, journal_, [this](const Problem& problem, std::uint64_t chains) {
              meter_.charge(simulation_cost(problem, chains) * request_->machine.host_price());
            }};
  }

  Engine metered_trial(const Backend& backend) {
    return {backend, journal_, [this](const Problem& problem, std::uint64_t chains) {
              const double passes = problem.clock.mean_steps + problem.times();
              meter_.charge(std::max(simulation_cost(problem, chains),
                                     passes * request_->machine.least_trial_step()));
            }};
  }

  // Throws InputError if the table is too small for it, or its warm start diverges.
  const Plan& prepare(const PriorFamily& family) {
    // The priors are the same on every machine.
    Plan plan = plan_family(base_, family, *table_, request_->settings.budget * kBudgetCores);
    const Matrix& matrix = *plan.problem.matrix;
    meter_.charge(kCostOfPreparing *
                  static_cast<double>(matrix.features.size() + matrix.values.size()) *
                  request_->machine.host_price());
    plan.problem.split.test = 0;
    if (plan.warm) {
      const auto cpu = cpu_backend();
      plan.problem.reparameterization =
          centred_on(plan.problem, train_centre(metered(gpus_ == nullptr ? *cpu : *gpus_), plan,
                                                *plan.warm, report_, cpu.get()));
    }
    return plans_.emplace_back(std::move(plan));
  }

  // A family that fails is still paid for.
  std::vector<PreparedFamily> prepare_all(const std::vector<PriorFamily>& listed) {
    std::vector<PreparedFamily> prepared;
    std::exception_ptr first_failure;
    for (const PriorFamily& family : listed) {
      try {
        prepared.push_back({&prepare(family), family.score_widths});
      } catch (const InputError&) {
        if (!first_failure) first_failure = std::current_exception();
      }
    }
    if (prepared.empty()) std::rethrow_exception(first_failure);
    return prepared;
  }

  void run_all(std::vector<Trial>& pool, unsigned round) {
    const auto run_on = [&](std::size_t index, const Backend& backend) {
      pool[index].run(metered_trial(backend), report_);
    };
    if (gpus_ == nullptr) {
      for_each_in_parallel(pool.size(), base_.device, {},
                           [&](std::size_t index) { run_on(index, *cpu_backend(pool.size())); });
    } else if (!pool.empty()) {
      const auto places = places_on(*gpus_, pool[0].problem(), pool[0].pilot_chains());
      for_each_side_by_side(places.empty() ? std::vector{gpus_} : places, pool.size(), run_on);
    }
    for (const Trial& trial : pool)
      outcome_.trials.push_back({round, trial.settings(), trial.certificate});
  }

  void add_baselines(const Plan& chosen) {
    outcome_.guess = blind_guess(metered(*cpu_backend()), chosen, report_);
    const auto trained =
        std::ranges::find_if(plans_, [](const Plan& plan) { return plan.warm.has_value(); });
    // Not the chosen one, which was picked for its score on those very rows.
    const Plan* warm = trained == plans_.end() ? nullptr : &*trained;
    try {
      if (warm == nullptr) warm = &prepare(hold_out_family(*request_, base_));
    } catch (const InputError&) {
      return;  // a comparison is not worth failing for
    }
    const double delta = base_.delta / static_cast<double>(request_->settings.candidates);
    outcome_.hold_out = hold_out_bound(metered(*cpu_backend()), *warm, delta, report_);
  }

  const Request* request_;
  const RawTable* table_;
  Journal* journal_;
  const Backend* gpus_;
  Settings base_;
  double budget_;
  Meter meter_;
  std::mutex mutex_;
  Progress report_;
  std::deque<Plan> plans_;
  Outcome outcome_;
};

}  // namespace

Outcome choose_settings(const Request& request, const RawTable& table, const Progress& progress,
                        Journal* journal, const Backend* gpus) {
  require_valid(request);
  return Search(request, table, progress, journal, gpus).run();
}

void require_valid(const Request& request) {
  validate(request.settings);
  for (const std::string& algorithm : request.settings.searched_algorithms) {
    if (algorithm == kMomentum || algorithm == kMala || algorithm == kMiniBatch) continue;
    throw InputError(fmt::format("certify does not search --algorithm {}", algorithm),
                     "Give underdamped, mala or sgld, or leave the choice to it");
  }
}

}  // namespace shoal::search
