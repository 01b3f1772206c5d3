#include "search/folds.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "analysis/row_risks.hpp"
#include "bounds/hold_out.hpp"
#include "engine/journal.hpp"
#include "engine/warm_start.hpp"
#include "shoal/backend/bytes.hpp"

namespace shoal::search {

template <class Archive>
void serialize(Archive& archive, Scores& scores) {
  archive(scores.weight, scores.risk, scores.loss);
}

template <class Archive>
void serialize(Archive& archive, Validation& validation) {
  archive(validation.unseen, validation.seen);
}

namespace {

struct WeighedRows {
  std::vector<std::uint32_t> rows;
  std::vector<double> weights;

  void add(const std::vector<std::uint32_t>& of_draw) {
    rows.insert(rows.end(), of_draw.begin(), of_draw.end());
    weights.resize(rows.size(), 1 / static_cast<double>(of_draw.size()));
  }

  // Evenly spread, since the draws are sorted by size.
  [[nodiscard]] WeighedRows thinned_to(std::size_t most) const {
    WeighedRows some;
    for (std::size_t i = 0; i < rows.size(); i += rows.size() / most + 1) {
      some.rows.push_back(rows[i]);
      some.weights.push_back(weights[i]);
    }
    return some;
  }
};

// For a classifier the Brier score, and for a regression a loss that is capped at twice the
// tolerance.
std::vector<double> smooth_losses(const Plan& plan, Problem rows, const float* weights) {
  if (!plan.model().classifies()) {
    if (std::exchange(rows.model.counts_misses, false)) rows.model.cap *= 4;
    return row_risks(rows, weights, {.threads = 1});
  }
  const std::vector<float> outputs = model_outputs(rows, weights);
  const std::size_t each = outputs.size() / rows.split.test;
  std::vector<double> losses;
  for (std::size_t row = 0; row < rows.split.test; ++row) {
    std::vector<double> misses = class_probabilities({&outputs[row * each], each});
    misses[static_cast<std::size_t>(std::max(rows.matrix->targets[row], 0.0F))] -= 1;
    losses.push_back(std::inner_product(misses.begin(), misses.end(), misses.begin(), 0.0));
  }
  return losses;
}

std::vector<Scores> score(const Plan& plan, const WeighedRows& some, const float* weights) {
  const bool by_class = plan.settings.balanced;
  const Problem rows = on_rows(plan.problem, some.rows);
  const auto risks = row_risks(rows, weights, {.threads = 1});
  const auto losses = smooth_losses(plan, rows, weights);
  std::vector<Scores> scores(by_class ? plan.data.classes.size() : 1);
  for (std::size_t i = 0; i < risks.size(); ++i) {
    const double weight = some.weights[i];
    scores[by_class ? plan.data.class_of(some.rows[i]) : 0] +=
        {weight, weight * risks[i], weight * losses[i]};
  }
  return scores;
}

std::vector<Validation> train_and_score(const Backend& backend, const Plan& plan,
                                        const WarmStart& warm,
                                        const std::vector<std::uint64_t>& lengths,
                                        std::uint32_t fold, const Progress& progress) {
  constexpr std::size_t kMostUnseen = 20000;
  constexpr std::size_t kMostSeen = 4000;
  WeighedRows unseen;
  WeighedRows seen;
  for (std::uint32_t draw = 0; draw < plan.data.draws.prior; ++draw) {
    (draw % kFolds == fold ? unseen : seen).add(plan.data.rows_standing_for({draw, 1}));
  }
  std::vector<Validation> scores;
  try {
    for (const auto& model : train_models(backend, plan, warm, seen.rows, lengths, progress)) {
      scores.push_back({score(plan, unseen.thinned_to(kMostUnseen), model.data()),
                        score(plan, seen.thinned_to(kMostSeen), model.data())});
    }
  } catch (const InputError&) {
    return {};
  }
  return scores;
}

}  // namespace

void Validation::operator+=(const Validation& other) {
  unseen.resize(other.unseen.size());
  seen.resize(other.seen.size());
  for (std::size_t i = 0; i < unseen.size(); ++i) {
    unseen[i] += other.unseen[i];
    seen[i] += other.seen[i];
  }
}

double Validation::loss() const {
  double sum = 0;
  for (const Scores& one : unseen) sum += one.mean(&Scores::loss);
  return std::isnan(sum) ? HUGE_VAL : sum / static_cast<double>(unseen.size());
}

double Validation::forecast(double growth, double trained, double held_out, double delta) const {
  // So much of the gap between seen and unseen rows is taken to fall as the root of the rows.
  constexpr double kLearnableGap = 0.6;
  double all = 0;
  for (const Scores& one : unseen) all += one.weight;
  double sum = 0;
  double classes = 0;
  for (std::size_t i = 0; i < unseen.size(); ++i) {
    if (unseen[i].weight == 0) continue;
    const double risk = unseen[i].mean(&Scores::risk);
    const double gap = std::max(risk - seen[i].mean(&Scores::risk), 0.0);
    const double share = unseen[i].weight / all;
    // A kind of row that none of n has shown may well have the share 1 / n.
    const double unmet = 1 / (trained * share);
    sum += hold_out_bound({.mean = risk - kLearnableGap * gap * (1 - 1 / std::sqrt(growth)) + unmet,
                           .draws = held_out * share,
                           .binary = true},
                          delta);
    ++classes;
  }
  return sum / classes;
}

std::vector<Validation> validate_on_fold(Context& context, const Backend& backend, const Plan& plan,
                                         const WarmStart& warm,
                                         const std::vector<std::uint64_t>& lengths,
                                         std::uint32_t fold) {
  // A checkpoint holds the scores, since the many models would make it large.
  Journal* journal = context.journal;
  const std::string key =
      journal == nullptr
          ? ""
          : fmt::format("{} fold {} of {} {} {} {}", journal->key(plan.problem, {0, 1}), fold,
                        warm.eta, warm.lambda, warm.batch, fmt::join(lengths, ","));
  std::vector<Validation> scores;
  if (const auto saved = journal == nullptr ? nullptr : journal->find(key)) {
    Decoder{*saved}(scores);
    return scores;
  }
  scores = train_and_score(backend, plan, warm, lengths, fold, context.progress());
  if (journal == nullptr) return scores;
  journal->put(key, encode(scores));
  if (Journal::Clock::now() >= journal->next_save()) journal->save();
  return scores;
}

}  // namespace shoal::search
