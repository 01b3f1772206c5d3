// The guarantee in words, the same in the terminal and in the report.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "config/settings.hpp"
#include "shoal/finding.hpp"

namespace shoal {

// What a certificate bounds. With none of these, the model defines it.
struct RiskDefinition {
  bool is_error_rate = false;
  std::optional<double> loss_cap;
  bool is_squared_error = false;
  bool standardized = false;
  std::optional<double> tolerance;

  [[nodiscard]] bool is_share_of_rows() const { return is_error_rate || tolerance; }
};

RiskDefinition risk_of(const ModelDescriptor& model, const Settings& settings);

struct Guarantee {
  double delta = 0;
  std::uint64_t chains = 0;
  double time = 0;
  RiskDefinition risk;
  double certificate = 1;
  std::string scope;
  bool is_of_best_chain = false;
  bool is_hold_out = false;
};

// Findings of these kinds are part of the headline.
inline constexpr const char* kRefuted = "refuted";         // in place of the guarantee
inline constexpr const char* kRowShare = "row_share";      // after it
inline constexpr const char* kClassCodes = "class_codes";  // the same
inline constexpr const char* kDiverged = "diverged";       // beside it

bool is_in_headline(const Finding& finding);
bool is_refuted(std::span<const Finding> findings);
std::vector<std::string> texts_of(std::span<const Finding> findings);
// Empty if there is none.
std::string texts_of_kind(std::span<const Finding> findings, std::string_view kind, char between);
// Those that follow the claim, each after `between`.
std::string caveats_of(std::span<const Finding> findings, char between);

std::string confidence_phrase(double delta);

std::string risk_figure(const RiskDefinition& risk, double value);

// These round the certificate up.
std::string certificate_figure(const RiskDefinition& risk, double certificate);
std::string risk_claim(const RiskDefinition& risk, double certificate);

// The guarantee, or what refutes it. `between` is a space, or a terminal's line break.
std::string headline(const Guarantee& guarantee, std::span<const Finding> findings, char between);

std::string divergence_sentence(std::uint64_t diverged, std::uint64_t chains,
                                std::uint64_t first_step, bool has_certificate);

}  // namespace shoal
