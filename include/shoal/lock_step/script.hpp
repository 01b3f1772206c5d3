// Where an act stops, and what it asks of the gradient source there. The host finds that by going
// through the act with a team that only takes notes.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "shoal/backend/gradient_source.hpp"
#include "shoal/backend/problem.hpp"
#include "shoal/lock_step/act.hpp"
#include "shoal/lock_step/replay.hpp"

namespace shoal::lock_step {

struct Question {
  std::uint32_t first_row = 0;
  std::uint32_t rows = 0;
  bool is_listed = false;
  std::uint32_t weights = 0;  // these two are slots
  std::optional<std::uint32_t> gradient;
  bool with_losses = false;
  std::uint32_t answer = 0;  // the losses' place on the tape, which the risks follow

  bool operator==(const Question&) const = default;

  [[nodiscard]] GradientRequest request(const Group& group, bool may_round) const {
    return {.chains = group.chains,
            .weights = group.vector(0, weights),
            .stride = group.stride(),
            .rows = {first_row, rows},
            .listed = is_listed ? group.listed : nullptr,
            .list_stride = group.list_stride,
            .gradients = gradient ? group.vector(0, *gradient) : nullptr,
            .gradient_stride = group.stride(),
            .losses = with_losses ? group.sum(answer) : nullptr,
            .risks = gradient ? nullptr : group.sum(answer + 1),
            .may_round = may_round};
  }
};

struct Script {
  std::vector<std::optional<Question>> stops;  // with no question where only a sum is awaited
  std::uint32_t sums = 0;                      // on the tape
  bool may_round = false;

  bool operator==(const Script&) const = default;

  // Calls run(phase) for each phase, and the source between them.
  template <class Run>
  void play(const Group& group, GradientSource& source, const Run& run) const {
    for (std::uint32_t number = 0; number < stops.size(); ++number) {
      run(Phase{number, false});
      if (const auto& question = stops[number])
        source.evaluate(question->request(group, may_round));
    }
    run(Phase{static_cast<std::uint32_t>(stops.size()), true});
  }
};

// The algorithm's vectors, and the model's weights.
inline std::uint32_t slots_of(const Problem& problem) {
  const AlgorithmDescriptor& algorithm = *problem.step.algorithm;
  return 2 + algorithm.state_vectors + std::max(algorithm.scratch_vectors, 1U);
}

// Room for the rows that one chain draws for one question, in whole quads.
inline std::size_t list_stride_of(const Problem& problem) {
  const Split& split = problem.split;
  const std::uint32_t scored =
      rows_to_score(problem.score_rows, std::max({split.prior, split.certified, split.test}));
  return (std::size_t{std::max(problem.batch, scored)} + 3) / 4 * 4;
}

// What a gradient source is given: the engine itself turns a chain's coordinates into weights.
inline Setup without_reparameterization(Setup setup) {
  setup.reparameterization = {};
  setup.table.centre_scores = nullptr;
  return setup;
}

class ScriptWriter {
 public:
  // Where sums stop an act, its last phase is also kept free of passes, so that one thread can play
  // it.
  ScriptWriter(const Problem& problem, bool sums_stop);

  // Valid until the next call.
  const Script& script_of(Act act);

 private:
  struct Team;

  void stop(const std::optional<Question>& question);

  Setup setup_;
  Algorithms::Any algorithm_;
  std::uint32_t slots_;
  bool sums_stop_;
  bool steps_may_round_;
  bool has_passes_ = false;  // since the last stop
  Script script_;
};

}  // namespace shoal::lock_step
