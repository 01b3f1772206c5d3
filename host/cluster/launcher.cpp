#include "cluster/cluster.hpp"

#include <dlfcn.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <stdexcept>
#include <string>
#include <string_view>

#include "shoal/errors.hpp"

namespace shoal::cluster {
namespace {

constexpr const char* kToRunAlone = "For separate jobs, one on each rank, set SHOAL_MPI=off";

// NOLINTBEGIN(concurrency-mt-unsafe): no other thread has started yet

bool is_set(const char* name) { return std::getenv(name) != nullptr; }

// 0 if it is not set.
long number_in(const char* name) {
  const char* text = std::getenv(name);
  return text == nullptr ? 0 : std::strtol(text, nullptr, 10);
}

bool is_told_to_run_alone() {
  const char* wanted = std::getenv("SHOAL_MPI");
  return wanted != nullptr &&
         (wanted == std::string_view("off") || wanted == std::string_view("OFF"));
}

// The shell of `srun --pty` leads its session, and hands a rank's variables down to every command
// typed into it. No other rank would ever join such a command.
bool is_in_srun_shell() {
  const long task = number_in("SLURM_TASK_PID");
  return is_set("SLURM_PTY_PORT") && task == getsid(0) && task != getpid();
}

// Slurm counts a step's tasks whether or not it connects them, as it does through PMIx or Cray's
// PMI.
bool slurm_connects_tasks() { return is_set("PMIX_RANK") || is_set("PMI_CONTROL_PORT"); }

long connected_ranks() {
  if (is_told_to_run_alone()) return 1;
  if (is_set("OMPI_COMM_WORLD_SIZE")) return number_in("OMPI_COMM_WORLD_SIZE");
  if (is_in_srun_shell()) return 1;
  if (is_set("PMI_SIZE")) return number_in("PMI_SIZE");
  return slurm_connects_tasks() ? number_in("SLURM_STEP_NUM_TASKS") : 1;
}

void* load_module(long ranks) {
  std::error_code ignored;
  const auto folder = std::filesystem::read_symlink("/proc/self/exe", ignored).parent_path();
  for (const auto& path : {folder / "shoal_mpi.so", folder / "../lib/shoal/shoal_mpi.so"}) {
    if (!std::filesystem::exists(path, ignored)) continue;
    // Global, since MPI loads modules of its own that need its symbols.
    if (void* module = dlopen(path.c_str(), RTLD_NOW | RTLD_GLOBAL)) return module;
    throw SystemError(fmt::format("MPI could not be loaded: {}", dlerror()),
                      "Install the MPI that shoal was built with, or build shoal with this one");
  }
  throw SystemError(fmt::format("this is one of {} ranks, and shoal was built without MPI", ranks),
                    fmt::format("Install MPI's headers and build again. {}", kToRunAlone));
}

// NOLINTEND(concurrency-mt-unsafe)

}  // namespace

// Task 1 speaks for all, since task 0 may be a shell.
std::vector<std::string> launch_warnings() {
  const long tasks = number_in("SLURM_STEP_NUM_TASKS");
  if (tasks < 2 || number_in("SLURM_PROCID") != 1 || is_told_to_run_alone() ||
      connected_ranks() > 1)
    return {};
  return {
      fmt::format("srun did not connect its {} tasks, so each runs alone. For one job on all "
                  "of them, use srun --mpi=pmix. {}.",
                  tasks, kToRunAlone)};
}

std::unique_ptr<Transport> open_transport() {
  const long ranks = connected_ranks();
  if (ranks <= 1) return nullptr;
  auto* open = reinterpret_cast<OpenTransport*>(dlsym(load_module(ranks), kTransportEntry));
  if (open == nullptr)
    throw SystemError("shoal_mpi.so is from another shoal", "Install shoal again");
  std::unique_ptr<Transport> transport;
  try {
    transport.reset(open());
  } catch (const std::runtime_error& error) {
    throw SystemError(fmt::format("MPI did not start: {}", error.what()), "Check its installation");
  }
  if (transport->place().ranks > 1) return transport;
  transport->finish();
  throw SystemError(
      fmt::format("the launcher started {} ranks, and MPI sees one", ranks),
      fmt::format("Use the mpirun of the MPI that shoal was built with, or srun --mpi=pmix. {}",
                  kToRunAlone));
}

}  // namespace shoal::cluster
