// Finds out whether mpirun or srun connected this process to others, and loads MPI if so.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "cluster/transport.hpp"

namespace shoal::cluster {

// Null for a process on its own.
std::unique_ptr<Transport> open_transport();

// Of tasks that srun started together and left unconnected, which is seldom meant.
std::vector<std::string> launch_warnings();

}  // namespace shoal::cluster
