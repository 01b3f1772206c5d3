// Every model and algorithm. The back ends compile their kernels for each pair.
#pragma once

#include <variant>

#include "shoal/algorithms/mixture_sgld.hpp"
#include "shoal/algorithms/sgld.hpp"
#include "shoal/models/linear.hpp"
#include "shoal/models/logistic.hpp"
#include "shoal/models/network.hpp"
#include "shoal/models/own_model.hpp"

namespace shoal {

using AnyModel = std::variant<Linear, Logistic, Network, Own>;
using AnyAlgorithm = std::variant<Sgld, MixtureSgld>;

}  // namespace shoal
