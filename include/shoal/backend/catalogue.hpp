// Every model and algorithm. The back ends compile their kernels for each pair.
#pragma once

#include <variant>

#include "shoal/algorithms/laplace_sgd.hpp"
#include "shoal/algorithms/metropolis.hpp"
#include "shoal/algorithms/mixture_sgld.hpp"
#include "shoal/algorithms/sgd.hpp"
#include "shoal/algorithms/sgld.hpp"
#include "shoal/models/custom_model.hpp"
#include "shoal/models/generalized_linear.hpp"
#include "shoal/models/network.hpp"

namespace shoal {

using AnyModel = std::variant<GeneralizedLinear, Network, Custom>;
using AnyAlgorithm = std::variant<Sgld, MixtureSgld, LaplaceSgd, Sgd, Metropolis>;

}  // namespace shoal
