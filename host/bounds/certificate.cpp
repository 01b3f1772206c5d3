#include "bounds/certificate.hpp"

#include <cmath>

#include "bounds/kl_inverse.hpp"

namespace shoal {
namespace {

constexpr double kPriorShare = 0.7;
constexpr double kSharesAtEachTime = 5;

// A chain's mean risk is a compensated float32 sum and one division: a few parts in 2^24 off.
constexpr double kRiskRounding = 1 + 0x1p-21;

// An upper bound on the chains' mean risk over all certified rows.
double empirical_risk_bound(const Evidence& evidence, const DeltaShares& delta) {
  const double measured = evidence.mean_risk * kRiskRounding;
  if (evidence.sampled_rows == 0) return measured;
  const double scores = evidence.chains * evidence.sampled_rows;
  // A 32-bit word cannot pick among n rows quite evenly: none has less than this of its due.
  const double least_share = 1 - evidence.rows * 0x1p-32;
  return kl_inverse(measured, -std::log(delta.rows) / scores) / least_share;
}

}  // namespace

DeltaShares spend_delta(double delta, std::size_t times, double candidates, DeltaUses uses) {
  const double available = delta / candidates;
  const auto count = static_cast<double>(times);
  const double shares = kSharesAtEachTime + (uses.certifies_single ? 1 : 0);
  const double each = available * (1 - kPriorShare) / shares / count;
  return {.prior = available * kPriorShare / (uses.prior_moves ? count : 1),
          .chains = each,
          .rows = each,
          .law = each,
          .single = uses.certifies_single ? each : 0};
}

double certificate(const Evidence& evidence, const DeltaShares& delta) {
  if (!std::isfinite(evidence.mean_ledger)) return 1;
  const double n = evidence.draws;
  const double complexity = evidence.mean_ledger -
                            evidence.ledger_weight * std::log(delta.chains) / evidence.chains +
                            std::log(2 * std::sqrt(n) / delta.prior);
  return kl_inverse(empirical_risk_bound(evidence, delta), complexity / n);
}

double certificate_law(double certificate, double chains, const DeltaShares& delta) {
  return kl_inverse(certificate, -std::log(delta.law) / chains);
}

double certificate_single(double risk, double log_density, double draws, const DeltaShares& delta) {
  return certificate({.draws = draws, .chains = 1, .mean_risk = risk, .mean_ledger = log_density},
                     {.prior = delta.single, .chains = 1});
}

double gap_bound(double kl, double draws, double delta) {
  return std::sqrt(((kl < 0 ? 0 : kl) + std::log(3 / delta)) / draws);
}

}  // namespace shoal
