// What a run found.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "analysis/curves.hpp"
#include "analysis/guarantee.hpp"
#include "analysis/model_card.hpp"
#include "bounds/certificate.hpp"
#include "shoal/backend/backend.hpp"
#include "shoal/outcomes.hpp"

namespace shoal {

// How far the leading KL bound is above an estimate of the true KL.
struct Slack {
  std::string estimate_name;
  Estimate bound;
  Estimate estimate;
};

struct Result {
  Curves curves;
  std::size_t best = 0;  // the time with the least certificate, or else the last finite one
  std::string leading_kl;
  std::vector<float> samples;  // by time, kept chain and parameter
  std::vector<NamedArray> densities;
  std::optional<Slack> slack;
  DeltaShares delta;
  double ledger_weight = 1;
  bool estimates_from_four_batches = false;
  ScheduleTable<float> step_sizes;  // of a Gibbs sampler
  double friction = 0;
  DeviceInfo device;
  std::uint64_t chain_steps = 0;
  double seconds = 0;
  std::uint64_t diverged = 0;
  std::uint32_t first_diverged_step = kNever;
  std::vector<Finding> findings;
  std::optional<HoldOutTest> hold_out;
  std::optional<ModelCard> card;

  // NaN if the run does not give that column.
  [[nodiscard]] double at_best(std::string_view column) const {
    return curves.column(column).at(best).mean;
  }
  [[nodiscard]] bool refuted() const { return is_refuted(findings); }
};

}  // namespace shoal
