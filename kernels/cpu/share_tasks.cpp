// The threads that help one other with its chain, thousands of times a second.
//
// In oneTBB no task belongs to a thread until that thread has begun it. So on a busy machine a
// helper that has no core holds nobody up, as it would at OpenMP's barrier.
#include <tbb/info.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <optional>

#include "cpu/target.hpp"

namespace shoal::cpu {

void share_tasks(std::uint32_t threads, std::uint32_t tasks, RunTask run, const void* context) {
  static const int cores = tbb::info::default_concurrency();  // oneTBB warns if asked for more
  const int size = std::min(static_cast<int>(threads), cores);
  thread_local std::optional<tbb::task_arena> arena;
  if (!arena || arena->max_concurrency() != size) arena.emplace(size);
  // This partitioner offers a thread the same tasks each time, whose data is in its cache.
  arena->execute([&] {
    tbb::parallel_for(
        0U, tasks, [&](std::uint32_t index) { run(context, index); }, tbb::static_partitioner());
  });
}

}  // namespace shoal::cpu
