// Trains a model on the prior rows alone: the centre of a prior, or a hold-out's model
// (docs/methods/hold-out.md).
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "engine/simulate.hpp"
#include "plan/plan.hpp"

namespace shoal {

Step warm_step(const WarmStart& warm);

// The plan's model as it is after each of these rising numbers of steps on these rows, in place of
// the warm start's own number. Throws InputError if the training diverges. If the engine is a
// GPU's, `cpu` takes chains that are too small to fill it.
std::vector<std::vector<float>> train_models(Engine engine, const Plan& plan, const WarmStart& warm,
                                             std::vector<std::uint32_t> rows,
                                             std::span<const std::uint64_t> lengths,
                                             const Progress& progress,
                                             const Backend* cpu = nullptr);

std::vector<float> train_centre(const Engine& engine, const Plan& plan, const WarmStart& warm,
                                const Progress& progress, const Backend* cpu = nullptr);

}  // namespace shoal
