// What a front end needs beside shoal/shoal.hpp: the schema of options, ranks, and the machine's
// checks. It may change between releases.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "shoal/shoal.hpp"

namespace shoal {

struct CustomModel;

// The whole command-line program, for shoal's main() and for that of a user's model. Returns the
// exit status. `custom` may be null.
int run_program(int argc, char** argv, const CustomModel* custom);

namespace program {

struct OptionHelp {
  std::string group;  // empty for one that is taken and not listed
  std::string name;
  std::string form;  // empty for a flag
  std::string help;
};

std::vector<OptionHelp> options_for(std::string_view command);
// For a word that the command does not take. `command` is empty before any.
InputError unknown_word(std::string_view command, const std::string& word);

std::string name(const CustomModel* custom);
std::string version_line();

// Makes calls with these options act as commands do: without `out` they write to a new folder.
// `wants_to_stop` is asked often, and first when there is about to be work to save.
void act_as_command(Options& options, const CustomModel* custom,
                    std::function<bool()> wants_to_stop);

// These say what they find, and the last two return whether all was well.
void bench(const Options& options);
bool selftest(const Options& options);
bool check_gradient(const Options& options);

// The ranks of an MPI job, if a launcher started this process as one.
class Ranks {
 public:
  // `on_signal` is called if another rank gets one.
  explicit Ranks(std::function<void()> on_signal);

  [[nodiscard]] bool leads() const;
  [[nodiscard]] static std::vector<std::string> warnings();
  // All ranks must give the same `job`, and the same options but for threads and GPUs. On rank 0,
  // later calls with these options use all ranks. The others serve it until it closes.
  void join(Options& options, const std::string& job);
  // With the exit status for ranks that cannot leave in good order.
  void close(int status);

 private:
  struct Contents;
  std::shared_ptr<Contents> contents_;
};

}  // namespace program
}  // namespace shoal
