// Scores given models on the host, row by row.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "config/settings.hpp"
#include "engine/simulate.hpp"

namespace shoal {

// Of the problem's test rows, which must be all that it has. These are a model's own weights.
std::vector<double> row_risks(const Problem& problem, const float* weights,
                              const DeviceSettings& device = {});

// One model for each row, independently.
std::vector<std::size_t> draw_models(std::size_t rows, std::size_t models, std::uint64_t seed);

// For every row of the matrix, its mean risk under these models. Where that would be slow, each row
// gets some of them at random, which keeps its expectation and the rows' independence.
std::vector<double> mean_row_risks(const Problem& problem, std::span<const float> models,
                                   const DeviceSettings& device = {},
                                   const Progress& progress = {});

}  // namespace shoal
