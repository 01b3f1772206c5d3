// The guarantee in words, the same in the terminal and in the report.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace shoal {

// What a certificate bounds. With neither an error rate nor a cap, the model defines it.
struct RiskDefinition {
  bool is_error_rate = false;
  std::optional<double> loss_cap;
  bool is_squared_error = false;
  bool standardized = false;
};

struct Guarantee {
  double delta = 0;
  std::uint64_t chains = 0;
  double time = 0;
  RiskDefinition risk;
  double certificate = 1;
};

inline constexpr std::string_view kGuaranteeCondition =
    "on unseen rows, if those and the table's rows are independent draws from one source.";

std::string confidence_phrase(double delta);

// These round the certificate up.
std::string certificate_figure(const RiskDefinition& risk, double certificate);
std::string risk_claim(const RiskDefinition& risk, double certificate);

// `before_condition` is a space, or a terminal's line break.
std::string guarantee_sentence(const Guarantee& guarantee, char before_condition);

std::string divergence_sentence(std::uint64_t diverged, std::uint64_t chains,
                                std::uint64_t first_step, bool has_certificate);

}  // namespace shoal
