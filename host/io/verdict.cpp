#include "io/verdict.hpp"

#include <fmt/core.h>

#include "analysis/guarantee.hpp"
#include "base/wording.hpp"

namespace shoal {
namespace {

RiskDefinition risk_of(const SavedResult& result) {
  const ModelDescriptor* model = Models::find(result.model);  // null for a user's
  return {
      .is_error_rate = model != nullptr ? model->classifies() : result.external_error_rate,
      .loss_cap = result.loss_cap,
      .is_squared_error = model != nullptr ? model->least_squares : result.external_squared_error,
      .standardized = result.standardized,
      .tolerance = result.tolerance};
}

std::string why_not_given(const SavedResult& result, std::string_view column) {
  const auto found = result.not_given.find(column);
  return found == result.not_given.end() ? "the run gives none" : found->second;
}

}  // namespace

Verdict verdict_of(const SavedResult& result, char between) {
  const auto kind = result.kinds.find("certificate");
  const bool certified = kind != result.kinds.end();
  const RiskDefinition risk = risk_of(result);
  Verdict verdict{.is_error_rate = risk.is_error_rate, .refuted = is_refuted(result.findings)};
  if (result.diverged > 0) {
    verdict.divergence =
        divergence_sentence(result.diverged, result.chains, result.first_diverged_step, certified);
  }
  if (!certified) {
    verdict.sentence =
        fmt::format("Nothing is guaranteed: {}.", why_not_given(result, "certificate"));
    verdict.caveat = result.kinds.contains(result.leading_kl)
                         ? "The bounds below hold only if the given constants do."
                         : fmt::format("There is no bound either: {}.",
                                       why_not_given(result, result.leading_kl));
    return verdict;
  }
  const double certificate = result.best_certificate.value_or(1);
  verdict.sentence = headline({result.delta, result.chains, result.best_time, risk, certificate,
                               result.scope, result.one_model, result.hold_out},
                              result.findings, between);
  if (rounded_up(certificate) < 1 && !verdict.refuted) {
    verdict.certificate = certificate;
    verdict.figure = certificate_figure(risk, certificate);
  }
  return verdict;
}

}  // namespace shoal
