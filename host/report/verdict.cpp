#include "report/verdict.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "report/wording.hpp"

namespace shoal {
namespace {

std::string risk_name(const SavedResult& result, bool is_error_rate) {
  if (is_error_rate) return "error rate";
  if (!result.loss_cap) return "risk, as the model defines it,";
  const bool linear = result.model == "linear";
  return fmt::format("risk, min({0}, {1:g}) / {1:g}{2},", linear ? "squared error / 2" : "loss",
                     *result.loss_cap,
                     linear && result.standardized ? " on the scaled target" : "");
}

std::string why_not_given(const SavedResult& result, std::string_view column) {
  const auto found = result.not_given.find(column);
  return found == result.not_given.end() ? "the run gives none" : found->second;
}

std::string divergence(const SavedResult& result, bool has_certificate) {
  if (result.diverged == 0) return "";
  return fmt::format(
      "{} of {} diverged, the first at step {}; {} from then on. Lower --eta, scale the features, "
      "or use --clip.",
      with_commas(result.diverged), counted(result.chains, "chain"), result.first_diverged_step,
      has_certificate ? "the certificate is 1" : "there are no means");
}

}  // namespace

Verdict verdict_of(const SavedResult& result) {
  const auto kind = result.kinds.find("certificate");
  const bool certified = kind != result.kinds.end() && kind->second == "certified";
  Verdict verdict{.divergence = divergence(result, certified),
                  .is_error_rate = result.model == "logistic" || result.model == "softmax" ||
                                   result.model == "mlp"};
  if (!certified) {
    verdict.sentence =
        fmt::format("Nothing is guaranteed: {}.", why_not_given(result, "certificate"));
    verdict.caveat = result.kinds.contains(result.leading_kl)
                         ? "The bounds below hold only if the given constants do."
                         : fmt::format("There is no bound either: {}.",
                                       why_not_given(result, result.leading_kl));
    return verdict;
  }
  const double bound = rounded_up(result.best_certificate.value_or(1));
  if (bound >= 1) {
    verdict.sentence = "Nothing is guaranteed: the certificate is 1 at every reported time.";
    return verdict;
  }
  verdict.certificate = result.best_certificate;
  verdict.figure =
      verdict.is_error_rate ? fmt::format("{:.2f} %", 100 * bound) : fmt::format("{:.4f}", bound);
  verdict.sentence = fmt::format(
      "With {:.15g} % confidence, over the {} trained to t = {:g}, the mean {} is at most {} on "
      "unseen rows, if those and the table's rows are independent draws from one source.",
      100 * (1 - std::max(result.delta, 1e-14)), counted(result.chains, "model"), result.best_time,
      risk_name(result, verdict.is_error_rate), verdict.figure);
  return verdict;
}

}  // namespace shoal
