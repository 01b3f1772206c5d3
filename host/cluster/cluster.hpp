// The ranks of an MPI job as one device (docs/guide/long-runs.md). It prints nothing.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "cluster/router.hpp"
#include "cluster/transport.hpp"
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

// Finds out whether mpirun or srun connected this process to others, and loads MPI if so.

// Null for a process on its own.
std::unique_ptr<Transport> open_transport();

// Of tasks that srun started together and left unconnected, which is seldom meant.
std::vector<std::string> launch_warnings();

}  // namespace shoal::cluster
