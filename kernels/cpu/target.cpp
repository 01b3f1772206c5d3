// Compiled once for each instruction set, with SHOAL_TARGET as its name.
#include "cpu/target.hpp"

#include <variant>

#include "cpu/run_chains.hpp"
#include "cpu/wide_team.hpp"
#include "shoal/chain/register_team.hpp"

namespace shoal::cpu::SHOAL_TARGET {
namespace {

using Lanes = Packs;
using Word = Lanes::Word;

[[gnu::flatten]] void run_pack(const PackJob& job) {
  const Table& table = job.setup.table;
  std::visit(
      [&]<class Model>(const Model& model) {
        if constexpr (Model::kFamily != Family::kScore) {
          run_one_chain(job);
        } else if (table.width <= 2) {
          run_with(RegisterTeam<Lanes, 2>(table), model, job);
        } else if (table.width <= 4) {
          run_with(RegisterTeam<Lanes, 4>(table), model, job);
        } else {
          run_with(WideTeam<Lanes>(table, job.workspace), OutOfLine<Model>{model}, job);
        }
      },
      *job.model);
}

[[gnu::flatten]] void count_steps(const Setup& setup, const std::uint64_t* chains,
                                  std::uint32_t* steps) {
  store(steps, setup.clock.run(stream_of<Lanes>(setup, chains), [](std::uint32_t, Word) {}));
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

[[gnu::flatten]] std::uint64_t multiply_adds(std::uint32_t rounds) {
  // More sums than the pipelines hold at once, and few enough to stay in registers.
  std::array<Lanes::Real, 14> sums;
  const auto hide = [](auto& value) { asm volatile("" : "+m"(value)); };
  const auto unknown = [&](Lanes::Real value) {
    hide(value);
    return value;
  };
  const auto factor = unknown(0.75F);
  const auto term = unknown(0.3F);
  SHOAL_UNROLL
  for (auto& sum : sums) sum = unknown(term);
  for (std::uint32_t round = 0; round < rounds; ++round) {
    SHOAL_UNROLL
    for (auto& sum : sums) sum = sum * factor + term;
  }
  SHOAL_UNROLL
  for (const auto& sum : sums) unknown(sum);
  return std::uint64_t{rounds} * sums.size() * Lanes::kCount;
}

}  // namespace

extern const Target kTarget;
constinit const Target kTarget{SHOAL_TARGET_NAME, Lanes::kCount, run_pack, run_phase,
                               sum_part,          count_steps,   probe,    network_outputs,
                               tally_densities,   multiply_adds};

}  // namespace shoal::cpu::SHOAL_TARGET
