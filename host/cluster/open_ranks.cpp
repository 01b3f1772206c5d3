#include <fmt/core.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "base/version.hpp"
#include "cluster/cluster.hpp"
#include "cluster/remote.hpp"
#include "cpu/cpu_backend.hpp"
#include "engine/pool.hpp"

namespace shoal::cluster {
namespace {

// Strikes from `common` the instruction sets that this rank lacks.
RemoteRank greet(Router& router, int rank, const std::string& job,
                 std::vector<std::string>& common) {
  Message hello = unless_failed(router.of_rank(rank).receive(), fmt::format("rank {}", rank));
  if (const auto build = hello.body().next<std::string>(); build != build_name()) {
    throw InputError(fmt::format("rank {} runs {}, and rank 0 runs {}", rank, build, build_name()),
                     "Install the same shoal on all machines");
  }
  if (hello.body().next<std::string>() != job) {
    throw InputError(fmt::format("rank {} was given another command or program than rank 0", rank),
                     "Let only --threads and --gpus differ. For separate jobs, one on each rank, "
                     "set SHOAL_MPI=off");
  }
  const auto host = hello.body().next<std::string>();
  const auto offered = hello.body().next<std::vector<std::string>>();
  std::erase_if(common,
                [&](const std::string& name) { return std::ranges::count(offered, name) == 0; });
  return {rank, fmt::format("rank {} on {}", rank, host)};
}

}  // namespace

std::vector<std::string> instruction_sets() {
  std::vector<std::string> names;
  for (const cpu::Target* target : cpu::supported_targets()) names.emplace_back(target->name);
  return names;
}

MachineShare machine_share(const Place& place) {
  return {static_cast<unsigned>(place.rank_on_machine),
          static_cast<unsigned>(place.ranks_on_machine)};
}

Device open_ranks(Router& router, const std::string& job, DeviceSettings settings) {
  std::vector<std::string> common = instruction_sets();
  std::vector<RemoteRank> others;
  for (int rank = 1; rank < router.place().ranks; ++rank)
    others.push_back(greet(router, rank, job, common));
  // All must round alike, or the result would depend on who ran which block.
  if (settings.kind != DeviceKind::kCuda && !settings.simd) settings.simd = common.front();

  Device device = open_device(settings, machine_share(router.place()));
  const DeviceKind kind = device.reference ? DeviceKind::kCuda : DeviceKind::kCpu;
  const Message order(kRankBox, MessageKind::kOpenDevice, kind, settings.simd.value_or(""),
                      settings.threads.value_or(0), settings.gpus);
  for (const RemoteRank& other : others) router.of_rank(other.rank).send(order);

  std::vector<std::shared_ptr<const Backend>> members{std::move(device.backend)};
  const auto messages = std::make_shared<ProblemMessages>();
  for (RemoteRank& other : others) {
    other.info.kind = members.front()->info().kind;
    std::vector<std::string> warnings;
    unless_failed(router.of_rank(other.rank).receive(), other.who)
        .body()(other.info.name, other.info.driver, other.workers, warnings);
    for (const std::string& warning : warnings) {
      device.warnings.push_back(fmt::format("{}: {}", other.who, warning));
    }
    members.push_back(remote_backend(router, other, messages, *members.front()));
  }
  device.backend = std::make_unique<Pool>(std::move(members));
  return device;
}

}  // namespace shoal::cluster
