// The groups of columns of curves.csv, each made in the source file of its name.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/curves.hpp"
#include "analysis/observe.hpp"
#include "analysis/result.hpp"
#include "plan/plan.hpp"

namespace shoal {

// The bounds on the KL that each algorithm has earned, and why it lacks the others.

std::vector<Column> kl_columns(const Plan& plan, const Observations& seen);

// The algorithm's own among them: the one that gap_bound uses and the summary shows.
const Column& leading_kl(const Plan& plan, const Curves& curves);

std::string why_no_ledger(const Step& step);

// The temperature paper's bounds, and the earlier ones that it compares them with.

// Empty if kl_temperature applies.
std::string why_no_temperature_bound(const Plan& plan);

Column kl_temperature(const Plan& plan, const Observations& seen);
Column kl_untrained(const Plan& plan, const Observations& seen);
Column kl_infinity(const Plan& plan);
std::vector<Column> order_columns(const Plan& plan, const Observations& seen,
                                  const Column& kl_sgld);

// The columns that estimate the true KL. None of them enters a certificate.

// For samples that are still in the chain's coordinates.
std::vector<Column> estimate_columns(const Plan& plan, const Problem& problem,
                                     const Observations& seen, const Progress& progress);

// The leading bound against the best lower estimate, at the best time, if the run has both.
std::optional<Slack> slack_of(const Result& result);

// How well a Gibbs sampler follows its ramp (docs/methods/momentum.md). Other runs have none.

std::vector<Column> sampler_columns(const Plan& plan, const Observations& seen);

std::vector<Finding> sampler_findings(const Plan& plan, const Result& result);

// What a run may spend on each inequality.
DeltaShares delta_shares(const Plan& plan);
DeltaShares delta_shares(const Plan& plan, double delta);

// The chain that --one-model chose at each time. Other runs have none.

std::vector<Column> chosen_columns(const Observations& seen);

Estimates of_chosen(const Observations& seen, Quantity quantity);

// With the choice paid for.
double certificate_of_chain(const Plan& plan, const Observations& seen, double ledger_weight,
                            std::size_t time, std::size_t chain);

// For another risk of a chain's model, as measured on all certified draws that have it.
double certificate_of_part(const Plan& plan, double ledger, double ledger_weight,
                           const Sampled& sampled, double delta);

// Theorem 3, corrected: how far the two clocks' mean generalization gaps can be apart.

// From the user's constants, or else from exact ones for least squares
// (docs/methods/algorithms.md).
Column gap_envelope(const Plan& plan, const Problem& problem);

}  // namespace shoal
