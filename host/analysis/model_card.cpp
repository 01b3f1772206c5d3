#include "analysis/model_card.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/wording.hpp"
#include "data/text.hpp"

namespace shoal {
namespace {

std::string target_of(const Dataset& data) {
  return data.columns.named && data.columns.target ? in_quotes(data.columns.target->name)
                                                   : "the target";
}

std::vector<std::string> class_sentences(std::vector<ClassBound> classes, const Dataset& data,
                                         const RiskDefinition& risk) {
  constexpr std::size_t kMostListed = 12;
  if (classes.size() > kMostListed) {
    std::ranges::stable_sort(classes, std::greater{}, &ClassBound::bound);
  }
  std::vector<std::string> sentences;
  for (const ClassBound& one : classes) {
    const bool sums_up = sentences.size() == kMostListed;
    const std::string where =
        sums_up ? "Within each other class"
                : fmt::format("Where {} is {}", target_of(data), in_quotes(one.label));
    sentences.push_back(rounded_up(one.bound) < 1
                            ? fmt::format("{}, the {}.", where, risk_claim(risk, one.bound))
                            : where + ", nothing is guaranteed.");
    if (sums_up) break;
  }
  return sentences;
}

std::string guess_sentence(const ModelCard& card, const Dataset& data, const RiskDefinition& risk) {
  if (card.guess.label) {
    return fmt::format("For comparison, always answering {} has an error rate of {}.",
                       in_quotes(*card.guess.label), risk_figure(risk, card.guess.risk));
  }
  if (card.misses) {
    const int decimals =
        std::max(2 - static_cast<int>(std::floor(std::log10(card.misses->tolerance))), 0);
    return fmt::format("For comparison, always answering {:.{}f} is within ±{} on {:.2f} %.",
                       data.target_scaling.offset, decimals, card.misses->tolerance,
                       100 * (1 - card.misses->of_guess));
  }
  return fmt::format("For comparison, a model whose weights are all zero has a risk of {}.",
                     risk_figure(risk, card.guess.risk));
}

}  // namespace

std::vector<std::string> card_sentences(const ModelCard& card, const Dataset& data,
                                        const RiskDefinition& risk) {
  std::vector<std::string> sentences = class_sentences(card.classes, data, risk);
  if (card.misses) {
    sentences.push_back(fmt::format(
        "Its prediction of {} is within ±{} on at least {:.2f} % of rows.", target_of(data),
        card.misses->tolerance, 100 * (1 - rounded_up(card.misses->bound))));
  }
  if (!sentences.empty()) {
    sentences.push_back(
        fmt::format("These bounds all hold together, at that confidence{}.",
                    data.columns.grouping.any() ? ", and with rows averaged in that way" : ""));
  }
  sentences.push_back(guess_sentence(card, data, risk));
  return sentences;
}

std::optional<Finding> neglected_class(const ModelCard& card) {
  constexpr double kHighError = 0.4;
  constexpr double kRareShare = 1.0 / 3;  // of the commonest
  constexpr double kFewestDraws = 10;
  double most = 0;
  for (const ClassBound& one : card.classes) most = std::max(most, one.sampled.draws);
  for (const auto& [label, sampled, bound] : card.classes) {
    if (sampled.mean < kHighError || sampled.draws < kFewestDraws ||
        sampled.draws > kRareShare * most) {
      continue;
    }
    return Finding{"neglected_class",
                   fmt::format("The model misses {:.0f} % of the rare class {}. If that class "
                               "matters, give --balanced.",
                               100 * sampled.mean, in_quotes(label))};
  }
  return std::nullopt;
}

}  // namespace shoal
