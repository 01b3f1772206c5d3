// Chooses a ledger's settings on pilot chains, among priors that are all paid for.
#include <algorithm>
#include <deque>

#include "analysis/one_model_claims.hpp"
#include "engine/parallel.hpp"
#include "engine/side_by_side.hpp"
#include "plan/model_plan.hpp"
#include "search/context.hpp"
#include "search/priors.hpp"
#include "search/rounds.hpp"

namespace shoal::search {
namespace {

constexpr double kSearchShare = 0.45;  // of the budget; the final run has the rest
// Later rounds seldom lower a forecast by more than this factor.
constexpr double kHopefulForecast = 1.2;

class LedgerSearch {
 public:
  LedgerSearch(Context& context, std::optional<double> rival)
      : context_(&context),
        request_(context.request),
        rival_(rival),
        spent_before_(context.meter.spent()),
        budget_(std::max(context.budget - spent_before_, 0.1 * context.budget)) {
    context.expected = spent_before_ + kSearchShare * budget_;
  }

  Ledger run(Settings base) {
    base.one_model = !base.all_chains;
    auto listed = prior_families(*request_, base, *context_->table);
    for (const PriorFamily& family : listed) outcome_.priors += family.score_widths.size();
    if (base.candidates > UINT64_MAX / outcome_.priors) {
      throw InputError("--candidates is too large to multiply by the search's priors", "Lower it");
    }
    for (PriorFamily& family : listed) family.settings.candidates *= outcome_.priors;

    const auto prepared = prepare_all(listed, base.all_chains);
    std::vector<Trial> pool = first_trials(prepared, base.searched_algorithms, request_->machine,
                                           rival_ ? first_round() : left());
    std::vector<Trial> tried;
    const auto best = [&] { return *std::ranges::min_element(tried, {}, &Trial::certificate); };
    for (unsigned round = 1; round <= kRoundShares.size(); ++round) {
      if (round > 1) pool = next_trials(tried, round);
      fit_to_budget(pool, round == 1 ? first_round() : left() * kRoundShares.at(round - 1),
                    round == 1);
      run_all(pool, round);
      tried.insert(tried.end(), pool.begin(), pool.end());
      outcome_.forecast = best().certificate;
      if (rival_ && outcome_.forecast >= std::min(kHopefulForecast * *rival_, 1.0)) return outcome_;
    }
    if (!rival_) add_baseline(base);
    // A search that overran must not starve the run that counts.
    const FinalRun last = final_run(best(), std::max(budget_ - spent(), budget_ * kSearchShare));
    outcome_.settings = last.settings;
    context_->meter.charge(last.cost);
    return outcome_;
  }

 private:
  [[nodiscard]] double spent() const { return context_->meter.spent() - spent_before_; }
  [[nodiscard]] double left() const { return kSearchShare * budget_ - spent(); }

  // Beside a rival it is most often the only one, so it costs little beside that rival's search.
  [[nodiscard]] double first_round() const {
    constexpr double kShareOfRival = 0.3;
    const double usual = left() * kRoundShares[0];
    const double least = request_->machine.host_price() / 2;
    return rival_ ? std::min(usual, std::max(kShareOfRival * spent_before_, least)) : usual;
  }

  Engine metered_trial(const Backend& backend) {
    return {backend, context_->journal, [this](const Problem& problem, std::uint64_t chains) {
              const double passes = problem.clock.mean_steps + problem.times();
              context_->meter.charge(std::max(simulation_cost(problem, chains),
                                              passes * request_->machine.least_trial_step()));
            }};
  }

  // Throws InputError if the table is too small for it, or its warm start diverges.
  const Plan& prepare(const PriorFamily& family) {
    // The priors are the same on every machine.
    Plan plan = plan_family(family, *context_->table, request_->settings.budget * kBudgetCores);
    context_->charge_host(preparing_cost(*plan.problem.matrix));
    plan.problem.split.test = 0;
    if (plan.warm) {
      plan.warm->trained = context_->train_centre(plan);
      plan.problem.reparameterization = centred_on(plan.problem, plan.warm->trained);
    }
    if (plan.settings.balanced) {
      // Trials only forecast, so they may be scored on the copies too, which weighs the classes.
      plan.problem = with_balanced_classes(plan.problem, plan.data);
      plan.problem.split = {.certified = plan.problem.split.training_rows().count};
      plan.problem.strata.clear();
    }
    return plans_.emplace_back(std::move(plan));
  }

  // A family that fails, or that the budget does not reach, is still paid for.
  std::vector<PreparedFamily> prepare_all(const std::vector<PriorFamily>& listed, bool every_one) {
    std::vector<PreparedFamily> prepared;
    std::exception_ptr first_failure;
    for (const PriorFamily& family : listed) {
      if (!every_one && !prepared.empty() && spent() > first_round()) break;
      const bool adds_bins =
          family.settings.preparation.bins != request_->settings.preparation.bins;
      if (adds_bins && (prepared.empty() || !suits_bins(*prepared.front().plan))) continue;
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
      pool[index].run(metered_trial(backend), context_->progress());
    };
    const Backend* gpus = context_->gpus;
    if (gpus == nullptr) {
      for_each_in_parallel(pool.size(), context_->base.device, {}, [&](std::size_t index) {
        run_on(index, *context_->cpu_backend(pool.size()));
      });
    } else if (!pool.empty()) {
      const auto places = places_on(*gpus, pool[0].problem(), pool[0].pilot_chains());
      for_each_side_by_side(places.empty() ? std::vector{gpus} : places, pool.size(), run_on);
    }
    for (const Trial& trial : pool)
      outcome_.trials.push_back({round, trial.settings(), trial.certificate});
  }

  // Not of the chosen family, which was picked for its score on those very rows.
  void add_baseline(const Settings& base) {
    const auto trained =
        std::ranges::find_if(plans_, [](const Plan& plan) { return plan.warm.has_value(); });
    try {
      Plan plan = trained == plans_.end() ? prepare(baseline_family(*request_, base)) : *trained;
      plan.problem.matrix = plan.data.matrix;
      plan.settings = request_->settings;
      const HoldOutTest test =
          test_on_certified_rows(plan, plan.problem.reparameterization->centre.data());
      outcome_.baseline = HoldOut{.rows = plan.data.split, .test = test};
    } catch (const InputError&) {
      return;  // a comparison is not worth failing for
    }
  }

  Context* context_;
  const Request* request_;
  std::optional<double> rival_;
  double spent_before_;
  double budget_;
  std::deque<Plan> plans_;
  Ledger outcome_;
};

}  // namespace

Ledger search_ledger(Context& context, Settings base, std::optional<double> rival) {
  return LedgerSearch(context, rival).run(std::move(base));
}

}  // namespace shoal::search
