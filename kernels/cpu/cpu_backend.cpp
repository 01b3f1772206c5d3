#include "cpu/cpu_backend.hpp"

#include <fmt/core.h>
#include <sched.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <span>
#include <thread>

#include "cpu/core_team.hpp"
#include "cpu/density_stage.hpp"
#include "cpu/memory.hpp"
#include "cpu/wide_team.hpp"
#include "shoal/backend/memory.hpp"

namespace shoal::cpu {

// Defined by target.cpp, once for each entry of CMakeLists.txt.
namespace portable {
extern const Target kTarget;
}
#if defined(__x86_64__)
namespace avx512 {
extern const Target kTarget;
}
namespace avx2 {
extern const Target kTarget;
}
namespace sse4 {
extern const Target kTarget;
}
#elif defined(__aarch64__)
namespace neon {
extern const Target kTarget;
}
#endif

namespace {

constexpr double kWorkPerBlock = 1 << 27;  // some milliseconds
constexpr double kWorkPerTallyByte = 512;  // which makes merging a tally cheap beside its block
constexpr double kWorkPerBeat = 1 << 23;   // for each lane
constexpr double kSortingWorkPerTime = 64;
constexpr double kWidestPack = 16;
constexpr double kMostBlockChains = 4096;

std::uint32_t chains_at_once(const Target& target, const Problem& problem) {
  return problem.family() == Family::kScore ? target.lanes : 1;
}

std::size_t workspace_floats(const Target& target, const Problem& problem) {
  if (problem.family() != Family::kScore) return core_workspace_floats(problem.host_setup());
  return std::size_t{target.lanes} * kWideTeamVectors * row_stride(problem.dimension);
}

class CpuWorker final : public Worker {
 public:
  CpuWorker(const Target& target, const Problem& problem, unsigned threads)
      : target_(&target),
        problem_(&problem),
        lanes_(chains_at_once(target, problem)),
        threads_(threads),
        weights_(lanes_ * Records::weights_per_chain(problem.times(), problem.dimension)),
        values_(lanes_ * Records::values_per_chain(problem.times())),
        counts_(lanes_ * Records::counts_per_chain(problem.times())),
        workspace_(workspace_floats(target, problem)),
        densities_(target, *problem.densities) {}

  Tally run(const Block& block, Pulse& pulse) override {
    Tally tally(problem_->times());
    densities_.begin();
    PackJob job{
        .model = &problem_->model,
        .algorithm = &problem_->algorithm,
        .setup = problem_->host_setup(),
        .records = {.weights = weights_.data(),
                    .values = values_.data(),
                    .counts = counts_.data(),
                    .chains = lanes_,
                    .dimension = problem_->dimension,
                    .weight_stride = lanes_,
                    .chain_stride = 1},
        .workspace = workspace_.data(),
        .threads = threads_,
        .pulse = &pulse,
        .steps_per_beat = static_cast<std::uint32_t>(1 + kWorkPerBeat / problem_->work_per_step()),
        .tally = tally.data()};
    const auto chains = running_order(block, job.setup);
    for (std::uint64_t done = 0; done < block.chains; done += lanes_) {
      job.chains = &chains[done];
      job.live_lanes =
          static_cast<std::uint32_t>(std::min<std::uint64_t>(lanes_, block.chains - done));
      target_->run_pack(job);
      densities_.add(job.records, job.live_lanes);
      for (std::uint32_t lane = 0; block.samples != nullptr && lane < job.live_lanes; ++lane) {
        block.part(job.chains[lane] - block.first_chain, 1, problem_->dimension)
            .keep_samples(job.records.from_chain(lane), problem_->times());
      }
    }
    tally.densities = densities_.finish();
    return tally;
  }

 private:
  // A pack runs until its slowest clock stops, so chains with like clocks should share one. The
  // last chain repeats to fill the last pack.
  [[nodiscard]] std::vector<std::uint64_t> running_order(const Block& block,
                                                         const Setup& setup) const {
    const std::size_t lanes = lanes_;
    const std::size_t padded = (block.chains + lanes - 1) / lanes * lanes;
    std::vector<std::uint64_t> chains(padded);
    std::iota(chains.begin(), chains.end(), block.first_chain);
    const double idle_work = std::sqrt(problem_->clock.mean_steps) * problem_->work_per_step();
    if (lanes > 1 && idle_work > kSortingWorkPerTime * problem_->times()) {
      std::vector<std::uint32_t> steps(padded);
      for (std::size_t i = 0; i < padded; i += lanes) {
        target_->count_steps(setup, &chains[i], &steps[i]);
      }
      std::ranges::stable_sort(std::span(chains).first(block.chains), {}, [&](std::uint64_t chain) {
        return steps[chain - block.first_chain];
      });
    }
    std::ranges::fill(std::span(chains).subspan(block.chains), chains[block.chains - 1]);
    return chains;
  }

  const Target* target_;
  const Problem* problem_;
  std::uint32_t lanes_;
  unsigned threads_;
  AlignedVector<float> weights_;
  AlignedVector<float> values_;
  AlignedVector<std::uint32_t> counts_;
  AlignedVector<float> workspace_;
  DensityStage densities_;
};

class CpuBackend final : public Backend {
 public:
  CpuBackend(const Target& target, unsigned threads) : target_(&target), threads_(threads) {}

  [[nodiscard]] DeviceInfo info() const override {
    return {.kind = "cpu",
            .name = fmt::format("CPU, {}, {} thread{}", target_->name, threads_,
                                threads_ == 1 ? "" : "s")};
  }

  [[nodiscard]] std::uint64_t block_chains(const Problem& problem) const override {
    const double fewest = problem.family() == Family::kScore ? kWidestPack : 1;
    const double work = std::max(
        kWorkPerBlock, kWorkPerTallyByte * static_cast<double>(problem.densities->tally_bytes()));
    return std::bit_floor(static_cast<std::uint64_t>(
        std::clamp(work / problem.work_per_chain(), fewest, kMostBlockChains)));
  }

  // Fewer than there are threads, if their records would crowd the memory.
  [[nodiscard]] unsigned workers(const Problem& problem) const override {
    const auto needed = static_cast<double>(
        chains_at_once(*target_, problem) *
            Records::bytes_per_chain(problem.times(), problem.dimension) +
        workspace_floats(*target_, problem) * sizeof(float) + 2 * problem.densities->tally_bytes());
    const double free = free_memory();
    require_memory(needed, free, "memory");
    return static_cast<unsigned>(std::clamp<double>(free / 2 / needed, 1, threads_));
  }

  [[nodiscard]] std::unique_ptr<Worker> make_worker(const Problem& problem,
                                                    Seat seat) const override {
    return std::make_unique<CpuWorker>(*target_, problem, (threads_ + seat.index) / seat.workers);
  }

 private:
  const Target* target_;
  unsigned threads_;
};

}  // namespace

std::vector<const Target*> supported_targets() {
  std::vector<const Target*> targets;
#if defined(__x86_64__)
  // Each test covers the flags that CMakeLists.txt gives that target.
  const bool has_sse4 = __builtin_cpu_supports("sse4.2") && __builtin_cpu_supports("popcnt");
  const bool has_avx2 = has_sse4 && __builtin_cpu_supports("avx2") &&
                        __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi") &&
                        __builtin_cpu_supports("bmi2");
  const bool has_avx512 = has_avx2 && __builtin_cpu_supports("avx512f") &&
                          __builtin_cpu_supports("avx512vl") &&
                          __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw");
  if (has_avx512) targets.push_back(&avx512::kTarget);
  if (has_avx2) targets.push_back(&avx2::kTarget);
  if (has_sse4) targets.push_back(&sse4::kTarget);
#elif defined(__aarch64__)
  targets.push_back(&neon::kTarget);
#endif
  targets.push_back(&portable::kTarget);
  return targets;
}

unsigned available_threads() {
  cpu_set_t allowed;  // a job scheduler may grant fewer cores than the machine has
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) {
    return static_cast<unsigned>(CPU_COUNT(&allowed));
  }
  return std::max(1U, std::thread::hardware_concurrency());
}

void share_tasks(std::uint32_t threads, std::uint32_t tasks,
                 void (*run)(const void*, std::uint32_t), const void* context) {
#pragma omp parallel for num_threads(threads) schedule(static)
  for (std::uint32_t index = 0; index < tasks; ++index) run(context, index);
}

std::vector<float> network_outputs(const Problem& problem, const float* weights) {
  AlignedVector<float> workspace(core_workspace_floats(problem.host_setup()));
  std::vector<float> outputs(std::size_t{problem.split.test} * problem.layers.back().outputs);
  const PackJob job{.model = &problem.model,
                    .setup = problem.host_setup(),
                    .workspace = workspace.data(),
                    .threads = available_threads()};
  supported_targets().front()->network_outputs(job, weights, outputs.data());
  return outputs;
}

std::unique_ptr<Backend> open_backend(const Target& target, unsigned threads) {
  return std::make_unique<CpuBackend>(target, threads);
}

}  // namespace shoal::cpu
