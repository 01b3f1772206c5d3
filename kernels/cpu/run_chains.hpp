// Walks and measures the chains of one job, with any of the CPU's teams.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <variant>

#include "cpu/prefetched_walk.hpp"
#include "cpu/target.hpp"
#include "shoal/chain/measure.hpp"
#include "shoal/chain/walk.hpp"

#ifndef SHOAL_PORTABLE
#include "cpu/simd_lanes.hpp"
#endif

namespace shoal::cpu::SHOAL_TARGET {

#ifdef SHOAL_PORTABLE
using Packs = OneLane;
#else
using Packs = SimdLanes;
#endif

template <class Lanes>
SHOAL_INLINE Stream<Lanes> stream_of(const Setup& setup, const std::uint64_t* chains) {
  std::array<std::uint64_t, Lanes::kCount> numbers{};
  for (std::size_t lane = 0; lane < Lanes::kCount; ++lane) numbers[lane] = chains[lane];
  return {setup.key, numbers};
}

// A model whose passes over the rows stand once, for all algorithms to call. The arguments are
// copies, which no store to a vector can change.
template <class Model>
struct OutOfLine {
  Model model;

  template <Losses Wanted, class Team, class Rows>
  [[gnu::flatten, gnu::noinline]] typename Team::Real sum_gradients(
      const Team team, const Setup& setup, const Rows rows, const typename Team::Vector x,
      typename Team::Vector sum) const {
    return Model(model).template sum_gradients<Wanted>(team, setup, rows, x, sum);
  }

  template <class Team, class Rows>
  [[gnu::flatten, gnu::noinline]] ScoreSums<typename Team::Real> sum_scores(
      const Team team, const Setup& setup, const Rows rows, const typename Team::Vector x) const {
    return Model(model).sum_scores(team, setup, rows, x);
  }
};

// Calls visit(value, its place in the pause) for all that a walk holds beside its vectors.
template <class Cursor, class Stop, class Visit>
SHOAL_INLINE void for_each_paused(Cursor& cursor, Stop& next_stop, PackPause& pause,
                                  const Visit& visit) {
  auto& ledger = cursor.ledger;
  visit(ledger.theorem.value, pause.ledger[0].data());
  visit(ledger.theorem.excess, pause.ledger[1].data());
  visit(ledger.statistic.value, pause.ledger[2].data());
  visit(ledger.statistic.excess, pause.ledger[3].data());
  visit(ledger.path.value, pause.ledger[4].data());
  visit(ledger.path.excess, pause.ledger[5].data());
  visit(ledger.loss, pause.ledger[6].data());
  visit(cursor.next_time, pause.words[0].data());
  visit(cursor.finite_steps, pause.words[1].data());
  visit(next_stop, pause.words[2].data());
}

// Flattened, so that the chain mathematics, lambdas and all, becomes one loop. Prefetch is a
// PrefetchedDraws, or void where each step draws for itself.
template <class Prefetch, class Team, class Model, class Algorithm>
[[gnu::flatten, gnu::noinline]] void walk(const Team team, const Recipe<Model, Algorithm> recipe,
                                          const PackJob& job) {
  using Lanes = typename Team::Lanes;

  const Records records = job.records;
  PackPause& pause = *job.pause;
  const auto stream = stream_of<Lanes>(recipe.setup, job.chains);
  auto x = team.vector(0);
  auto state = state_of<Algorithm>(team);
  auto cursor = start_chain(team, recipe.setup, stream, records, x);
  auto next_stop = Lanes::load(records.stop(0));
  if (pause.step > 0) {
    load_weights(team, records, recipe.setup.clock.times, x);
    for_each_paused(cursor, next_stop, pause,
                    [](auto& value, const auto* place) { value = Lanes::load(place); });
  }
  take_up_state(team, recipe, stream, records, pause.step, {x, state, cursor.ledger});

  pause.last = last_stop<Lanes>(recipe.setup, records);
  const auto walk_stretch = [&](std::uint32_t begin, std::uint32_t end, double share) {
    if constexpr (std::is_void_v<Prefetch>) {
      advance_chain(team, recipe, stream, records, begin, end, x, state, cursor, next_stop);
    } else {
      advance_prefetching<Prefetch>(team, recipe, stream, records, begin, end, x, state, cursor,
                                    next_stop);
    }
    pause.step = end < pause.last ? end : 0;
    if (pause.step > 0) {
      save_paused(team, recipe.setup, records, every_lane<Team>(), x, state);
      for_each_paused(cursor, next_stop, pause,
                      [](const auto& value, auto* place) { store(place, value); });
    }
    job.callback->report(job.live_lanes * share, pause.step > 0 ? job.block : nullptr);
  };
  for_each_stretch(pause.step, pause.last, job.steps_per_report, walk_stretch);
}

// Adds the upper half to the lower until one is left, which compilers do with whole registers.
template <class Value, std::size_t Count>
SHOAL_INLINE Value sum_by_halves(const std::array<Value, Count>& values) {
  if constexpr (Count == 1) {
    return values[0];
  } else {
    std::array<Value, Count / 2> halved;
    SHOAL_KEEP_LOOP
    for (std::size_t i = 0; i < Count / 2; ++i) halved[i] = values[i] + values[i + Count / 2];
    return sum_by_halves(halved);
  }
}

// A full pack with nothing diverged is summed across its lanes, and any other chain by chain.
template <std::size_t LaneCount>
SHOAL_INLINE void tally_pack(const Records& records, std::uint32_t time, std::uint32_t live_lanes,
                             TimeTally& total) {
  TimeTally pack{.chains = LaneCount};
  double poison = 0;  // floats cannot overflow a sum of doubles
  for (std::size_t q = 0; q < kQuantities; ++q) {
    const float* lanes = records.value(time, static_cast<Quantity>(q));
    std::array<double, LaneCount> values;
    std::array<double, LaneCount> squares;
    SHOAL_KEEP_LOOP
    for (std::size_t lane = 0; lane < LaneCount; ++lane) {
      values[lane] = lanes[lane];
      squares[lane] = values[lane] * values[lane];
    }
    pack.sum[q] = sum_by_halves(values);
    pack.sum_of_squares[q] = sum_by_halves(squares);
    poison += pack.sum[q] * 0;
  }
  SHOAL_KEEP_LOOP
  for (std::size_t lane = 0; lane < LaneCount; ++lane) {
    pack.steps += records.stop(time)[lane];
    pack.unmoved += records.stop(time)[lane] == 0 ? 1 : 0;
  }
  if (live_lanes == LaneCount && poison == 0) return total.merge(pack);
  for (std::uint32_t lane = 0; lane < live_lanes; ++lane) {
    total.merge(TimeTally::of_chain(records.from_chain(lane), time));
  }
}

template <class Team, class Model>
[[gnu::flatten, gnu::noinline]] void measure(const Team team, const Model model, const Setup setup,
                                             const PackJob& job) {
  const Records records = job.records;
  const auto stream = stream_of<typename Team::Lanes>(setup, job.chains);
  for (std::uint32_t time = 0; time < setup.clock.times; ++time) {
    measure_chain(team, model, setup, stream, records, time);
    tally_pack<Team::Lanes::kCount>(records, time, job.live_lanes, job.tally[time]);
    job.callback->report(0);
  }
}

template <class Team, class Model>
SHOAL_INLINE void run_with(const Team& team, const Model& model, const PackJob& job) {
  std::visit(
      [&]<class Algorithm>(const Algorithm& algorithm) {
        const Recipe<Model, Algorithm> recipe{model, algorithm, job.setup};
        with_prefetch<Team, Algorithm>(job.setup.batch,
                                       [&]<class Prefetch>(std::type_identity<Prefetch>) {
                                         walk<Prefetch>(team, recipe, job);
                                       });
      },
      *job.algorithm);
  measure(team, model, job.setup, job);
}

// Defined in one_chain.cpp.
void run_one_chain(const PackJob& job);
void network_outputs(const PackJob& job, const float* weights, float* outputs);
void sum_part(const PartJob& job);
// Defined in phases.cpp.
void run_phase(const PhaseJob& job);
// Defined in densities.cpp.
void tally_densities(const DensityJob& job);

}  // namespace shoal::cpu::SHOAL_TARGET
