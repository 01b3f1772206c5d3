// Chooses how to train and how to certify, and pays for the choice in delta
// (docs/methods/search.md). It prints nothing.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "analysis/model_card.hpp"
#include "data/raw_table.hpp"
#include "engine/simulate.hpp"
#include "search/request.hpp"

namespace shoal::search {

struct Tried {
  unsigned round = 0;
  Settings settings;
  double certificate = 1;  // a forecast
};

// A model of the prior rows, and its test on the others.
struct HoldOut {
  Settings settings;  // of the run that repeats it
  std::vector<float> weights;
  Split rows;
  HoldOutTest test;
  std::vector<Tried> trials;
};

struct Ledger {
  std::optional<Settings> settings;  // of the run that certifies; none if it cannot win
  std::uint64_t priors = 0;          // that were paid for
  std::vector<Tried> trials;
  double forecast = 1;
  // Where no hold-out was searched, the warm start's. It takes a delta of its own.
  std::optional<HoldOut> baseline;
};

// Each is empty if its method was not tried.
struct Outcome {
  std::optional<HoldOut> hold_out;
  std::optional<Ledger> ledger;
  double seconds = 0;  // of the search and the run that follows, by the cost model
};

// Throws InputError for what can be refused before the table is read.
void require_valid(const Request& request);

// `progress` gets the share of the search that is done, from one thread at a time. The ledger's
// trials run on `gpus` if there are any, and what they are follows from the request alone.
Outcome choose_settings(const Request& request, const RawTable& table,
                        const Progress& progress = {}, Journal* journal = nullptr,
                        const Backend* gpus = nullptr);

}  // namespace shoal::search
