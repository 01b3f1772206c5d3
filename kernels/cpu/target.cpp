// Compiled once for each instruction set, with SHOAL_TARGET as its name.
#include "cpu/target.hpp"

#include <variant>

#include "cpu/wide_team.hpp"
#include "shoal/chain/measure.hpp"
#include "shoal/chain/register_team.hpp"
#include "shoal/chain/walk.hpp"

#ifndef SHOAL_PORTABLE
#include "cpu/simd_lanes.hpp"
#endif

namespace shoal::cpu::SHOAL_TARGET {
namespace {

#ifdef SHOAL_PORTABLE
using Lanes = OneLane;
#else
using Lanes = SimdLanes;
#endif
using Word = Lanes::Word;

SHOAL_INLINE Stream<Lanes> stream_of(const Setup& setup, const std::uint64_t* chains) {
  std::array<std::uint64_t, Lanes::kCount> numbers{};
  for (std::size_t lane = 0; lane < Lanes::kCount; ++lane) numbers[lane] = chains[lane];
  return {setup.key, numbers};
}

// Flattened, so that the chain mathematics, lambdas and all, becomes one loop.
template <class Team, class Recipe>
[[gnu::flatten, gnu::noinline]] void walk_pack(const Team team, const Recipe recipe,
                                               const PackJob& job) {
  const Records records = job.records;
  const auto stream = stream_of(recipe.setup, job.chains);
  auto x = team.vector(0);
  auto cursor = start_chain(team, recipe, stream, records, x);
  Word next_stop = Lanes::load(records.stop(0));
  for_each_stretch(last_stop<Lanes>(recipe.setup, records), job.steps_per_beat,
                   [&](std::uint32_t begin, std::uint32_t end, double share) {
                     advance_chain(team, recipe, stream, records, begin, end, x, cursor, next_stop);
                     job.pulse->beat(job.live_lanes * share);
                   });
}

template <class Team, class Recipe>
[[gnu::flatten, gnu::noinline]] void measure_pack(const Team team, const Recipe recipe,
                                                  const PackJob& job) {
  const Records records = job.records;
  const auto stream = stream_of(recipe.setup, job.chains);
  for (std::uint32_t time = 0; time < recipe.setup.clock.times; ++time) {
    measure_chain(team, recipe, stream, records, time);
    job.pulse->beat(0);
  }
}

void tally_pack(const PackJob& job) {
  for (std::uint32_t time = 0; time < job.setup.clock.times; ++time) {
    TimeTally tally = job.tally[time];
    for (std::uint32_t lane = 0; lane < job.live_lanes; ++lane) {
      tally.merge(TimeTally::of_chain(job.records.from_chain(lane), time));
    }
    job.tally[time] = tally;
  }
}

template <class Model, class Algorithm>
void run_recipe(const Model& model, const Algorithm& algorithm, const PackJob& job) {
  const Recipe<Model, Algorithm> recipe{model, algorithm, job.setup};
  const auto run_with = [&](const auto& team) {
    walk_pack(team, recipe, job);
    measure_pack(team, recipe, job);
  };
  const Table& table = job.setup.table;
  if (table.width <= 2) {
    run_with(RegisterTeam<Lanes, 2>(table));
  } else if (table.width <= 4) {
    run_with(RegisterTeam<Lanes, 4>(table));
  } else {
    run_with(WideTeam<Lanes>(table, job.workspace));
  }
}

[[gnu::flatten]] void run_pack(const PackJob& job) {
  std::visit([&](const auto& model, const auto& algorithm) { run_recipe(model, algorithm, job); },
             *job.model, *job.algorithm);
  tally_pack(job);
}

[[gnu::flatten]] void count_steps(const Setup& setup, const std::uint64_t* chains,
                                  std::uint32_t* steps) {
  store(steps, setup.clock.run(stream_of(setup, chains), [](std::uint32_t, Word) {}));
}

[[gnu::flatten]] void probe(const PhiloxKey& key, const Quad<std::uint32_t>* words,
                            LaneProbe* results) {
  std::array<std::uint32_t, Lanes::kCount> integers{};
  std::array<float, Lanes::kCount> reals{};
  Quad<Word> counter{};
  for (std::size_t i = 0; i < 4; ++i) {
    for (std::size_t lane = 0; lane < Lanes::kCount; ++lane) integers[lane] = words[lane][i];
    counter[i] = Lanes::load(integers.data());
  }
  const auto output = Lanes::philox(counter, key);
  for (std::size_t i = 0; i < 4; ++i) {
    store(integers.data(), output[i]);
    for (std::size_t lane = 0; lane < Lanes::kCount; ++lane) {
      results[lane].philox[i] = integers[lane];
    }
  }
  const auto normals = normal_pair(counter[0], counter[1]);
  for (std::size_t i = 0; i < 2; ++i) {
    store(reals.data(), normals[i]);
    for (std::size_t lane = 0; lane < Lanes::kCount; ++lane) results[lane].normals[i] = reals[lane];
  }
}

}  // namespace

extern const Target kTarget;
constinit const Target kTarget{SHOAL_TARGET_NAME, Lanes::kCount, run_pack, count_steps, probe};

}  // namespace shoal::cpu::SHOAL_TARGET
