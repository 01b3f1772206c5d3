// The seam between the code that drives a wave and the kernels of a family of models.
#pragma once

#include <cstddef>
#include <cstdint>
#include <variant>

#include "cuda/part_sums.hpp"
#include "cuda/thread.hpp"
#include "shoal/backend/problem.hpp"
#include "shoal/chain/walk.hpp"

namespace shoal::cuda {

// What one chain takes of the device, in the launch policy that suits its problem.
struct Layout {
  std::uint32_t threads_per_chain = 1;
  std::uint32_t vectors = 0;  // that the algorithm holds
  std::size_t shared_floats = 0;
  std::size_t global_floats = 0;
  bool global_by_warps = false;  // the last warp then has room for 32 chains too
};

inline std::size_t shared_bytes(const Layout& layout) {
  return kBlockThreads / layout.threads_per_chain * layout.shared_floats * sizeof(float);
}

inline std::size_t workspace_floats(const Layout& layout, std::size_t chains) {
  return layout.global_floats *
         (layout.global_by_warps ? groups_of(kWarpThreads, chains) * kWarpThreads : chains);
}

// The chains that are on the device together, and their memory there.
struct Wave {
  Setup setup;
  Records records;
  Layout layout;
  Cursor<OneLane>* cursors = nullptr;
  float* workspace = nullptr;
  std::uint64_t first_chain = 0;
  double loads = 1;  // of the next launch, as launch_in_parts takes them

  // The slot of the records where weights wait between launches. The state has the next ones.
  [[nodiscard]] SHOAL_INLINE std::uint32_t paused() const { return setup.clock.times; }
};

struct Start {};
struct Advance {
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
};
struct Measure {
  std::uint32_t time = 0;
};
using Pass = std::variant<Start, Advance, Measure>;

// A request whose rows are cut into parts. Each part of each chain gets a team.
struct Parts {
  GradientRequest request;
  std::uint32_t rows = 0;  // of one, and a multiple of 4
  PartSums sums;
};

struct Launcher {
  // A block may take so many bytes of shared memory. That changes where a chain is, and no bit.
  Layout (*layout)(const Problem& problem, std::size_t shared_limit);
  // Returns before the kernel has finished.
  void (*launch)(const Problem& problem, const Wave& wave, const Pass& pass);
  // The same two for parts, whose teams stand in the place of the wave's chains.
  Layout (*part_layout)(const Problem& problem, std::size_t shared_limit);
  void (*launch_parts)(const Problem& problem, const Wave& teams, const Parts& parts);
};

const Launcher& score_launcher();
const Launcher& network_launcher();

}  // namespace shoal::cuda
