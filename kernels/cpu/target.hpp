// The seam between the CPU back end and its code for each instruction set.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "shoal/backend/backend.hpp"
#include "shoal/backend/catalogue.hpp"
#include "shoal/backend/gradient_source.hpp"
#include "shoal/chain/records.hpp"
#include "shoal/chain/setup.hpp"
#include "shoal/lock_step/act.hpp"
#include "shoal/lock_step/replay.hpp"

namespace shoal::cpu {

// Where a pack's walk goes on. Its weights wait in the records' slot after the last time, and its
// state in the next ones.
struct PackPause {
  static constexpr std::uint32_t kWidestPack = 16;
  std::uint32_t step = 0;  // 0 unless the pack is in mid-walk
  std::uint32_t last = 0;  // of the whole walk
  std::array<std::array<float, kWidestPack>, 7> ledger{};
  std::array<std::array<std::uint32_t, kWidestPack>, 3> words{};
};

// One pack of chains, or one chain of a network, with its memory. Only plain values cross the seam:
// library code instantiated on the far side could be linked into the program for CPUs that cannot
// run it.
struct PackJob {
  const Models::Any* model = nullptr;
  const Algorithms::Any* algorithm = nullptr;
  Setup setup;
  Records records;
  float* workspace = nullptr;
  std::uint32_t threads = 1;  // for a chain that has the core to itself
  ProgressCallback* callback = nullptr;
  Pausable* block = nullptr;  // which reads `pause`
  PackPause* pause = nullptr;
  std::uint32_t steps_per_report = 1;
  const std::uint64_t* chains = nullptr;  // one for each lane
  std::uint32_t live_lanes = 0;           // those beyond run too, but count for nothing
  TimeTally* tally = nullptr;
};

// One phase of an act, for a group of chains in lock step.
struct PhaseJob {
  const Algorithms::Any* algorithm = nullptr;
  const Setup* setup = nullptr;
  Records records;
  lock_step::Group group;
  Cursor<OneLane>* cursors = nullptr;
  std::uint64_t first_chain = 0;
  std::uint32_t threads = 1;
  lock_step::Act act;
  lock_step::Phase phase;
};

// A request that one core answers.
struct PartJob {
  const Models::Any* model = nullptr;
  const Setup* setup = nullptr;
  GradientRequest request;
  float* workspace = nullptr;
};

// Chains that wait to enter the densities together, so that they fill the lanes.
struct DensityJob {
  DensityGrid grid;
  float* states = nullptr;  // by time, coordinate and slot; they are spoiled
  std::uint32_t slots = 0;  // a multiple of every target's lanes
  std::uint32_t chains = 0;
  float* places = nullptr;  // room for each axis and slot
  std::uint64_t* counts = nullptr;
  double* sums = nullptr;
};

// What one lane made of four words, for checking each target against exact values.
struct LaneProbe {
  Quad<std::uint32_t> philox;  // with the words as the counter
  std::array<float, 2> normals;
};

struct Target {
  const char* name;
  std::uint32_t lanes;
  void (*run_pack)(const PackJob& job);
  void (*run_phase)(const PhaseJob& job);
  void (*sum_part)(const PartJob& job);
  // These two read and write `lanes` entries.
  void (*count_steps)(const Setup& setup, const std::uint64_t* chains, std::uint32_t* steps);
  void (*probe)(const PhiloxKey& key, const Quad<std::uint32_t>* words, LaneProbe* results);
  // The last layer's outputs for each test row.
  void (*network_outputs)(const PackJob& job, const float* weights, float* outputs);
  // For a grid with Moments::kProducts.
  void (*tally_densities)(const DensityJob& job);
  // As fast as a core can, and to no purpose. Returns their number.
  std::uint64_t (*multiply_adds)(std::uint32_t rounds);
};

inline std::uint32_t steps_per_report(const Problem& problem) {
  constexpr double kWorkPerReport = 1 << 23;  // for each chain
  return static_cast<std::uint32_t>(1 + kWorkPerReport / problem.work_per_step());
}

using RunTask = void (*)(const void* context, std::uint32_t index);

// Calls run(context, index) for each index below `tasks`, on this thread and `threads` - 1 others.
// A task may neither throw nor share tasks itself.
void share_tasks(std::uint32_t threads, std::uint32_t tasks, RunTask run, const void* context);

}  // namespace shoal::cpu
