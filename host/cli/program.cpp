// Turns the words into a call of the library, and its result or failure into text and an exit
// status.
#include "shoal/program.hpp"

#include <algorithm>
#include <cstdio>
#include <new>

#include "cli/command_line.hpp"
#include "cli/console.hpp"

namespace shoal {
namespace cli {
namespace {

enum ExitStatus : std::uint8_t {
  kDone = 0,
  kCheckFailed = 1,
  kBadInput = 2,
  kDiverged = 3,
  kSystemFailure = 4,
  kRefuted = 5,
  kInterrupted = 130,
};

ExitStatus status_of(bool refuted, std::uint64_t diverged) {
  if (refuted) return kRefuted;
  return diverged > 0 ? kDiverged : kDone;
}

ExitStatus status_of(const Resumed& finished) {
  if (const auto* one = std::get_if<Outcome>(&finished))
    return status_of(one->refuted(), one->diverged());
  ExitStatus status = kDone;
  if (const auto* swept = std::get_if<SweepOutcome>(&finished)) {
    for (const auto& one : swept->runs)
      status = std::max(status, status_of(one.refuted, one.diverged));
  }
  return status;
}

ExitStatus print(const Predictions& made, bool are_in_a_file) {
  if (!are_in_a_file &&
      (std::fwrite(made.csv.data(), 1, made.csv.size(), stdout) != made.csv.size() ||
       std::fflush(stdout) != 0)) {
    throw SystemError("cannot write the predictions", "Check the free space where they go");
  }
  std::fputs(made.summary.c_str(), are_in_a_file ? stdout : stderr);
  return status_of(made.refuted, 0);
}

ExitStatus carry_out(const CommandLine& line, const CustomModel* custom, program::Ranks& ranks,
                     Console& console) {
  Options options;
  for (const auto& [name, value] : line.options) options.set(name, value);
  if (line.config) options.set_file(*line.config);
  options.set_on_message([&](Topic topic, const std::string& text) { console.say(topic, text); });
  program::act_as_command(options, custom, wants_to_stop);
  const OnProgress show = [&](Stage stage, double share) {
    console.show(stage, share);
    return true;
  };
  const std::string& command = line.command;
  const std::filesystem::path folder = line.folders.empty() ? "" : line.folders.front();
  ranks.join(options, command + ' ' + line.config.value_or(folder));
  if (!ranks.leads()) return kDone;

  if (command == "run") return status_of(run(options, show));
  if (command == "certify") return status_of(certify(options, show));
  if (command == "sweep") return status_of(sweep(options, show));
  if (command == "resume") return status_of(resume(folder, options, show));
  if (command == "predict") return print(predict(folder, options), line.options.contains("out"));
  if (command == "selftest") return program::selftest(options) ? kDone : kSystemFailure;
  if (command == "check-gradient") return program::check_gradient(options) ? kDone : kCheckFailed;
  if (command == "flow") static_cast<void>(solve_flow(options, show));
  if (command == "report")
    console.say(Topic::kSummary, "Wrote " + report(line.folders, options).string() + '\n');
  if (command == "bench") program::bench(options);
  return kDone;
}

ExitStatus status_of_program(int argc, char** argv, const CustomModel* custom,
                             std::optional<program::Ranks>& ranks) {
  Console console;
  const auto fail = [&](const char* message, ExitStatus status) {
    console.say(Topic::kFault, message);
    return status;
  };
  try {
    program::Ranks& opened = ranks.emplace(ask_to_stop);
    for (const std::string& warning : program::Ranks::warnings())
      console.say(Topic::kWarning, warning);
    const auto line = read_command_line(argc, argv, custom);
    return line ? carry_out(*line, custom, opened, console) : kDone;
  } catch (const InputError& error) {
    // Rank 0 says it, or says that this rank has left.
    return ranks && !ranks->leads() ? kBadInput : fail(error.what(), kBadInput);
  } catch (const Interrupted& error) {
    return fail(error.what(), kInterrupted);
  } catch (const std::bad_alloc&) {
    return fail("memory ran out. Lower --keep, --points or --threads, or use a smaller table.",
                kSystemFailure);
  } catch (const std::exception& error) {
    return fail(error.what(), kSystemFailure);
  }
}

}  // namespace
}  // namespace cli

int run_program(int argc, char** argv, const CustomModel* custom) {
  std::optional<program::Ranks> ranks;
  const cli::ExitStatus status = cli::status_of_program(argc, argv, custom, ranks);
  if (ranks) ranks->close(status == cli::kDone ? cli::kSystemFailure : status);
  return status;
}

}  // namespace shoal
