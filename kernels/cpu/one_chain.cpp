// The work that takes matrix products: chains that each get a core, and parts of a request's rows.
// Compiled once for each instruction set, as target.cpp is.
#include <cstring>
#include <variant>

#include "cpu/core_team.hpp"
#include "cpu/run_chains.hpp"
#include "cpu/score_tiles.hpp"
#include "cpu/sparse_team.hpp"

#ifndef SHOAL_PORTABLE
#include "cpu/simd_products.hpp"
#endif

namespace shoal::cpu::SHOAL_TARGET {

[[gnu::flatten]] void run_one_chain(const PackJob& job) {
  std::visit(
      [&]<class Model>(const Model& model) {
        if constexpr (Model::kFamily != Family::kScore) {
          run_with(CoreTeam<Packs>(job), OutOfLine<Model>{model}, job);
        }
      },
      *job.model);
}

namespace {

template <class Team, class Model>
SHOAL_INLINE void sum_chain_by_chain(const Team& team, const Model& model, const PartJob& job) {
  using Vector = typename Team::Vector;
  for (std::uint32_t chain = 0; chain < job.request.chains; ++chain) {
    const GradientRequest own = job.request.of_chains(chain, 1);
    auto* weights = reinterpret_cast<Vector>(const_cast<float*>(own.weights));
    auto* gradient = reinterpret_cast<Vector>(own.gradients);
    const auto sums =
        sum_requested(team, OutOfLine<Model>{model}, *job.setup, own, weights, gradient);
    if (own.losses != nullptr) *own.losses = sums.loss.value;
    if (own.risks != nullptr) *own.risks = sums.risk.value;
  }
}

}  // namespace

[[gnu::flatten]] void sum_part(const PartJob& job) {
  const Table& table = job.setup->table;
  const CoreTeam<Packs> team(job.setup->dimension, 1, job.workspace);
  std::visit(
      [&]<class Model>(const Model& model) {
        if constexpr (Model::kFamily != Family::kPerExample) {
          if (table.starts != nullptr)
            return sum_chain_by_chain(SparseCoreTeam(team, table), model, job);
        }
        if constexpr (Model::kFamily == Family::kScore) {
          ScoreTiles<Packs, Model>(model, *job.setup, job.workspace).answer(job.request);
        } else {
          sum_chain_by_chain(team, model, job);
        }
      },
      *job.model);
}

[[gnu::flatten]] void network_outputs(const PackJob& job, const float* weights, float* outputs) {
  const SparseCoreTeam team{CoreTeam<Packs>(job), job.setup.table};  // which takes dense rows too
  const Layer last = job.setup.layers.last();
  float* padded = team.floats(team.vector(0));
  std::memcpy(padded, weights, job.setup.dimension * sizeof(float));
  const auto copy_out = [&](std::size_t first, std::size_t count) {
    for (std::size_t row = 0; row < count; ++row) {
      const auto scores = RowScores<CoreTeam<Packs>>::of(team.tile(), last, row);
      for (std::uint32_t k = 0; k < last.outputs; ++k) {
        outputs[(first + row) * last.outputs + k] = *scores.address(k);
      }
    }
  };
  if (const auto* network = std::get_if<Network>(job.model)) {
    network->for_each_tile(team, job.setup, job.setup.split.test_rows(), padded, copy_out);
  }
}

}  // namespace shoal::cpu::SHOAL_TARGET
