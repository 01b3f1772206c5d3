// All that a chain needs beside its model and algorithm, as plain values and views.
#pragma once

#include <cstdint>

#include "shoal/chain/clock.hpp"
#include "shoal/chain/frame.hpp"
#include "shoal/chain/ledger.hpp"
#include "shoal/chain/origin.hpp"
#include "shoal/chain/rows.hpp"
#include "shoal/models/layers.hpp"
#include "shoal/random/philox.hpp"

namespace shoal {

struct Setup {
  Table table;
  Split split;
  const Stratum* strata = nullptr;  // from the first row on, or null if no rows are grouped
  Layers layers;
  Frame frame;
  Clock clock;
  Origin origin;
  Schedule<LedgerWeights> schedule;
  Schedule<float> step_sizes;  // of Metropolis
  PhiloxKey key;
  std::uint32_t dimension = 0;
  std::uint32_t batch = kAllRows;
  std::uint32_t score_rows = kAllRows;
  float clip = 0;        // 0 for none
  float loss_bound = 0;  // 0 for none
};

}  // namespace shoal
