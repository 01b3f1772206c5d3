// A chain's walk: it starts, steps, and records itself whenever its own clock says so.
#pragma once

#include <cstdint>

#include "shoal/chain/records.hpp"
#include "shoal/chain/setup.hpp"
#include "shoal/chain/step_context.hpp"

namespace shoal {

template <class Model, class Algorithm>
struct Recipe {
  Model model;
  Algorithm algorithm;
  Setup setup;
};

// With its vectors, all that a paused chain needs to go on.
template <class Real, class Word>
struct ChainState {
  Ledger<Real> ledger;
  Word next_time{};
  Word finite_steps{};
};

template <class Lanes>
using Cursor = ChainState<typename Lanes::Real, typename Lanes::Word>;

template <class Team>
SHOAL_INLINE auto every_lane() {
  return typename Team::Lanes::Word(0U) < typename Team::Lanes::Word(1U);
}

// Draws the chain's whole clock into its records, and its first weights into x.
template <class Team>
SHOAL_INLINE Cursor<typename Team::Lanes> start_chain(const Team& team, const Setup& setup,
                                                      const Stream<typename Team::Lanes>& stream,
                                                      const Records& records,
                                                      typename Team::Vector& x) {
  using Word = typename Team::Lanes::Word;
  const Clock& clock = setup.clock;
  if (team.leads()) {
    clock.run(stream, [&](std::uint32_t time, Word steps) { store(records.stop(time), steps); });
    store(records.stop(clock.times), Word(kNever));
  }
  const auto first = stream.first_of_group(setup.initial.group_bits);
  return {setup.initial.draw(team, first.draws(Purpose::kStart, 0), records.dimension, x)};
}

// Gives the algorithm its state before `step`: a new one at the start, and later the one that waits
// in the records' slots after the paused weights.
template <class Team, class Model, class Algorithm>
SHOAL_INLINE void take_up_state(const Team& team, const Recipe<Model, Algorithm>& recipe,
                                const Stream<typename Team::Lanes>& stream, const Records& records,
                                std::uint32_t step, ChainView<Algorithm, Team> chain) {
  if constexpr (kStateVectors<Algorithm> > 0) {
    if (step == 0) {
      return recipe.algorithm.init(StartContext<Algorithm, Team>{team, recipe.setup, stream},
                                   chain);
    }
    SHOAL_UNROLL
    for (std::uint32_t k = 0; k < kStateVectors<Algorithm>; ++k) {
      load_weights(team, records, recipe.setup.clock.times + 1 + k, chain.state[k]);
    }
  }
}

template <class Team, class Mask, std::size_t Count>
SHOAL_INLINE void save_paused(const Team& team, const Setup& setup, const Records& records,
                              Mask chosen, const typename Team::Vector& x,
                              const std::array<typename Team::Vector, Count>& state) {
  save_weights(team, records, setup.clock.times, chosen, x);
  if constexpr (Count > 0) {
    SHOAL_UNROLL
    for (std::uint32_t k = 0; k < Count; ++k) {
      save_weights(team, records, setup.clock.times + 1 + k, chosen, state[k]);
    }
  }
}

// Records some of the `waiting` lanes, and moves them on to their next stop: those that wait for
// the same time as the first.
template <class Team, class Mask>
SHOAL_INLINE void record_some(const Team& team, const Records& records, Mask waiting,
                              const typename Team::Vector& x, Cursor<typename Team::Lanes>& cursor,
                              typename Team::Lanes::Word& next_stop) {
  using Word = typename Team::Lanes::Word;
  const std::uint32_t time = first_where(waiting, cursor.next_time);
  const auto due = both(waiting, cursor.next_time == Word(time));
  save_weights(team, records, time, due, x);
  if (team.leads()) {
    store_where(due, records.value(time, Quantity::kKlTheorem), cursor.ledger.theorem.value);
    store_where(due, records.value(time, Quantity::kStatistic), cursor.ledger.statistic.value);
    store_where(due, records.value(time, Quantity::kKlPath), cursor.ledger.path.value);
    store_where(due, records.finite_steps(time), cursor.finite_steps);
  }
  cursor.next_time = select(due, Word(time + 1), cursor.next_time);
  next_stop = select(due, Team::Lanes::load(records.stop(time + 1)), next_stop);
}

// Records the lanes whose next stop is `step`.
template <class Team>
SHOAL_INLINE void record_due(const Team& team, const Records& records, std::uint32_t step,
                             const typename Team::Vector& x, Cursor<typename Team::Lanes>& cursor,
                             typename Team::Lanes::Word& next_stop) {
  using Word = typename Team::Lanes::Word;
  // It loops because lanes may be due at different times, and one lane at several.
  while (any(next_stop == Word(step))) {
    record_some(team, records, next_stop == Word(step), x, cursor, next_stop);
  }
}

template <class Team, class Model, class Algorithm, class Draws>
SHOAL_INLINE void take_step(const Team& team, const Recipe<Model, Algorithm>& recipe,
                            const Draws& draws, std::uint32_t step, typename Team::Vector& x,
                            State<Algorithm, Team>& state, Cursor<typename Team::Lanes>& cursor) {
  ChainView<Algorithm, Team> chain{x, state, cursor.ledger};
  recipe.algorithm.step(
      StepContext<Algorithm, Team, Model, Draws>{team, recipe.model, recipe.setup, draws, step},
      chain);
  cursor.finite_steps =
      select(is_finite(cursor.ledger.path.value), cursor.finite_steps + 1U, cursor.finite_steps);
}

// The step at which the slowest lane makes its last record.
template <class Lanes>
SHOAL_INLINE std::uint32_t last_stop(const Setup& setup, const Records& records) {
  return largest(Lanes::load(records.stop(setup.clock.times - 1)));
}

// Cuts the steps from `begin` to `last` into stretches, at least one, so that a back end can report
// and stop between them. Calls run(begin, end, share of all steps).
template <class Run>
void for_each_stretch(std::uint32_t begin, std::uint32_t last, std::uint32_t longest,
                      const Run& run) {
  do {
    const std::uint32_t end = last - begin > longest ? begin + longest : last;
    run(begin, end, last == 0 ? 1.0 : 1.0 * (end - begin) / last);
    begin = end;
  } while (begin < last);
}

// Takes the steps in [begin, end), and records at both ends too. `next_stop` is each lane's stop
// at cursor.next_time.
template <class Team, class Model, class Algorithm>
SHOAL_INLINE void advance_chain(const Team& team, const Recipe<Model, Algorithm>& recipe,
                                const Stream<typename Team::Lanes>& stream, const Records& records,
                                std::uint32_t begin, std::uint32_t end, typename Team::Vector& x,
                                State<Algorithm, Team>& state, Cursor<typename Team::Lanes>& cursor,
                                typename Team::Lanes::Word& next_stop) {
  for (std::uint32_t step = begin;; ++step) {
    record_due(team, records, step, x, cursor, next_stop);
    if (step >= end) return;
    const StepDraws<Team, typename Algorithm::Noise> draws(stream, step, recipe.setup.batch);
    take_step(team, recipe, draws, step, x, state, cursor);
  }
}

}  // namespace shoal
