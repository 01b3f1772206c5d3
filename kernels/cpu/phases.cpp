// The lock-step engine's passes over the coordinates. Compiled once for each instruction set, as
// target.cpp is.
#include <variant>

#include "cpu/core_team.hpp"
#include "cpu/run_chains.hpp"
#include "shoal/lock_step/act.hpp"
#include "shoal/lock_step/replay.hpp"

namespace shoal::cpu::SHOAL_TARGET {
namespace {

// Calls play(team, stream, records, cursor) for each chain.
template <class Play>
[[gnu::flatten, gnu::noinline]] void for_each_chain(const PhaseJob& job, const Play& play) {
  const CoreTeam<Packs> passes(job.setup->dimension, job.threads);
  for (std::uint32_t chain = 0; chain < job.group.chains; ++chain) {
    play(lock_step::ReplayTeam(passes, job.group, chain, job.phase),
         Stream<OneLane>(job.setup->key, {job.first_chain + chain}), job.records.from_chain(chain),
         job.cursors[chain]);
  }
}

}  // namespace

[[gnu::flatten]] void run_phase(const PhaseJob& job) {
  if (job.act.kind == lock_step::Act::kMeasure) {
    return for_each_chain(
        job, [&](const auto& team, const auto& stream, const Records& records, auto& /*cursor*/) {
          measure_chain(team, lock_step::AskedModel{}, *job.setup, stream, records, job.act.number);
        });
  }
  std::visit(
      [&]<class Algorithm>(const Algorithm& algorithm) {
        const Recipe<lock_step::AskedModel, Algorithm> recipe{{}, algorithm, *job.setup};
        for_each_chain(
            job, [&](const auto& team, const auto& stream, const Records& records, auto& cursor) {
              const auto next = lock_step::perform(team, recipe, stream, records, job.act, cursor);
              if (team.leads()) cursor = next;
            });
      },
      *job.algorithm);
}

}  // namespace shoal::cpu::SHOAL_TARGET
