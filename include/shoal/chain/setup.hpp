// All that a chain needs beside its model and algorithm, as plain values and views.
#pragma once

#include <cstdint>

#include "shoal/chain/clock.hpp"
#include "shoal/chain/initial_distribution.hpp"
#include "shoal/chain/layers.hpp"
#include "shoal/chain/ledger.hpp"
#include "shoal/chain/reparameterization.hpp"
#include "shoal/chain/rows.hpp"
#include "shoal/random/philox.hpp"

namespace shoal {

struct Setup {
  Table table;
  Split split;
  const Stratum* strata = nullptr;  // from the first row on, or null if no rows are grouped
  Layers layers;
  Reparameterization reparameterization;
  Clock clock;
  InitialDistribution initial;
  Schedule<LedgerWeights> schedule;
  Schedule<float> step_sizes;  // of a Gibbs sampler
  PhiloxKey key;
  std::uint32_t dimension = 0;
  std::uint32_t batch = kAllRows;
  std::uint32_t score_rows = kAllRows;
  float clip = 0;            // 0 for none
  float loss_bound = 0;      // 0 for none
  float endpoint_noise = 0;  // 0 for none
};

}  // namespace shoal
