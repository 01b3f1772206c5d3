// What a chain does in the lock-step engine, written with the chain mathematics of the fused one
// (docs/development/lock-step.md).
//
// Starting, resuming, stepping, pausing and measuring are acts, and an act stops wherever it needs
// a gradient or a score. On a GPU it also stops at each sum over the weights, since a chain's
// blocks cannot wait for each other. The host first goes through the act with a team that only
// takes notes, which gives its script of stops. The device then plays the whole act once for each
// phase between two stops. Only that phase's passes over the weights run, earlier sums come from a
// tape, and the last phase alone keeps the ledger. This works because a step cannot branch on a
// chain's values, as a pack of SIMD lanes already requires.
#pragma once

#include <cstdint>

#include "shoal/chain/measure.hpp"
#include "shoal/chain/walk.hpp"

namespace shoal::lock_step {

struct Act {
  // Between a pause, or the start, and the next resumption, the records and the cursor hold all.
  enum Kind : std::uint8_t { kStart, kResume, kStep, kPause, kMeasure };
  Kind kind = kStart;
  std::uint32_t number = 0;  // of the steps taken before, or of the time to measure
};

// Stands in for every model: its team passes the question on to a gradient source.
struct AskedModel {
  template <Losses Wanted, class Team, class Rows>
  SHOAL_INLINE float sum_gradients(const Team& team, const Setup& setup, const Rows& rows,
                                   const typename Team::Vector& x,
                                   const typename Team::Vector& sum) const {
    const auto sums =
        team.ask(rows, setup.reparameterization.weights(team, x), &sum, Wanted == Losses::kSummed);
    setup.reparameterization.pull_back(team, sum);
    return Wanted == Losses::kSummed ? sums.loss.value : 0;
  }

  template <class Team, class Rows>
  SHOAL_INLINE ScoreSums<float> sum_scores(const Team& team, const Setup& setup, const Rows& rows,
                                           const typename Team::Vector& x) const {
    return team.ask(rows, setup.reparameterization.weights(team, x), nullptr, true);
  }
};

// Any act but kMeasure, which is measure_chain. Returns the chain's new cursor.
template <class Team, class Algorithm>
SHOAL_INLINE Cursor<OneLane> perform(const Team& team, const Recipe<AskedModel, Algorithm>& recipe,
                                     const Stream<typename Team::Lanes>& stream,
                                     const Records& records, Act act, Cursor<OneLane> cursor) {
  const Setup& setup = recipe.setup;
  auto x = team.vector(0);
  auto state = state_of<Algorithm>(team);
  if (act.kind == Act::kStart) {
    cursor = start_chain(team, setup, stream, records, x);
    save_weights(team, records, setup.clock.times, true, x);
  } else if (act.kind == Act::kResume) {
    load_weights(team, records, setup.clock.times, x);
    take_up_state(team, recipe, stream, records, act.number, {x, state, cursor.ledger});
  } else {
    std::uint32_t next_stop = *records.stop(cursor.next_time);
    record_due(team, records, act.number, x, cursor, next_stop);
    if (act.kind == Act::kPause) {
      save_paused(team, setup, records, true, x, state);
    } else {
      const StepDraws<Team, typename Algorithm::Noise> draws(stream, act.number, setup.batch);
      take_step(team, recipe, draws, act.number, x, state, cursor);
    }
  }
  return cursor;
}

}  // namespace shoal::lock_step
