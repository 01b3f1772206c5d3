#include "cuda/sources.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "cuda/device_memory.hpp"
#include "cuda/part_sums.hpp"

namespace shoal::cuda {
namespace {

// Of the teams that work at once.
struct TeamMemory {
  static constexpr std::uint32_t kTileRows = 32;  // the most that a team takes at a time

  TeamMemory(const Problem& problem, const Sizes& sizes)
      : layout(launcher_of(problem).part_layout(problem, sizes.shared_limit())),
        sums{.gradient_quads = quads_of(problem.dimension)} {
    constexpr std::uint32_t kFewestRows = 8;
    const Limits& limits = sizes.limits();
    const double rows =
        limits.most_thread_work * layout.threads_per_chain / row_work(problem, layout);
    most_rows = std::max(static_cast<std::uint32_t>(rows / kTileRows) * kTileRows, kFewestRows);
    // Not the layout's own floats, which follow the card: the teams fix the order of sums.
    const std::size_t fitting = limits.unit_bytes / (4 * sums.stride() * sizeof(float));
    const std::size_t useful =
        sizes.unit_chains * groups_of(std::min(most_rows, kTileRows), most_asked_rows(problem));
    teams = std::max<std::size_t>(
        sizes.unit_chains, std::min({kBusyThreads / layout.threads_per_chain, fitting, useful}));
  }

  Layout layout;
  PartSums sums;
  std::uint32_t most_rows = 0;  // of a part, so that a launch stays short
  std::size_t teams = 0;
};

class TeamSource final : public GradientSource {
 public:
  explicit TeamSource(SourceSetup source)
      : source_(std::move(source)),
        memory_(*source_.problem, *source_.sizes),
        sums_(zeros<float>(source_.gpu, memory_.teams * memory_.sums.stride())),
        workspace_(zeros<float>(source_.gpu, workspace_floats(memory_.layout, memory_.teams))) {
    memory_.sums.values = raw(sums_);
  }

  void evaluate(const GradientRequest& request) override {
    constexpr std::uint32_t kTile = TeamMemory::kTileRows;
    const Problem& problem = *source_.problem;
    const std::size_t most_parts = memory_.teams / request.chains;
    const auto part_rows = static_cast<std::uint32_t>(std::min<std::size_t>(
        groups_of(kTile * most_parts, request.rows.count) * kTile, memory_.most_rows));
    const auto at_once = static_cast<std::uint32_t>(
        std::min<std::size_t>(most_parts * part_rows, request.rows.count));
    for (std::uint32_t done = 0; done < request.rows.count; done += at_once) {
      const GradientRequest some = request.of_rows(done, at_once);
      const auto parts = static_cast<std::uint32_t>(groups_of(part_rows, some.rows.count));
      const double work = row_work(problem, memory_.layout) * some.rows.count * some.chains;
      Wave teams{.setup = source_.setup,
                 .records = {.chains = parts * some.chains},
                 .layout = memory_.layout,
                 .workspace = raw(workspace_),
                 .loads = work / source_.sizes->launch_work()};
      launcher_of(problem).launch_parts(problem, teams, {some, part_rows, memory_.sums});
      add_parts(memory_.sums, parts, some, done > 0);
      source_.launched(work);
    }
  }

 private:
  SourceSetup source_;
  TeamMemory memory_;
  DeviceVector<float> sums_;
  DeviceVector<float> workspace_;
};

}  // namespace

std::unique_ptr<GradientSource> make_team_source(const SourceSetup& setup) {
  return std::make_unique<TeamSource>(setup);
}

std::size_t team_source_bytes(const Problem& problem, const Sizes& sizes) {
  const TeamMemory memory(problem, sizes);
  return (memory.teams * memory.sums.stride() + workspace_floats(memory.layout, memory.teams)) *
         sizeof(float);
}

}  // namespace shoal::cuda
