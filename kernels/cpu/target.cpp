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

}  // namespace

extern const Target kTarget;
constinit const Target kTarget{SHOAL_TARGET_NAME, Lanes::kCount,  run_pack, count_steps, probe,
                               network_outputs,   tally_densities};

}  // namespace shoal::cpu::SHOAL_TARGET
