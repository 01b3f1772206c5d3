// The emulator's devices, for tests to arrange and to watch.
#pragma once

#include <cstddef>
#include <functional>
#include <limits>
#include <span>
#include <vector>

namespace shoal::cuda::emulator {

struct Card {
  double bytes = 2e9;
  // Allocations fail past this, as if another program had taken the rest since it was last read.
  double really_free = std::numeric_limits<double>::infinity();
  std::function<void()> before_launch;  // on the thread that launches
  unsigned multiprocessors = 132;
  bool is_usable = true;
  std::size_t shared_bytes = 0;  // of a multiprocessor
  bool has_cublas = true;
  bool records_graphs = true;
};

struct Usage {
  bool has_context = false;
  std::size_t bytes = 0;
  std::size_t launches = 0;
  std::size_t blocks = 0;  // of all launches
  std::size_t failed_allocations = 0;
  std::size_t graph_launches = 0;
  std::size_t exact_products = 0;  // these two are calls of cuBLAS
  std::size_t rounded_products = 0;
};

// While it lives, these take the place of the one card that there is otherwise.
class Machine {
 public:
  explicit Machine(const std::vector<Card>& cards);
  Machine(const Machine&) = delete;
  Machine& operator=(const Machine&) = delete;
  ~Machine();

  [[nodiscard]] static Usage usage(unsigned gpu);
  static void set_really_free(unsigned gpu, double bytes);
};

// The rest is for the emulator's own files.

Card chosen_card();
void count(std::size_t Usage::* counter);

// While it is set, this thread's launches go here and do not run.
inline thread_local std::vector<std::function<void()>>* recording = nullptr;

inline void run_or_record(const std::function<void()>& launch) {
  if (recording == nullptr) return launch();
  recording->push_back(launch);
}

void admit_launch(std::span<const std::byte> arguments, std::size_t blocks);

}  // namespace shoal::cuda::emulator
