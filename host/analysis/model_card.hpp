// What a document may say of one fixed model beside its certificate, under the same delta.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/guarantee.hpp"
#include "bounds/lower_limit.hpp"
#include "data/dataset.hpp"

namespace shoal {

struct HoldOutTest {
  Sampled sampled;
  double delta = 0;
  double bound = 1;
};

struct ClassBound {
  std::string label;
  Sampled sampled;  // on the certified draws that have the class
  double bound = 1;
};

// Of the share of rows on which a regression is off by more than the tolerance.
struct MissBound {
  double tolerance = 0;
  double bound = 1;
  double of_guess = 1;  // measured, and no bound
};

struct BlindGuess {
  std::optional<std::string> label;  // none for weights of zero
  double risk = 1;                   // on the certified draws
};

struct ModelCard {
  BlindGuess guess;
  std::vector<ClassBound> classes;
  std::optional<MissBound> misses;
  double delta_each = 0;
};

// They follow the headline.
std::vector<std::string> card_sentences(const ModelCard& card, const Dataset& data,
                                        const RiskDefinition& risk);

// Of a class that the model may well miss more often than not, where --balanced would help.
std::optional<Finding> neglected_class(const ModelCard& card);

}  // namespace shoal
