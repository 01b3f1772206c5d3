#include "cpu/cpu_backend.hpp"

#include <fmt/core.h>
#include <sched.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <chrono>
#include <cmath>
#include <fstream>
#include <thread>

#include "cpu/core_team.hpp"
#include "cpu/fused_worker.hpp"
#include "cpu/lock_step_worker.hpp"
#include "cpu/memory.hpp"
#include "cpu/row_parts.hpp"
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

// The rule of docs/development/lock-step.md. It knows nothing of the threads, which so change no
// bit.
bool steps_in_lock(const Problem& problem, std::uint64_t chains) {
  constexpr std::uint64_t kMostIdleChains = 2;  // that leave most of a pack's lanes empty
  constexpr double kLeastWork = 1 << 13;        // that outweighs going through a step's phases
  constexpr std::uint32_t kLeastWidth = 17;     // at which products beat the packs
  const double rows = problem.step_rows() / problem.step.batches;
  if (problem.family() != Family::kScore) {
    return problem.takes_lock_step(rows >= 2 * RowParts::part_rows(problem));
  }
  const bool shares_rows = problem.batch == kAllRows && problem.dimension >= kLeastWidth;
  return problem.takes_lock_step(rows * problem.dimension >= kLeastWork &&
                                 (shares_rows || chains <= kMostIdleChains));
}

// Gives each block to its engine. One with a snapshot goes on in the engine that made it.
class CpuWorker final : public Worker {
 public:
  CpuWorker(const Target& target, const Problem& problem, unsigned threads)
      : target_(&target), problem_(&problem), threads_(threads) {}

  Tally run(const Block& block, ProgressCallback& callback) override {
    const bool in_lock = block.snapshot.starts_with(lock_step_label(*target_)) ||
                         (!block.snapshot.starts_with(fused_label(*target_)) &&
                          steps_in_lock(*problem_, block.chains));
    if (!engine_ || in_lock != in_lock_) {
      engine_.reset();  // first, to keep the peak low
      engine_ =
          (in_lock ? make_lock_step_worker : make_fused_worker)(*target_, *problem_, threads_);
      in_lock_ = in_lock;
    }
    return engine_->run(block, callback);
  }

 private:
  const Target* target_;
  const Problem* problem_;
  unsigned threads_;
  std::unique_ptr<Worker> engine_;
  bool in_lock_ = false;
};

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
    if (problem.external() != nullptr) return external_chains(problem);
    const bool packs = problem.family() == Family::kScore && !problem.matrix->is_sparse();
    const double fewest = packs ? PackPause::kWidestPack : 1;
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
    const auto needed = static_cast<double>(
        std::max(problem.matrix->is_sparse() ? 0 : fused_bytes(*target_, problem),
                 steps_in_lock(problem, 1) ? lock_step_bytes(*target_, problem) : 0));
    const double free = free_memory();
    require_memory(needed, free, "memory");
    if (problem.external() != nullptr) return 1;  // which has threads of its own
    return static_cast<unsigned>(std::clamp<double>(free / 2 / needed, 1, threads_));
  }

  [[nodiscard]] std::unique_ptr<Worker> make_worker(const Problem& problem,
                                                    WorkerSlot slot) const override {
    return std::make_unique<CpuWorker>(*target_, problem, (threads_ + slot.index) / slot.workers);
  }

  // The best of some turns, since other work on the machine only lowers it.
  [[nodiscard]] double multiply_add_limit() const override {
    constexpr int kTurns = 12;
    constexpr std::uint32_t kTasksPerThread = 64;  // of some tenths of a millisecond
    struct Count {
      const Target* target;
      mutable std::atomic<std::uint64_t> made = 0;
    };
    const auto task = [](const void* context, std::uint32_t /*index*/) {
      const auto* count = static_cast<const Count*>(context);
      count->made += count->target->multiply_adds(1U << 16U);
    };
    double best = 0;
    for (int turn = 0; turn < kTurns; ++turn) {
      const Count count{target_};
      const auto start = std::chrono::steady_clock::now();
      share_tasks(threads_, kTasksPerThread * std::min(threads_, available_threads()), task,
                  &count);
      const std::chrono::duration<double> took = std::chrono::steady_clock::now() - start;
      best = std::max(best, static_cast<double>(count.made) / took.count());
    }
    return best;
  }

  [[nodiscard]] bool uses_lock_step(const Problem& problem, std::uint64_t chains) const override {
    return steps_in_lock(problem, chains);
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

std::string processor_name() {
  std::ifstream file("/proc/cpuinfo");
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with("model name"))
      return line.substr(std::min(line.find(':') + 2, line.size()));
  }
  return "unknown";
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
