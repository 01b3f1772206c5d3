// Scores given models on the host, row by row.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "config/settings.hpp"
#include "engine/simulate.hpp"

namespace shoal {

// With these rows alone, as its test rows.
Problem on_rows(const Problem& whole, std::span<const std::uint32_t> rows);

// These two are of the problem's test rows, which must be all that it has, and take a model's own
// weights. A model of C++ functions has no outputs.
std::vector<float> model_outputs(Problem problem, const float* weights, unsigned threads = 1);
std::vector<double> row_risks(const Problem& problem, const float* weights,
                              const DeviceSettings& device = {});

// From one row's outputs. One output is the log odds of the second class.
std::vector<double> class_probabilities(std::span<const float> outputs);

// One model for each row, independently.
std::vector<std::size_t> draw_models(std::size_t rows, std::size_t models, std::uint64_t seed);

// For every row of the matrix, its mean risk under these models. Where that would be slow, each row
// gets some of them at random, which keeps its expectation and the rows' independence.
std::vector<double> mean_row_risks(const Problem& problem, std::span<const float> models,
                                   const DeviceSettings& device = {},
                                   const Progress& progress = {});

}  // namespace shoal
