// Every model and algorithm. To add one, include its header and name it below. The back ends
// compile their kernels for each pair.
#pragma once

#include "shoal/algorithms/laplace_sgd.hpp"
#include "shoal/algorithms/metropolis.hpp"
#include "shoal/algorithms/mixture_sgld.hpp"
#include "shoal/algorithms/optimized.hpp"
#include "shoal/algorithms/sgd.hpp"
#include "shoal/algorithms/sgld.hpp"
#include "shoal/algorithms/underdamped.hpp"
#include "shoal/backend/listed.hpp"
#include "shoal/models/double_well.hpp"
#include "shoal/models/generalized_linear.hpp"
#include "shoal/models/linear.hpp"
#include "shoal/models/logistic.hpp"
#include "shoal/models/network.hpp"

namespace shoal {

using Algorithms =
    AlgorithmList<Sgld, MixtureSgld, LaplaceSgd, Sgd, Optimized, Metropolis, Underdamped>;

using GeneralizedLinear = ScoreModels<SquaredLoss, LogisticLoss, DoubleWellLoss>;
using Models = ModelList<GeneralizedLinear, Network>;

}  // namespace shoal
