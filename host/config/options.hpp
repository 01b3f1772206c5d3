// The schema of options. The parser, the help, configuration files, result.json, the manual's page
// and the completions all come from its rows, which are in option_table.cpp.
#pragma once

#include <cstdint>
#include <functional>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "config/settings.hpp"
#include "config/value.hpp"

namespace shoal {

// Bits. `sweep` and `check-gradient` take the options of `run`.
struct Command {
  enum Bit : std::uint8_t {
    kRun = 1,
    kCertify = 2,
    kFlow = 4,
    kPredict = 8,
    kReport = 16,
    kBench = 32,
    kSelftest = 64
  };

  static Bit named(std::string_view name);
};

// Bits, for what the workflows must know of an option.
struct Role {
  enum Bit : std::uint8_t {
    kOfCall = 1,      // it says where and how one call works, which changes no result
    kRounds = 2,      // it changes only roundings
    kReads = 4,       // it changes how the table is read
    kWholeSweep = 8,  // a grid cannot vary it
    kChosen = 16,     // a search may set it
    kOfFiles = 32,    // it does not apply to a table in memory
    kUnsaved = 64,    // result.json states it through other options, or not at all
  };
};

inline constexpr std::string_view kPathForm = "FILE";
inline constexpr std::string_view kFolderForm = "DIR";

// An option's type, tied to its member of one Settings.
struct Field {
  std::string form;  // as the help shows it; empty for a flag
  std::function<void(const Value&)> read;
  std::function<nlohmann::ordered_json()> saved;
  std::function<void(std::string_view name)> check;  // throws InputError; may be empty
};

struct Option {
  // In place of the help and the form, for one command.
  struct Rewording {
    Command::Bit command;
    std::string_view help;
    std::string_view form;
  };

  std::string_view name;
  Field field;
  std::string help;
  unsigned commands = 0;
  unsigned roles = 0;
  std::vector<std::string_view> instead_of;  // other ways to set the same thing
  std::vector<Rewording> reworded;
  std::string_view group;

  [[nodiscard]] bool is_flag() const { return field.form.empty(); }
  [[nodiscard]] bool is_list() const { return field.form.find(',') != std::string::npos; }
  [[nodiscard]] bool is_input() const { return field.form == kPathForm && name != "out"; }
  [[nodiscard]] bool is_path() const {
    return field.form == kPathForm || field.form == kFolderForm;
  }
};

// Every row, tied to these settings.
std::vector<Option> option_table(Settings& settings);

// A command's rows in its own words, tied to the defaults and so not for reading into.
const std::vector<Option>& options_of(Command::Bit command);
// Null if there is none.
const Option* find_option(std::string_view name, Command::Bit command = Command::kRun);
bool has_role(std::string_view name, unsigned roles);

inline bool may_change_on_resume(std::string_view name) {
  return has_role(name, Role::kOfCall | Role::kRounds);
}
void drop_those_of_the_call(Values& values);

// What to tell someone who typed `unknown` where an option of `run` belongs.
std::string advice_for_unknown(std::string_view unknown);

struct Request {
  Settings settings;
  Values values;  // that gave them
};

// `given` wins, also over another way to set the same thing: --sigma over a file's beta. Relative
// paths start from `folder`.
Request make_request(Command::Bit command, Values from_file, const Values& given,
                     const CustomModel* custom = nullptr, const std::filesystem::path& folder = {});

// By the options' names with underscores, as result.json has them.
nlohmann::ordered_json settings_json(Settings settings, Command::Bit command);

// The options with any of these roles that the settings give a value.
Values values_with_role(Settings settings, unsigned roles);

// A saved value as a user would write it.
std::string to_text(const nlohmann::ordered_json& saved);

}  // namespace shoal
