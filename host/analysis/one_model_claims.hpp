// What is certified of one fixed model, from its risk on each certified row
// (docs/methods/hold-out.md).
#pragma once

#include <span>

#include "analysis/result.hpp"
#include "plan/plan.hpp"

namespace shoal {

// Of the run's own delta, what its certificate has. A model card has the rest.
double headline_delta(const Settings& settings, const ModelDescriptor& model);

// For a model that has seen only the prior rows.
HoldOutTest test_on_certified_rows(const Plan& plan, const float* weights);

// What a balanced choice among chains goes by. It certifies nothing.
double mean_class_bound(const Plan& plan, const float* weights, double ledger,
                        double ledger_weight);

// The same answer for every row: the commonest class, or that of weights of zero.
BlindGuess blind_guess(const Plan& plan);

// For the model of the best time. `centre` is the prior's, or empty for zero.
ModelCard model_card(const Plan& plan, const Result& result, std::span<const float> centre);

}  // namespace shoal
