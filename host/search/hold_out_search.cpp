// Chooses a hold-out's model, its training and its split (docs/methods/hold-out.md). The plans that
// it chooses on hold no row but those that the final model trains on, so the choice is free.
#include <algorithm>
#include <cmath>
#include <deque>

#include "analysis/one_model_claims.hpp"
#include "engine/parallel.hpp"
#include "engine/warm_start.hpp"
#include "search/context.hpp"
#include "search/folds.hpp"
#include "search/shapes.hpp"

namespace shoal::search {
namespace {

constexpr std::array kTrainedShares{0.1, 0.25, 0.33, 0.4, 0.5, 0.6, 0.7};
constexpr double kShareOfBudget = 0.75;  // the rest is for reading, writing and any ledger
constexpr double kLargestShareToChooseOn = 0.5;
constexpr double kFewestTrainingSteps = 40;
constexpr double kMostMembers = 8;
constexpr double kMostWeights = 1e6;  // of a network that the user has not asked for

struct Recipe {
  Shape shape;
  double memory = kUsualMemory;
};

// The likeliest to be best first, since a small budget drops the last.
std::vector<Recipe> recipes() {
  const Shape binned{.binned = true};
  const Shape network{{64}};
  const Shape both{{64}, true};
  return {{both},    {},      {network, 40}, {binned},    {both, 50},   {{}, 100},
          {both, 5}, {{}, 3}, {binned, 100}, {binned, 3}, {network, 8}, {{{64, 64}, true}, 25}};
}

struct Candidate {
  const Plan* plan = nullptr;  // of the prior rows alone
  double memory = 0;
  WarmStart warm;                  // for the rows outside one fold
  double shortened = 1;            // by the budget
  std::vector<Validation> scores;  // after each of the lengths

  [[nodiscard]] std::vector<std::uint64_t> lengths() const {
    return {warm.steps / 4, warm.steps / 2, warm.steps};
  }
  [[nodiscard]] std::size_t best_length() const {
    return std::ranges::min_element(scores, {}, &Validation::loss) - scores.begin();
  }
  [[nodiscard]] const Validation& best() const { return scores[best_length()]; }
};

double cost_of_step(const Plan& plan, const WarmStart& warm) {
  Problem problem = plan.problem;
  problem.step = warm_step(warm);
  problem.batch = static_cast<std::uint32_t>(warm.batch);
  return lone_step_cost(problem);
}

// The mean of 16 snapshots, and its outputs on the way.
double cost_of_model(const Plan& plan) { return 16 * kCostOfKeeping * plan.problem.dimension; }

double cost_of_fold(const Candidate& one) {
  return static_cast<double>(one.warm.steps) * cost_of_step(*one.plan, one.warm) +
         3 * cost_of_model(*one.plan);
}

// One core does it, while the others wait.
double cost_of_plan(const Plan& plan) {
  return kBudgetCores * preparing_cost(*plan.problem.matrix);
}

double rows_to_train_on(const Plan& plan) {
  return static_cast<double>(plan.data.rows_standing_for(plan.data.draws.part(0)).size());
}

class HoldOutSearch {
 public:
  HoldOutSearch(Context& context, Settings base)
      : context_(&context),
        base_(std::move(base)),
        budget_(kShareOfBudget * base_.budget * kBudgetCores),
        draws_(training_share(base_) *
               static_cast<double>(std::min<std::uint64_t>(
                   base_.preparation.rows.value_or(UINT64_MAX), context.table->training_draws()))) {
    base_.hold_out = base_.warm.wanted = true;
    base_.keep.reset();
  }

  // A first look at few rows tells whether more would be worth their place in the test.
  HoldOut run() {
    constexpr double kFewestForAFirstLook = 1000;
    constexpr double kPlentyOfDraws = 20000;
    if (const auto given = context_->request->prior_fraction) {
      const double share = *given / training_share(base_);
      return finish(choose_on(share, 0.5), share);
    }
    double share =
        kTrainedShares[0] * draws_ >= kPlentyOfDraws ? kTrainedShares[0] : kTrainedShares[1];
    if (share * draws_ >= kFewestForAFirstLook) {
      const Candidate first = choose_on(share, 0.25);
      const double wanted = best_share(first, share);
      if (wanted == share) return finish(first, share);
      share = std::min(wanted, kLargestShareToChooseOn);
    } else {
      share = kTrainedShares[3];
    }
    const Candidate chosen = choose_on(share, 0.5);
    return finish(chosen, best_share(chosen, share));
  }

 private:
  [[nodiscard]] double left() const {
    return budget_ - context_->meter.spent() / context_->request->machine.host_price();
  }

  [[nodiscard]] double fraction_for(double share) const {
    return context_->request->prior_fraction.value_or(rounded(share * training_share(base_)));
  }

  const Plan* plan_for(const Shape& shape, double share) {
    auto settings = shaped(base_, shape, *context_->request, *context_->table);
    if (!settings) return nullptr;
    for (const Plan& plan : plans_) {
      if (plan.settings.hidden == settings->hidden &&
          plan.settings.preparation.bins == settings->preparation.bins)
        return &plan;
    }
    settings->preparation.prior_fraction = fraction_for(share);
    settings->preparation.only_prior_rows = true;
    const Plan& plan = plans_.emplace_back(make_plan(*settings, *context_->table));
    context_->charge_host(cost_of_plan(plan));
    if (plan.data.draws.prior >= 2) return &plan;
    throw InputError(context_->table->source + " leaves a hold-out under two draws to train on",
                     "Add rows, or raise --prior-fraction");
  }

  std::vector<Candidate> candidates_on(double share) {
    plans_.clear();
    std::vector<Candidate> candidates;
    const bool tries_bins = suits_bins(*plan_for({}, share));
    for (const auto& [shape, memory] : recipes()) {
      const Plan* plan = tries_bins || !shape.binned ? plan_for(shape, share) : nullptr;
      if (plan == nullptr) continue;
      Settings settings = plan->settings;
      settings.warm = adam_for(*plan, rows_to_train_on(*plan) * (kFolds - 1) / kFolds, memory);
      candidates.push_back({plan, memory, resolve_warm_start(settings, plan->data.split.prior)});
    }
    return candidates;
  }

  // Takes fewer folds, then fewer candidates, and then fewer steps. Returns the folds.
  static std::uint32_t fit(std::vector<Candidate>& candidates, double allowed) {
    constexpr double kEnoughToValidate = 6000;
    constexpr double kShortest = 0.25;
    const auto cost = cost_of_fold;
    const auto total = [&] {
      double sum = 0;
      for (const Candidate& one : candidates) sum += cost(one);
      return sum;
    };
    const double cheapest = cost(std::ranges::min(candidates, {}, cost));
    std::erase_if(candidates, [&](const Candidate& one) {
      const bool too_large = one.plan->problem.dimension > kMostWeights;
      return cost(one) > cheapest && (too_large || cost(one) > allowed / kShortest);
    });
    const double draws = candidates.front().plan->data.draws.prior;
    const double folds = std::clamp(
        std::floor(std::min(2 * allowed / total(), std::ceil(kFolds * kEnoughToValidate / draws))),
        1.0, std::min<double>(kFolds, draws));
    while (candidates.size() > 2 && kShortest * total() > allowed) candidates.pop_back();
    const double shortened = std::clamp(allowed / folds / total(), 0.0, 1.0);
    for (Candidate& one : candidates) {
      one.shortened = shortened;
      one.warm.steps = static_cast<std::uint64_t>(
          std::max(shortened * static_cast<double>(one.warm.steps), kFewestTrainingSteps));
    }
    return static_cast<std::uint32_t>(folds);
  }

  // `part` is of the budget that is left.
  Candidate choose_on(double share, double part) {
    std::vector<Candidate> candidates = candidates_on(share);
    const std::uint32_t folds = fit(candidates, part * left());
    std::vector<std::vector<Validation>> scores(candidates.size() * folds);
    for_each_in_parallel(scores.size(), base_.device, {}, [&](std::size_t index) {
      const Candidate& one = candidates[index / folds];
      scores[index] = validate_on_fold(*context_, *context_->cpu_backend(scores.size()), *one.plan,
                                       one.warm, one.lengths(), index % folds);
      context_->charge_host(cost_of_fold(one));
    });
    ++round_;
    for (std::size_t i = 0; i < candidates.size(); ++i) {
      add_up(candidates[i], std::span(scores).subspan(i * folds, folds), share);
    }
    std::erase_if(candidates, [](const Candidate& one) { return one.scores.empty(); });
    if (candidates.empty()) {
      throw InputError("every model of the search diverged",
                       "Leave --scale out, or rescale the table");
    }
    return std::ranges::min(candidates, {}, [](const Candidate& one) { return one.best().loss(); });
  }

  void add_up(Candidate& one, std::span<const std::vector<Validation>> folds, double share) {
    if (std::ranges::any_of(folds, &std::vector<Validation>::empty)) return;
    one.scores.resize(folds.front().size());
    for (const auto& fold : folds) {
      for (std::size_t i = 0; i < fold.size(); ++i) one.scores[i] += fold[i];
    }
    Settings settings = settings_of(one, share);
    settings.warm = {true,
                     one.warm.eta,
                     one.warm.batch,
                     one.lengths()[one.best_length()],
                     one.warm.optimizer,
                     one.warm.lambda};
    trials_.push_back({round_, settings, forecast(one, share, share)});
  }

  [[nodiscard]] double forecast(const Candidate& one, double chosen_on, double share) const {
    return one.best().forecast(share / chosen_on * kFolds / (kFolds - 1), share * draws_,
                               (1 - share) * draws_, headline_delta(base_, one.plan->model()));
  }

  // It is no smaller than the one that the choice has seen.
  [[nodiscard]] double best_share(const Candidate& one, double chosen_on) const {
    return std::ranges::min(kTrainedShares, {}, [&](double share) {
      return share < chosen_on ? HUGE_VAL : forecast(one, chosen_on, share);
    });
  }

  [[nodiscard]] Settings settings_of(const Candidate& one, double share) const {
    Settings settings = base_;
    settings.model = one.plan->settings.model;
    settings.hidden = one.plan->settings.hidden;
    settings.preparation.bins = one.plan->settings.preparation.bins;
    settings.preparation.prior_fraction = fraction_for(share);
    return settings;
  }

  HoldOut finish(const Candidate& chosen, double share) {
    const Plan& small = *chosen.plan;
    Settings settings = settings_of(chosen, share);
    const double growth = fraction_for(share) / small.settings.preparation.prior_fraction;
    settings.warm = adam_for(small, growth * rows_to_train_on(small), chosen.memory);
    // One that was still improving when the budget cut it short gets its full length.
    const std::uint64_t length = chosen.lengths()[chosen.best_length()];
    const double kept = length == chosen.warm.steps
                            ? 1
                            : chosen.shortened * static_cast<double>(length) /
                                  static_cast<double>(chosen.warm.steps);
    // All rows are prepared here and again in the run, and scored thrice.
    const double rows = small.data.split.prior / small.settings.preparation.prior_fraction;
    const double preparing = cost_of_plan(small) * rows / small.data.split.prior;
    const double scoring = 3 * rows * row_cost(small.problem) + cost_of_model(small);
    const double step = cost_of_step(small, chosen.warm) *
                        static_cast<double>(settings.warm.batch.value_or(1)) /
                        static_cast<double>(chosen.warm.batch);
    const double allowed = left() - preparing;
    const double steps =
        rounded(std::max(std::min(kept * static_cast<double>(settings.warm.steps.value_or(0)),
                                  (allowed - scoring) / step),
                         kFewestTrainingSteps));
    settings.warm.steps = static_cast<std::uint64_t>(steps);
    double members = 1;
    if (small.model().hidden_layers) {
      const double most =
          std::min(allowed / (steps * step + scoring), kMostWeights / small.problem.dimension);
      members = std::clamp(std::floor(most), 1.0, kMostMembers);
      settings.warm.chains = static_cast<std::uint64_t>(members);
    }
    context_->charge_host(preparing + members * scoring);

    plans_.clear();
    const Plan plan = make_plan(settings, *context_->table);
    settings.chosen_on = digest_of_prior_rows(plan.data);
    std::vector<float> weights = context_->train_centre(plan);
    const HoldOutTest test = test_on_certified_rows(plan, weights.data());
    return {settings, std::move(weights), plan.data.split, test, trials_};
  }

  Context* context_;
  Settings base_;
  double budget_;  // in the host's seconds
  double draws_;   // that are no test rows
  std::deque<Plan> plans_;
  unsigned round_ = 0;
  std::vector<Tried> trials_;
};

}  // namespace

HoldOut search_hold_out(Context& context, const Settings& base) {
  return HoldOutSearch(context, base).run();
}

}  // namespace shoal::search
