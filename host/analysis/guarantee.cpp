#include "analysis/guarantee.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/wording.hpp"

namespace shoal {
namespace {

std::string risk_name(const RiskDefinition& risk) {
  if (risk.is_error_rate) return "error rate";
  if (risk.tolerance) {
    return fmt::format("share of predictions that are off by more than {}", *risk.tolerance);
  }
  if (!risk.loss_cap) return "risk, as the model defines it,";
  return fmt::format("risk, min({0}, {1:g}) / {1:g}{2},",
                     risk.is_squared_error ? "squared error / 2" : "loss", *risk.loss_cap,
                     risk.is_squared_error && risk.standardized ? " on the scaled target" : "");
}

}  // namespace

RiskDefinition risk_of(const ModelDescriptor& model, const Settings& settings) {
  if (!model.has_capped_risk()) return {.is_error_rate = model.classifies()};
  if (settings.tolerance) return {.tolerance = settings.tolerance};
  return {.loss_cap = settings.loss_cap.value_or(kDefaultLossCap),
          .is_squared_error = model.least_squares,
          .standardized = settings.preparation.standardize};
}

// Six digits would round a confidence of 99.99999 % up to certainty.
std::string confidence_phrase(double delta) {
  return fmt::format("With {:.15g} % confidence", 100 * (1 - std::max(delta, 1e-14)));
}

bool is_in_headline(const Finding& finding) {
  return finding.kind == kRefuted || finding.kind == kRowShare || finding.kind == kClassCodes ||
         finding.kind == kDiverged;
}

bool is_refuted(std::span<const Finding> findings) {
  return std::ranges::count(findings, kRefuted, &Finding::kind) > 0;
}

std::vector<std::string> texts_of(std::span<const Finding> findings) {
  std::vector<std::string> texts(findings.size());
  std::ranges::transform(findings, texts.begin(), &Finding::text);
  return texts;
}

std::string texts_of_kind(std::span<const Finding> findings, std::string_view kind, char between) {
  std::string texts;
  for (const Finding& finding : findings) {
    if (finding.kind == kind) texts += (texts.empty() ? "" : std::string{between}) + finding.text;
  }
  return texts;
}

std::string caveats_of(std::span<const Finding> findings, char between) {
  std::string texts;
  for (const Finding& finding : findings) {
    if (finding.kind == kRowShare || finding.kind == kClassCodes) texts += between + finding.text;
  }
  return texts;
}

std::string risk_figure(const RiskDefinition& risk, double value) {
  return risk.is_share_of_rows() ? fmt::format("{:.2f} %", 100 * value)
                                 : fmt::format("{:.4f}", value);
}

std::string certificate_figure(const RiskDefinition& risk, double certificate) {
  return risk_figure(risk, rounded_up(certificate));
}

std::string risk_claim(const RiskDefinition& risk, double certificate) {
  return fmt::format("{} is at most {}", risk_name(risk), certificate_figure(risk, certificate));
}

std::string headline(const Guarantee& guarantee, std::span<const Finding> findings, char between) {
  if (auto refuted = texts_of_kind(findings, kRefuted, between); !refuted.empty()) return refuted;
  if (rounded_up(guarantee.certificate) >= 1) {
    return fmt::format("Nothing is guaranteed: the certificate is 1{}.",
                       guarantee.is_hold_out ? "" : " at every reported time");
  }
  const std::string models =
      fmt::format("{} trained to t = {:g}", counted(guarantee.chains, "model"), guarantee.time);
  std::string subject = fmt::format("over the {}, the mean", models);
  if (guarantee.is_hold_out) {
    subject = "for this one fixed model, the";
  } else if (guarantee.chains == 1) {
    subject = fmt::format("for the one fixed model trained to t = {:g}, the", guarantee.time);
  } else if (guarantee.is_of_best_chain) {
    subject = fmt::format("for one fixed model, the best of {}, the", models);
  }
  const std::string claim =
      fmt::format("{}, {} {}{}{}", confidence_phrase(guarantee.delta), subject,
                  risk_claim(guarantee.risk, guarantee.certificate), between, guarantee.scope);
  return claim + caveats_of(findings, between);
}

std::string divergence_sentence(std::uint64_t diverged, std::uint64_t chains,
                                std::uint64_t first_step, bool has_certificate) {
  return fmt::format(
      "{} of {} diverged, the first at step {}; {} from then on. Lower --eta, scale the features, "
      "or use --clip.",
      with_commas(diverged), counted(chains, "chain"), first_step,
      has_certificate ? "the certificate is 1" : "there are no means");
}

}  // namespace shoal
