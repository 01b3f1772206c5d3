// Chooses the model for a table, and gives it its targets and its shape.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "config/settings.hpp"
#include "data/dataset.hpp"
#include "data/targets.hpp"
#include "shoal/backend/problem.hpp"

namespace shoal {

// The model that the settings name, or else the one that the target suggests.
const ModelDescriptor& choose_model(const RawTable& table, const Settings& settings,
                                    std::vector<Finding>& findings);

// Whether the target is a few whole numbers, as the codes of classes are.
bool has_few_whole_targets(const RawTable& table);

Targets targets_for(const ModelDescriptor& model, const RawTable& table, const Settings& settings);

// From `inputs`, which count the bias, through layers of these widths.
double count_parameters(double inputs, const std::vector<std::uint64_t>& widths, bool bias);
std::vector<Layer> make_layers(std::uint32_t inputs, const std::vector<std::uint64_t>& widths,
                               bool bias);

// Fills in the problem's model, layers, dimension and reparameterization. It needs the matrix and
// the clock.
void set_model(Problem& problem, const ModelDescriptor& model, const Settings& settings,
               const Dataset& data);

// Makes its risk the share of rows that are off by more than this, in the target's units.
void count_misses(ModelChoice& model, double tolerance, const Dataset& data);

// With copies of the rarer classes' training rows among its prior rows, which no bound counts.
Problem with_balanced_classes(Problem problem, const Dataset& data);

// A proved bound on the norm of any gradient that a step takes, or infinity.
double largest_gradient(const Problem& problem, const Dataset& data);

// A layer's prior width, over --prior-std.
double prior_scale(const Layer& layer, const Settings& settings);

// The problem's reparameterization, about this centre.
std::shared_ptr<const ReparameterizationTable> centred_on(const Problem& problem,
                                                          const std::vector<float>& centre);

// For a target that is taken for a quantity unasked: its numbers may be whole, and each in many
// rows.
void note_possible_codes(const RawTable& table, std::vector<Finding>& findings);

}  // namespace shoal
