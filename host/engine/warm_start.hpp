// Trains the centre of the prior on the prior rows alone (docs/methods/certificate.md).
#pragma once

#include <cstdint>
#include <vector>

#include "engine/simulate.hpp"
#include "plan/plan.hpp"

namespace shoal {

Step warm_step(const WarmStart& warm);

// Throws InputError if the training diverges. If the engine is a GPU's, `cpu` takes a chain that
// is too small to fill it.
std::vector<float> train_centre(Engine engine, const Plan& plan, const WarmStart& warm,
                                const Progress& progress, const Backend* cpu = nullptr);

}  // namespace shoal
