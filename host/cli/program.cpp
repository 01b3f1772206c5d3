// Carries out a command, alone or as a rank, and turns each kind of failure into one message and an
// exit status.
#include "cli/program.hpp"

#include <cstdio>
#include <new>
#include <string>

#include "cli/command_line.hpp"
#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/facts.hpp"
#include "cluster/cluster.hpp"
#include "cluster/launcher.hpp"
#include "shoal/errors.hpp"

namespace shoal::cli {
namespace {

bool is_for_each_rank(const std::string& option) { return option == "threads" || option == "gpus"; }

// The same on all ranks of one job.
std::string job_of(const CommandLine& line, const CustomModel* custom) {
  std::string job = encode(digest_of_program(custom), line.command, line.operand.value_or(""));
  for (const auto& [name, value] : line.options) {
    if (!is_for_each_rank(name)) job += encode(name, value.written);
  }
  return job;
}

ExitStatus serve_rank_0(cluster::Router& router, const CommandLine& line,
                        const CustomModel* custom) {
  Values values = line.options;
  std::erase_if(values, [](const auto& entry) { return !is_for_each_rank(entry.first); });
  catch_signals();
  cluster::serve(router, {job_of(line, custom), make_request({}, values).settings.device, custom,
                          asked_to_stop});
  return ExitStatus::kDone;
}

// `router` is null outside an MPI job.
ExitStatus dispatch(const CommandLine& line, const CustomModel* custom, cluster::Router* router) {
  if (router != nullptr && router->place().rank > 0) return serve_rank_0(*router, line, custom);
  const auto& [command, operand, folders, options] = line;
  if (command == "check-gradient") return check_gradient_command(operand, options, custom);
  if (command == "flow") return flow_command(operand, options, custom);
  if (command == "predict") return predict_command(operand, options, custom);
  if (command == "report") return report_command(folders, options);
  if (command == "selftest") return selftest_command(options);

  Call call{.command = command, .options = options, .custom = custom};
  call.open_device = [&](const DeviceSettings& settings) {
    Device device = router == nullptr
                        ? open_device(settings)
                        : cluster::open_ranks(*router, job_of(line, custom), settings);
    warn(device.warnings);
    return device;
  };
  if (command == "bench") return bench_command(call);
  if (command == "resume") return resume_command(operand, call);
  if (operand) call.config.emplace(*operand);
  return resumable_command(call);
}

int fail(const char* message, ExitStatus status) {
  std::fprintf(stderr, "shoal: %s\n", message);
  return static_cast<int>(status);
}

int status_of(int argc, char** argv, const CustomModel* custom,
              std::optional<cluster::Router>& router) {
  try {
    if (auto transport = cluster::open_transport())
      router.emplace(std::move(transport), ask_to_stop);
    warn(cluster::launch_warnings());
    const auto line = read_command_line(argc, argv, custom);
    return static_cast<int>(line ? dispatch(*line, custom, router ? &*router : nullptr)
                                 : ExitStatus::kDone);
  } catch (const InputError& error) {
    // Rank 0 says it, or says that this rank has left.
    if (router && router->place().rank > 0) return static_cast<int>(ExitStatus::kBadInput);
    return fail(error.what(), ExitStatus::kBadInput);
  } catch (const Interrupted& error) {
    return fail(error.what(), ExitStatus::kInterrupted);
  } catch (const std::bad_alloc&) {
    return fail("memory ran out. Lower --keep, --points or --threads, or use a smaller table.",
                ExitStatus::kSystemFailure);
  } catch (const std::exception& error) {
    return fail(error.what(), ExitStatus::kSystemFailure);
  }
}

}  // namespace

int run_program(int argc, char** argv, const CustomModel* custom) {
  std::optional<cluster::Router> router;
  const int status = status_of(argc, argv, custom, router);
  if (router) router->close(status == 0 ? static_cast<int>(ExitStatus::kSystemFailure) : status);
  return status;
}

}  // namespace shoal::cli
