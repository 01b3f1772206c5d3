// The ranks of an MPI job as one device (docs/cluster.md). It prints nothing.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "cluster/router.hpp"
#include "engine/device.hpp"

namespace shoal::cluster {

// Those that this machine runs, fastest first.
std::vector<std::string> instruction_sets();
MachineShare machine_share(const Place& place);

// On rank 0, once. Throws InputError if another rank has another build, or another `job`.
Device open_ranks(Router& router, const std::string& job, DeviceSettings settings);

struct Server {
  std::string job;
  DeviceSettings device;  // its threads and GPUs, if given, win over those of rank 0
  const CustomModel* custom = nullptr;
  std::function<bool()> signalled;
};

// On the other ranks: runs blocks until rank 0 says farewell. Throws SystemError if that is lost.
void serve(Router& router, const Server& server);

}  // namespace shoal::cluster
