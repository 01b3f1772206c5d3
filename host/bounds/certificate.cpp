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
  const double draws = evidence.chains * evidence.sampled_rows;
  // A 32-bit word cannot pick among n rows quite evenly: none has less than this of its due.
  const double least_share = 1 - evidence.certified_rows * 0x1p-32;
  return kl_inverse(measured, -std::log(delta.rows) / draws) / least_share;
}

}  // namespace

DeltaShares spend_delta(double delta, std::size_t times, double candidates) {
  const double available = delta / candidates;
  const double each =
      available * (1 - kPriorShare) / kSharesAtEachTime / static_cast<double>(times);
  return {.prior = available * kPriorShare, .chains = each, .rows = each, .law = each};
}

double certificate(const Evidence& evidence, const DeltaShares& delta) {
  if (!std::isfinite(evidence.mean_ledger)) return 1;
  const double n = evidence.certified_rows;
  const double complexity = evidence.mean_ledger -
                            evidence.ledger_weight * std::log(delta.chains) / evidence.chains +
                            std::log(2 * std::sqrt(n) / delta.prior);
  return kl_inverse(empirical_risk_bound(evidence, delta), complexity / n);
}

double certificate_law(double certificate, double chains, const DeltaShares& delta) {
  return kl_inverse(certificate, -std::log(delta.law) / chains);
}

double gap_bound(double kl, double certified_rows, double delta) {
  return std::sqrt((kl + std::log(3 / delta)) / certified_rows);
}

}  // namespace shoal
