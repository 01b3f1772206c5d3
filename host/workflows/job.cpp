#include "workflows/job.hpp"

#include <fmt/core.h>

#include <cstdlib>
#include <new>
#include <utility>

#include "base/digest.hpp"
#include "base/version.hpp"
#include "io/facts.hpp"
#include "io/repeat_command.hpp"
#include "io/run_folder.hpp"
#include "io/sweep_folder.hpp"

namespace shoal {
namespace {

namespace fs = std::filesystem;

// The ranks of a job that was killed may take a moment to die.
constexpr std::chrono::seconds kResumePatience{5};

constexpr const char* kOrigin = "taken from";
constexpr const char* kCounts = "counts";  // absent if the work counted rows
constexpr const char* kInputs = "inputs";  // absent if they were plain without being asked to
constexpr const char* kPlainInputs = "plain-inputs";
constexpr const char* kMultiprocessors = "multiprocessors";  // absent if a search took none

Checkpoint first_checkpoint(const Call& call, const Texts& facts, const Device& device) {
  Checkpoint checkpoint{.call = {{"program", std::string(program_name(call.custom))},
                                 {"command", call.command},
                                 {"folder", call.folder.empty() ? fs::current_path() : call.folder},
                                 {"build", build_name()},
                                 {"executable", digest_of_program(call.custom)},
                                 {"arithmetic", device.arithmetic},
                                 {kCounts, "independent draws"},
                                 {kInputs, "marked"}},
                        .facts = facts};
  if (const unsigned count = device.backend->info().multiprocessors; count > 0) {
    checkpoint.call[kMultiprocessors] = std::to_string(count);
  }
  if (call.config) {
    checkpoint.call["config"] = call.config->path;
    checkpoint.call["config text"] = call.config->text;
  }
  for (const auto& [name, value] : call.options) checkpoint.options[name] = value.written;
  return checkpoint;
}

// Those of `facts` that `others` has too.
Texts also_in(Texts facts, const Texts& others) {
  std::erase_if(facts, [&](const auto& fact) { return !others.contains(fact.first); });
  return facts;
}

bool has_work(const Checkpoint& checkpoint) {
  return !checkpoint.entries.empty() || !checkpoint.notes.empty();
}

}  // namespace

void recall(const Checkpoint& checkpoint, Call& call) {
  const Texts& recorded = checkpoint.call;
  if (recorded.at("program") != program_name(call.custom)) {
    throw InputError(fmt::format("that checkpoint is from the program {}", recorded.at("program")),
                     "Resume it with that program");
  }
  call.command = recorded.at("command");
  call.config.reset();
  if (recorded.contains("config"))
    call.config.emplace(recorded.at("config"), recorded.at("config text"));
  call.options.clear();
  for (const auto& [name, text] : checkpoint.options) call.options[name] = {"--" + name, text};
  std::error_code ignored;
  const fs::path folder = recorded.at("folder");
  if (fs::is_directory(folder, ignored) && !fs::equivalent(folder, ".", ignored))
    call.folder = folder;
}

Call with_saved_inputs(Call call, const Settings& settings) {
  std::optional<fs::path> folder = call.resumed_from;
  if (!folder) folder = settings.out;
  std::error_code ignored;
  if (!folder || !fs::is_regular_file(*folder / kCheckpointFile, ignored)) return call;
  const Checkpoint saved = read_checkpoint(*folder);
  if (saved.call.contains(kInputs) || !has_work(saved)) return call;
  call.options.try_emplace(kPlainInputs, Value{"--plain-inputs", "true"});
  for (const auto& [name, value] : kSearchOfFormat1) {
    const auto found = saved.options.find(name);
    if (call.command != "certify" || found == saved.options.end() || found->second != value)
      continue;
    call.options.try_emplace(name, Value{fmt::format("--{}", name), value});
  }
  return call;
}

Job::Job(const Call& call, const Request& request, const Texts& facts, Device& device,
         Inputs more_inputs)
    : call_(&call),
      destination_(request.settings.out,
                   call.resumed_from ? kResumePatience : std::chrono::seconds{}),
      inputs_(std::move(more_inputs)),
      program_(shell_word(program_name(call.custom))),
      checkpoint_(first_checkpoint(call, facts, device)),
      journal_(std::chrono::duration_cast<Journal::Clock::duration>(
                   std::chrono::duration<double>(request.settings.checkpoint_seconds)),
               [this](const Journal::Entries& entries) { save_or_warn(entries); }) {
  for (fs::path& input : inputs_of(call.config_path(), request.values, call.folder)) {
    inputs_.push_back(std::move(input));
  }
  if (call.command == "sweep") {
    require_room_for_sweep(folder(), inputs_);
  } else {
    require_room_for_run(folder(), call.command == "certify", inputs_);
  }
  if (call.wants_to_stop && call.wants_to_stop()) throw Interrupted();
  const bool moves = call.resumed_from && !fs::equivalent(*call.resumed_from, folder());
  std::optional<Checkpoint> here;
  if (fs::exists(folder() / kCheckpointFile)) here = read_checkpoint(folder());
  // A checkpoint from before any work need not stand in another run's way.
  if (here && !has_work(*here) && (moves || !call.resumed_from)) here.reset();
  if (moves) {
    move_in(*call.resumed_from, std::move(here));
  } else if (here) {
    take_up(std::move(*here), folder());
  } else if (call.resumed_from) {
    throw InputError(folder().string() + " has just been finished by another shoal",
                     "Nothing is left to resume");
  } else {
    write_checkpoint(checkpoint_, folder());
  }
  journal_.reset(std::exchange(checkpoint_.entries, {}));
  device.journal = &journal_;
}

// The same `resume FROM --out HERE` may be given again, and must then go on from here.
void Job::move_in(const fs::path& from, std::optional<Checkpoint> here) {
  const std::string origin = digest_of_file(from / kCheckpointFile);
  if (here && here->call[kOrigin] == origin) {
    take_up(std::move(*here), folder());
    source_ = from;
    return;
  }
  take_up(read_checkpoint(from), from);
  if (here && !differences(here->facts, checkpoint_.facts).empty()) {
    throw InputError(folder().string() + " holds the checkpoint of another run",
                     "Choose another --out");
  }
  checkpoint_.call[kOrigin] = origin;
  write_checkpoint(checkpoint_, folder());
}

void Job::take_up(Checkpoint earlier, const fs::path& from) {
  source_ = from;
  const Texts& now = checkpoint_.call;
  const auto was = [&](const char* name) { return earlier.call.at(name); };
  for (const char* name : {"program", "command"}) {
    if (was(name) != now.at(name)) refuse(fmt::format("the {} was {}", name, was(name)));
  }
  if (!earlier.call.contains(kInputs)) {
    if (has_work(earlier)) checkpoint_.call.erase(kInputs);
    for (const auto& fact : checkpoint_.facts) {
      if (fact.first.ends_with(kPlainInputs)) earlier.facts.insert(fact);
    }
  }
  if (const auto changes = differences(earlier.facts, checkpoint_.facts); !changes.empty())
    refuse(changes);
  // With another shoal in it the program differs anyway, and the model's probe must do.
  if (was("build") == now.at("build") && was("executable") != now.at("executable")) {
    refuse("the program has been rebuilt, and its model may have changed");
  }
  for (const char* name : {"arithmetic", "build"}) {
    if (was(name) == now.at(name)) continue;
    call_->warn({fmt::format(
        "the work was begun with {} and goes on with {}. The result is as valid, but may "
        "differ in its roundings from that of an unbroken run.",
        was(name), now.at(name))});
  }
  if (earlier.call.contains(kOrigin)) checkpoint_.call[kOrigin] = was(kOrigin);
  if (!earlier.call.contains(kCounts)) checkpoint_.call.erase(kCounts);
  checkpoint_.call.erase(kMultiprocessors);
  checkpoint_.call.insert(earlier.call.extract(kMultiprocessors));
  checkpoint_.notes = std::move(earlier.notes);
  checkpoint_.entries = std::move(earlier.entries);
  holds_work_ = true;
  call_->say(fmt::format("Resuming from {}\n", (from / kCheckpointFile).string()));
}

void Job::require_same(const Texts& facts) {
  // The migration of a checkpoint from 0.1.0. Its entries need none, since each names its problem.
  const bool counted_rows = checkpoint_.call.emplace(kCounts, "independent draws").second;
  if (counted_rows && facts.contains(kHasGroupsOrIds)) {
    checkpoint_.notes.clear();
    call_->warn(
        {"the saved work counted every row as independent, and took ids and dates for inputs. Its "
         "certificate could be too low, so the chains start again under today's rules."});
  }
  const std::string changes =
      differences(also_in(checkpoint_.notes, facts), also_in(facts, checkpoint_.notes));
  if (!changes.empty()) refuse(changes);
  checkpoint_.notes.insert(facts.begin(), facts.end());
}

void Job::refuse(const std::string& changes) const {
  throw InputError(
      fmt::format("{} holds unfinished work, and since it was begun, {}", source_.string(),
                  changes),
      fmt::format("Undo that to go on. To start anew, choose another --out or delete {}",
                  (source_ / kCheckpointFile).string()));
}

unsigned Job::first_multiprocessors() const {
  const auto found = checkpoint_.call.find(kMultiprocessors);
  return found == checkpoint_.call.end() ? 0 : static_cast<unsigned>(std::stoul(found->second));
}

std::optional<std::string> Job::note(const std::string& name) const {
  const auto found = checkpoint_.notes.find(name);
  return found == checkpoint_.notes.end() ? std::nullopt : std::optional(found->second);
}

void Job::sum_up(const std::string& name, std::string note) {
  checkpoint_.notes[name] = std::move(note);
  journal_.reset({});
  journal_.save();
}

// Returns the problem, if there is one.
std::optional<std::string> Job::try_to_save(const Journal::Entries& entries,
                                            const fs::path& to) const {
  Checkpoint whole = checkpoint_;
  whole.entries = entries;
  try {
    write_checkpoint(whole, to);
    return std::nullopt;
  } catch (const SystemError& error) {
    return error.problem();
  }
}

// The disk may have room again by the end, so a failure is no reason to give up the work.
void Job::save_or_warn(const Journal::Entries& entries) {
  holds_work_ = true;
  const auto failure = try_to_save(entries, folder());
  if (failure && !saves_fail_) {
    call_->warn(
        {*failure + ". The work goes on, and the last checkpoint stands. Make room there."});
  }
  saves_fail_ = failure.has_value();
}

// Returns how to go on.
std::string Job::save_for_later() {
  const std::string out = shell_path(folder());
  const auto failure = try_to_save(journal_.entries(), folder());
  if (!failure) return fmt::format("`{} resume {}` finishes the work", program_, out);
  std::error_code ignored;
  std::string refuge = fs::temp_directory_path(ignored) / "shoal-rescued-XXXXXX";
  if (mkdtemp(refuge.data()) != nullptr) {
    if (!try_to_save(journal_.entries(), refuge)) {
      return fmt::format(
          "The checkpoint had to go elsewhere: `{} resume {} --out {}` finishes the work", program_,
          shell_path(refuge), out);
    }
    fs::remove(refuge, ignored);
  }
  return fmt::format(
      "No new checkpoint could be saved ({}), so `{} resume {}` goes on from the last one",
      *failure, program_, out);
}

void Job::abandon(const std::function<void()>& wrap_up) {
  try {
    carry_out([&] {
      if (wrap_up) wrap_up();
      throw Interrupted();
    });
  } catch (const std::exception& error) {
    call_->say(error.what(), Topic::kFault);
  }
  destination_.release();
}

void Job::discard() const {
  std::error_code ignored;
  fs::remove(folder() / kCheckpointFile, ignored);
}

void Job::carry_out(const std::function<void()>& work) {
  try {
    work();
    discard();
  } catch (const Interrupted&) {
    throw Interrupted(save_for_later());
  } catch (const InTheWay& error) {  // it came while the work went on
    throw SystemError(error.problem(), "Move that away. " + save_for_later());
  } catch (const InputError&) {
    if (!holds_work_) discard();
    throw;
  } catch (const SystemError& error) {
    throw SystemError(error.problem(), error.remedy() + ". " + save_for_later());
  } catch (const std::bad_alloc&) {
    throw SystemError("memory ran out", "Free some, or lower --threads. " + save_for_later());
  } catch (const std::exception& error) {
    throw SystemError(error.what(), save_for_later());
  }
}

}  // namespace shoal
