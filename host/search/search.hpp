// Chooses a run's settings on pilot chains, and pays for the choice in delta
// (docs/methods/search.md). It prints nothing.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "data/raw_table.hpp"
#include "engine/simulate.hpp"
#include "search/baselines.hpp"
#include "search/request.hpp"

namespace shoal::search {

struct Tried {
  unsigned round = 0;
  Settings settings;
  double certificate = 1;  // a forecast
};

struct Outcome {
  Settings settings;         // of the run that certifies, on fresh chains
  std::uint64_t priors = 0;  // that were paid for
  std::vector<Tried> trials;
  std::optional<HoldOut> hold_out;  // none if the table is too small for a warm start
  Guess guess;
  double seconds = 0;  // of the search and that run, by the cost model
};

// Throws InputError for what can be refused before the table is read.
void require_valid(const Request& request);

// `progress` gets the share of the search that is done, from one thread at a time. The trials run
// on `gpus` if there are any, and what they are follows from the request alone.
Outcome choose_settings(const Request& request, const RawTable& table,
                        const Progress& progress = {}, Journal* journal = nullptr,
                        const Backend* gpus = nullptr);

}  // namespace shoal::search
