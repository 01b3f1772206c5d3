// What the machine can do at most: on all cores, and with its widest instruction set. The generator
// also runs on one core with each of them.
#include <benchmark/benchmark.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <functional>
#include <string_view>

#include "cpu/cpu_backend.hpp"
#include "parts/loops.hpp"

namespace shoal::cpu {

namespace portable {
extern const Loops kLoops;
}
#if defined(__x86_64__)
namespace avx512 {
extern const Loops kLoops;
}
namespace avx2 {
extern const Loops kLoops;
}
namespace sse4 {
extern const Loops kLoops;
}
#elif defined(__aarch64__)
namespace neon {
extern const Loops kLoops;
}
#endif

namespace {

constexpr std::array kEveryLoops{
#if defined(__x86_64__)
    &avx512::kLoops, &avx2::kLoops, &sse4::kLoops,
#elif defined(__aarch64__)
    &neon::kLoops,
#endif
    &portable::kLoops};

// Rounds that take some tenths of a millisecond.
constexpr std::uint32_t kNormalRounds = 1U << 7U;

// `rank` counts the instruction sets that this CPU runs, from the widest.
const Loops& loops_of_rank(std::size_t rank) {
  const std::string_view name = supported_targets().at(rank)->name;
  return **std::ranges::find(kEveryLoops, name, &Loops::name);
}

void limit(benchmark::State& state, Loops::Loop loop, std::uint32_t rounds) {
  constexpr unsigned kTasksPerThread = 256;  // so that a faster core can take more
  const unsigned threads = available_threads();
  std::atomic<std::uint64_t> made = 0;
  const std::function<void()> task = [&] { made += loop(rounds); };
  const auto run = [](const void* context, std::uint32_t /*index*/) {
    (*static_cast<const std::function<void()>*>(context))();
  };
  while (state.KeepRunning()) share_tasks(threads, kTasksPerThread * threads, run, &task);
  state.SetItemsProcessed(static_cast<std::int64_t>(made));
  state.SetLabel(loops_of_rank(0).name);
}
// limits.py reads these two by name.
BENCHMARK_CAPTURE(limit, multiply_adds, supported_targets().front()->multiply_adds, 1U << 15U)
    ->UseRealTime();
BENCHMARK_CAPTURE(limit, normals, loops_of_rank(0).normals, kNormalRounds)->UseRealTime();

void generator(benchmark::State& state) {
  const Loops& loops = loops_of_rank(static_cast<std::size_t>(state.range(0)));
  std::uint64_t made = 0;
  while (state.KeepRunning()) made += loops.normals(kNormalRounds);
  state.SetItemsProcessed(static_cast<std::int64_t>(made));
  state.SetLabel(loops.name);
}
BENCHMARK(generator)->DenseRange(0, static_cast<int>(supported_targets().size()) - 1);

}  // namespace
}  // namespace shoal::cpu
