// Every model and algorithm. The back ends compile their kernels for each pair.
#pragma once

#include <variant>

#include "shoal/algorithms/sgld.hpp"
#include "shoal/models/linear.hpp"
#include "shoal/models/logistic.hpp"

namespace shoal {

using AnyModel = std::variant<Linear, Logistic>;
using AnyAlgorithm = std::variant<Sgld>;

}  // namespace shoal
