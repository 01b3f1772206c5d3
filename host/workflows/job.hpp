// A run, a sweep or a search that can be resumed: its folder, its checkpoint, and what becomes of
// them when it stops.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>

#include "config/options.hpp"
#include "engine/device.hpp"
#include "io/checkpoint_file.hpp"
#include "io/destination.hpp"
#include "io/overwrite.hpp"
#include "workflows/call.hpp"
#include "workflows/watchdog.hpp"

namespace shoal {

// Gives the call the command, options and folder that the checkpoint records. Throws InputError if
// another program wrote it.
void recall(const Checkpoint& checkpoint, Call& call);

// The migration of work that 0.1.0 left in the call's folder: it goes on with the inputs that it
// began with, which --plain-inputs gives, and a search with the defaults of that time.
Call with_saved_inputs(Call call, const Settings& settings);

class Job {
 public:
  // Locks the folder, takes up the checkpoint there or writes the first, and gives the device its
  // journal. Throws InputError if that checkpoint's facts differ, or if the results would overwrite
  // what must stay. `more_inputs` are those that the request does not name.
  Job(const Call& call, const Request& request, const Texts& facts, Device& device,
      Inputs more_inputs = {});

  // For facts that show only later.
  void require_same(const Texts& facts);

  [[nodiscard]] const std::filesystem::path& folder() const { return destination_.folder(); }

  [[nodiscard]] const Inputs& inputs() const { return inputs_; }

  // Where the checkpoint was taken up, or empty.
  [[nodiscard]] const std::filesystem::path& source() const { return source_; }

  // Of the GPU on which the work was begun, or 0. A search goes on as it was planned there.
  [[nodiscard]] unsigned first_multiprocessors() const;

  [[nodiscard]] std::optional<std::string> note(const std::string& name) const;
  // Saves a note in place of all simulations so far.
  void sum_up(const std::string& name, std::string note);

  // For long work that writes no files. If it does not answer a signal at once, the command calls
  // `wrap_up`, saves the checkpoint and ends without it.
  template <class Work>
  auto abandonable(const Work& work, const std::function<void()>& wrap_up = {}) {
    std::optional<Watchdog> watchdog;
    // Only a command has signals, and ranks must be closed in order.
    if (call_->wants_to_stop && !call_->open_ranks) {
      watchdog.emplace(call_->wants_to_stop, journal_, [&] { abandon(wrap_up); });
    }
    return work();
  }

  // Removes the checkpoint once the work is done. Otherwise saves it, and says how to go on.
  void carry_out(const std::function<void()>& work);

 private:
  void move_in(const std::filesystem::path& from, std::optional<Checkpoint> here);
  void take_up(Checkpoint earlier, const std::filesystem::path& from);
  [[noreturn]] void refuse(const std::string& changes) const;
  [[nodiscard]] std::optional<std::string> try_to_save(const Journal::Entries& entries,
                                                       const std::filesystem::path& to) const;
  void save_or_warn(const Journal::Entries& entries);
  std::string save_for_later();
  void abandon(const std::function<void()>& wrap_up);
  void discard() const;

  const Call* call_;
  Destination destination_;
  Inputs inputs_;
  std::string program_;  // as a shell takes it
  std::filesystem::path source_;
  Checkpoint checkpoint_;  // without the entries
  Journal journal_;
  bool holds_work_ = false;
  bool saves_fail_ = false;
};

}  // namespace shoal
