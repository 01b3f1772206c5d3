// From the chains' risks and ledgers to a bound on the true risk (docs/methods/certificate.md).
#pragma once

#include <cstddef>

namespace shoal {

// The probability of failure that each inequality may use.
struct DeltaShares {
  double prior = 0;   // over the certified rows; paid once for all times, unless the prior moves
  double chains = 0;  // over the chains' noise; this and the next two are paid at each time
  double rows = 0;    // over the sample of rows that scores the chains
  double law = 0;     // from the simulated models to a fresh one
  double single = 0;  // over the certified rows and one drawn model
};

struct DeltaUses {
  bool prior_moves = false;
  bool certifies_single = false;
};

// At each time, `chains` and `rows` are paid twice: for all chains, and for the kept ones.
DeltaShares spend_delta(double delta, std::size_t times, double candidates, DeltaUses uses = {});

// What a set of chains showed at one time.
struct Evidence {
  double draws = 0;  // the bound's n: certified rows, or their groups
  double chains = 0;
  double sampled_rows = 0;  // for each chain; 0 if each was scored on all certified rows
  double mean_risk = 0;
  double mean_ledger = 0;
  double ledger_weight = 1;
  double rows = draws;  // that the sampled ones were picked from
};

// Bounds the mean true risk of these chains' models.
double certificate(const Evidence& evidence, const DeltaShares& delta);

// Bounds the true risk of a fresh run of the algorithm.
double certificate_law(double certificate, double chains, const DeltaShares& delta);

// Bounds the true risk of one drawn model, from its risk on all certified rows, where the law that
// drew it has a density of at most exp(log_density) over the prior.
double certificate_single(double risk, double log_density, double draws, const DeltaShares& delta);

// Theorem 2 of the Poissonization paper, for a risk in [0, 1].
double gap_bound(double kl, double draws, double delta);

}  // namespace shoal
