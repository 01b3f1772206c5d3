#include "cpu/cpu_backend.hpp"

#include <fmt/core.h>
#include <sched.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include <thread>

#include "cpu/core_team.hpp"
#include "cpu/cpu_worker.hpp"
#include "cpu/memory.hpp"

#include "shoal/backend/memory.hpp"

namespace shoal::cpu {

// Defined by target.cpp, once for each instruction set that CMakeLists.txt builds.
#define SHOAL_DECLARE_TARGET(name) \
  namespace name {                 \
  extern const Target kTarget;     \
  }
SHOAL_DECLARE_TARGET(avx512)
SHOAL_DECLARE_TARGET(avx2)
SHOAL_DECLARE_TARGET(sse4)
SHOAL_DECLARE_TARGET(neon)
SHOAL_DECLARE_TARGET(portable)

namespace {

constexpr double kWorkPerBlock = 1 << 27;     // some milliseconds
constexpr double kWorkPerTallyByte = 512;     // which makes merging a tally cheap beside its block
constexpr double kWorkPerLongBlock = 0x1p34;  // about a second
constexpr double kMostBlockChains = 4096;
constexpr double kMostLongBlockChains = 65536;

class CpuBackend final : public Backend {
 public:
  CpuBackend(const Target& target, unsigned threads) : target_(&target), threads_(threads) {}

  [[nodiscard]] DeviceInfo info() const override {
    return {.kind = "cpu",
            .name = fmt::format("CPU, {}, {} thread{}", target_->name, threads_,
                                threads_ == 1 ? "" : "s")};
  }

  // Blocks grow as the root of a run's size. A small run so has enough to share out, and a large
  // one sends few tallies between machines.
  [[nodiscard]] std::uint64_t block_chains(const Problem& problem,
                                           std::uint64_t chains) const override {
    const double fewest = problem.family() == Family::kScore ? PackPause::kWidestPack : 1;
    const double work = std::max(
        kWorkPerBlock, kWorkPerTallyByte * static_cast<double>(problem.densities->tally_bytes()));
    const double shortest = std::clamp(work / problem.work_per_chain(), fewest, kMostBlockChains);
    const double longest =
        std::clamp(kWorkPerLongBlock / problem.work_per_chain(), shortest, kMostLongBlockChains);
    const double grown = std::sqrt(shortest * static_cast<double>(chains)) / 4;
    return std::bit_floor(static_cast<std::uint64_t>(std::clamp(grown, shortest, longest)));
  }

  // Fewer than there are threads, if their records would crowd the memory.
  [[nodiscard]] unsigned workers(const Problem& problem) const override {
    const auto needed = static_cast<double>(worker_bytes(*target_, problem));
    const double free = free_memory();
    require_memory(needed, free, "memory");
    return static_cast<unsigned>(std::clamp<double>(free / 2 / needed, 1, threads_));
  }

  [[nodiscard]] std::unique_ptr<Worker> make_worker(const Problem& problem,
                                                    WorkerSlot slot) const override {
    return cpu::make_worker(*target_, problem, (threads_ + slot.index) / slot.workers);
  }

 private:
  const Target* target_;
  unsigned threads_;
};

}  // namespace

std::vector<const Target*> supported_targets() {
  std::vector<const Target*> targets;
  // Each test covers the flags that CMakeLists.txt gives that target.
#define SHOAL_CPU_HAS(a, b) (__builtin_cpu_supports(a) && __builtin_cpu_supports(b))
#define SHOAL_CPU_HAS_AVX2 (SHOAL_CPU_HAS("avx2", "fma") && SHOAL_CPU_HAS("bmi", "bmi2"))
#ifdef SHOAL_HAS_AVX512
  if (SHOAL_CPU_HAS_AVX2 && SHOAL_CPU_HAS("avx512f", "avx512vl") &&
      SHOAL_CPU_HAS("avx512dq", "avx512bw")) {
    targets.push_back(&avx512::kTarget);
  }
#endif
#ifdef SHOAL_HAS_AVX2
  if (SHOAL_CPU_HAS_AVX2) targets.push_back(&avx2::kTarget);
#endif
#ifdef SHOAL_HAS_SSE4
  if (SHOAL_CPU_HAS("sse4.2", "popcnt")) targets.push_back(&sse4::kTarget);
#endif
#ifdef SHOAL_HAS_NEON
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

std::vector<float> network_outputs(const Problem& problem, const float* weights, unsigned threads) {
  AlignedVector<float> workspace(core_workspace_floats(problem.host_setup()));
  std::vector<float> outputs(std::size_t{problem.split.test} * problem.layers.back().outputs);
  const Models::Any model = Models::make(problem.model);
  const PackJob job{.model = &model,
                    .setup = problem.host_setup(),
                    .workspace = workspace.data(),
                    .threads = threads};
  supported_targets().front()->network_outputs(job, weights, outputs.data());
  return outputs;
}

std::unique_ptr<Backend> open_backend(const Target& target, unsigned threads) {
  return std::make_unique<CpuBackend>(target, threads);
}

}  // namespace shoal::cpu
