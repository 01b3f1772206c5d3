// What the host asks of an external model: its outputs, and whether a certificate can be about it.
#pragma once

#include <vector>

#include "plan/plan.hpp"

namespace shoal {

// It points into the model.
CustomModel as_custom_model(const ExternalModel& model);

// Null for any other model.
const ExternalModel* external_of(const Settings& settings);

struct RowAnswers {
  std::vector<float> outputs;
  std::vector<float> risks;
};

// For the first rows of a problem whose model is external.
RowAnswers ask_of_rows(const Problem& problem, std::size_t rows, const float* weights);

// Some outputs on fixed weights and rows, which tell one function from another.
std::vector<float> fingerprint(const CustomModel& model, std::uint32_t width);

// Of its prior, and of its outputs, loss and risk on some training rows.
std::string digest_of_external_model(const Problem& problem);

// Throws InputError if the model is random, mixes rows, or has outputs that do not fit the target.
void require_certifiable(const Plan& plan);

}  // namespace shoal
