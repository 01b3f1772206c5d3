// What a certificate is worth comparing with. Neither is covered by the certificate's delta.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "engine/simulate.hpp"
#include "plan/plan.hpp"

namespace shoal::search {

// The warm start alone, scored on the rows that it never saw.
struct HoldOut {
  std::uint32_t prior_rows = 0;
  std::uint32_t held_out_rows = 0;
  double risk = 0;
  double bound = 1;
};

// The same answer for every row.
struct Guess {
  std::optional<std::string> label;  // the commonest, or none for weights of zero
  double risk = 1;                   // on the certified rows
};

// For a plan whose centre is trained.
HoldOut hold_out_bound(const Engine& engine, const Plan& warm, double delta,
                       const Progress& progress);

Guess blind_guess(const Engine& engine, const Plan& plan, const Progress& progress);

}  // namespace shoal::search
