// The kernels that start, advance and measure. Each finds its chain and hands it to the shared
// chain mathematics.
#pragma once

#include <cstdint>
#include <type_traits>
#include <variant>

#include "cuda/launch_in_parts.hpp"
#include "cuda/launch_policies.hpp"
#include "cuda/launcher.hpp"
#include "shoal/chain/measure.hpp"
#include "shoal/chain/walk.hpp"
#include "shoal/lock_step/script.hpp"

namespace shoal::cuda {

template <class Policy>
concept Staged = requires { typename Policy::Stager; };

template <class Policy>
SHOAL_INLINE std::uint32_t chain_of(const Thread& thread) {
  return (thread.block * kBlockThreads + thread.index) / Policy::kThreadsPerChain;
}

template <class Policy, class Work>
SHOAL_INLINE void on_own_chain(const Wave& wave, const Thread& thread, const Work& work) {
  const std::uint32_t chain = chain_of<Policy>(thread);
  if (chain >= wave.records.chains) return;
  work(Policy::team(wave, thread, chain),
       Stream<GpuLane>(wave.setup.key, {wave.first_chain + chain}), wave.records.from_chain(chain),
       wave.cursors[chain]);
}

template <class Policy>
struct StartKernel {
  Wave wave;

  SHOAL_INLINE void operator()(const Thread& thread) const {
    on_own_chain<Policy>(
        wave, thread,
        [&](const auto& team, const auto& stream, const Records& records, auto& saved) {
          auto x = team.vector(0);
          const auto cursor = start_chain(team, wave.setup, stream, records, x);
          save_weights(team, records, wave.paused(), true, x);
          if (team.leads()) saved = cursor;
        });
  }
};

SHOAL_INLINE bool is_walking(const Records& records, const Cursor<GpuLane>& cursor) {
  return *records.stop(cursor.next_time) != kNever;
}

// Takes a paused chain through those of the steps that come before `last`, and pauses it again.
// `saved` is null for a thread that only keeps pace with its warp.
template <class Policy, class Team, class Model, class Algorithm>
SHOAL_INLINE void advance_paused(const Wave& wave, const Recipe<Model, Algorithm>& recipe,
                                 Advance steps, const Team& team, const Stream<GpuLane>& stream,
                                 const Records& records, Cursor<GpuLane>* saved,
                                 std::uint32_t last) {
  const bool walking = !Staged<Policy> || saved != nullptr;
  Cursor<GpuLane> cursor;
  std::uint32_t next_stop = kNever;
  auto x = team.vector(0);
  auto state = state_of<Algorithm>(team);
  if (walking) {
    cursor = *saved;
    next_stop = *records.stop(cursor.next_time);
    load_weights(team, records, wave.paused(), x);
    take_up_state(team, recipe, stream, records, steps.begin, {x, state, cursor.ledger});
  }
  advance_chain(team, recipe, stream, records, steps.begin, last < steps.end ? last : steps.end, x,
                state, cursor, next_stop);
  if (!walking) return;
  save_paused(team, wave.setup, records, true, x, state);
  team.wait_for_all();  // all must have read the cursor before one overwrites it
  if (team.leads()) *saved = cursor;
}

// The hot one: products, noise and update are fused, and a chain that fits the chip stays there
// from the first of these steps to the last.
template <class Policy, class Model, class Algorithm>
struct AdvanceKernel {
  Wave wave;
  Recipe<Model, Algorithm> recipe;
  Advance steps;

  SHOAL_INLINE void operator()(const Thread& thread) const {
    if constexpr (Staged<Policy>) {
      advance_warp(thread);
    } else {
      on_own_chain<Policy>(
          wave, thread,
          [&](const auto& team, const auto& stream, const Records& records, auto& saved) {
            if (is_walking(records, saved)) {
              advance_paused<Policy>(wave, known_recipe(), steps, team, stream, records, &saved,
                                     last_stop<GpuLane>(wave.setup, records));
            }
          });
    }
  }

 private:
  // A thread whose chain has ended, or that has none, keeps pace with its warp and writes nothing.
  SHOAL_INLINE void advance_warp(const Thread& thread) const {
    const auto place = static_cast<std::uint32_t>(thread.in_grid());
    const std::uint32_t chain = place < wave.records.chains ? place : 0;
    const Records records = wave.records.from_chain(chain);
    const bool walking = chain == place && is_walking(records, wave.cursors[chain]);
    const std::uint32_t end = warp_largest(walking ? last_stop<GpuLane>(wave.setup, records) : 0);
    advance_paused<Policy>(wave, recipe, steps, typename Policy::Stager(wave.setup.table, thread),
                           Stream<GpuLane>(wave.setup.key, {wave.first_chain + chain}), records,
                           walking ? wave.cursors + chain : nullptr, end);
  }

  [[nodiscard]] SHOAL_INLINE decltype(auto) known_recipe() const {
    if constexpr (std::is_same_v<Policy, PlainPair>) {
      return PlainPair::with_constants(recipe);
    } else {
      return (recipe);
    }
  }
};

template <class Policy, class Model>
struct MeasureKernel {
  Wave wave;
  Model model;
  std::uint32_t time = 0;

  SHOAL_INLINE void operator()(const Thread& thread) const {
    on_own_chain<Policy>(wave, thread,
                         [&](const auto& team, const auto& stream, const Records& records, auto&) {
                           measure_chain(team, model, wave.setup, stream, records, time);
                         });
  }
};

// For the lock-step engine: a team sums one part of one chain's rows.
template <class Policy, class Model>
struct PartKernel {
  Wave wave;
  Model model;
  Parts parts;

  SHOAL_INLINE void operator()(const Thread& thread) const {
    const std::uint32_t entry = chain_of<Policy>(thread);
    if (entry >= wave.records.chains) return;
    const std::uint32_t chains = parts.request.chains;
    const GradientRequest own =
        parts.request.of_chains(entry % chains, 1).of_rows(entry / chains * parts.rows, parts.rows);
    const std::uint32_t dimension = wave.setup.dimension;
    const auto team = Policy::team(wave, thread, entry);
    constexpr bool kInPlace = requires { Policy::kWorksInPlace; };
    auto weights = team.vector(0);
    auto gradient = team.vector(1);
    if constexpr (kInPlace) {
      weights.first = const_cast<float*>(own.weights);
      gradient.first = parts.sums.gradient(entry);
    } else {
      team.for_each([&](std::uint32_t i) { weights[i] = i < dimension ? own.weights[i] : 0; });
    }
    const auto sums = sum_requested(team, model, wave.setup, own, weights, gradient);
    if (!kInPlace && own.gradients != nullptr) {
      team.for_each([&](std::uint32_t i) { parts.sums.gradient(entry)[i] = gradient[i]; });
    }
    if (team.leads()) store_quad(parts.sums.scores(entry), {sums.loss.value, sums.risk.value});
  }
};

// The kernels that would spill from the registers of three blocks. From sm_100 on ptxas needs more.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 1000
inline constexpr bool kFromSm100 = true;
#else
inline constexpr bool kFromSm100 = false;
#endif

template <class Policy, class Model, class Algorithm>
inline constexpr int kBlocksAtOnce<AdvanceKernel<Policy, Model, Algorithm>> =
    (kStateVectors<Algorithm> > 0
         ? kFromSm100 || std::is_same_v<Policy, ThreadInRegisters<32>> ||
               (kStateVectors<Algorithm> > 1 && (std::is_same_v<Policy, ThreadSharingRows> ||
                                                 std::is_same_v<Policy, BlockInGlobalMemory>))
         : kFromSm100 && std::is_same_v<Policy, NetworkWarpInSharedMemory>)
        ? 2
        : 3;
template <class Policy>
inline constexpr int kBlocksAtOnce<MeasureKernel<Policy, Network>> = kFromSm100 ? 2 : 3;

template <>
inline constexpr int kBlocksAtOnce<MeasureKernel<ThreadSharingRows, GeneralizedLinear>> =
    kFromSm100 ? 2 : 3;

template <>
inline constexpr int kBlocksAtOnce<MeasureKernel<ThreadInRegisters<32>, GeneralizedLinear>> = 2;

template <class Policy, class Model>
inline constexpr int kBlocksAtOnce<PartKernel<Policy, Model>> = kFromSm100 ? 2 : 3;

template <class Kernel>
void launch_wave(const Kernel& kernel) {
  const Layout& layout = kernel.wave.layout;
  launch_in_parts(
      kernel, grid_for_threads(std::size_t{kernel.wave.records.chains} * layout.threads_per_chain),
      shared_bytes(layout), kernel.wave.loads);
}

template <class Policy, class Model, class Algorithm>
void launch_advance(const Wave& wave, const Recipe<Model, Algorithm>& recipe, Advance steps) {
  if constexpr (std::is_same_v<Policy, ThreadInRegisters<2>> && PlainPair::kIsFor<Algorithm>) {
    if (PlainPair::suits(recipe)) return launch_advance<PlainPair>(wave, recipe, steps);
  }
  launch_wave(AdvanceKernel<Policy, Model, Algorithm>{wave, recipe, steps});
}

template <class Policy, class Model>
void launch_start_or_measure(const Wave& wave, const Model& model, const Pass& pass) {
  if constexpr (Staged<Policy>) {
    launch_start_or_measure<typename Policy::Unstaged>(wave, model, pass);
  } else if (const auto* measure = std::get_if<Measure>(&pass)) {
    launch_wave(MeasureKernel<Policy, Model>{wave, model, measure->time});
  } else {
    launch_wave(StartKernel<Policy>{wave});
  }
}

template <class Policy, class Model, class Algorithm>
void launch_pass(const Model& model, const Algorithm& algorithm, const Wave& wave,
                 const Pass& pass) {
  if (const auto* steps = std::get_if<Advance>(&pass)) {
    launch_advance<Policy>(wave, Recipe<Model, Algorithm>{model, algorithm, wave.setup}, *steps);
  } else {
    launch_start_or_measure<Policy>(wave, model, pass);
  }
}

// Served::visit(problem, use) calls use(model) with the problem's model, which is of one family.
template <class Served>
class LauncherFor {
 public:
  static const Launcher& get() {
    static constexpr Launcher kLauncher{layout, launch_for, part_layout, launch_parts};
    return kLauncher;
  }

 private:
  template <class Use>
  static void with_recipe(const Problem& problem, std::size_t shared_limit, const Use& use) {
    Served::visit(problem, [&]<class Model>(const Model& model) {
      std::visit(
          [&]<class Algorithm>(const Algorithm& algorithm) {
            with_policy<Model::kFamily, Algorithm>(
                problem.host_setup(), shared_limit,
                [&](auto policy) { use(policy, model, algorithm); });
          },
          Algorithms::make(problem.step));
    });
  }

  static Layout layout(const Problem& problem, std::size_t shared_limit) {
    Layout chosen;
    with_recipe(problem, shared_limit,
                [&]<class Policy, class Algorithm>(Policy, const auto&, const Algorithm&) {
                  chosen = Policy::layout(problem.host_setup(), kVectors<Algorithm>);
                });
    return chosen;
  }

  // A layout's own shared memory is a limit that leads to its policy again.
  static void launch_for(const Problem& problem, const Wave& wave, const Pass& pass) {
    with_recipe(problem, shared_bytes(wave.layout),
                [&]<class Policy>(Policy, const auto& model, const auto& algorithm) {
                  launch_pass<Policy>(model, algorithm, wave, pass);
                });
  }

  template <class Use>
  static void with_part_model(const Setup& setup, const Problem& problem, std::size_t shared_limit,
                              const Use& use) {
    Served::visit(problem, [&]<class Model>(const Model& model) {
      with_part_policy<Model::kFamily>(setup, shared_limit,
                                       [&](auto policy) { use(policy, model); });
    });
  }

  static Layout part_layout(const Problem& problem, std::size_t shared_limit) {
    const Setup setup = lock_step::without_reparameterization(problem.host_setup());
    Layout chosen;
    with_part_model(setup, problem, shared_limit, [&]<class Policy>(Policy, const auto&) {
      chosen = Policy::layout(setup, kPartVectors);
    });
    return chosen;
  }

  static void launch_parts(const Problem& problem, const Wave& teams, const Parts& parts) {
    with_part_model(teams.setup, problem, shared_bytes(teams.layout),
                    [&]<class Policy, class Model>(Policy, const Model& model) {
                      launch_wave(PartKernel<Policy, Model>{teams, model, parts});
                    });
  }
};

// The catalogue's models of one family.
template <Family Wanted>
struct Catalogued {
  template <class Use>
  static void visit(const Problem& problem, const Use& use) {
    std::visit(
        [&]<class Model>(const Model& model) {
          if constexpr (Model::kFamily == Wanted) use(model);
        },
        Models::make(problem.model));
  }
};

// A user's model, whose functions the kernels call directly.
template <class Functions>
struct CustomOnly {
  template <class Use>
  static void visit(const Problem& /*problem*/, const Use& use) {
    use(PerExample<Functions>{});
  }
};

}  // namespace shoal::cuda
