#include "io/repeat_command.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "config/config_file.hpp"
#include "data/text.hpp"
#include "shoal/errors.hpp"

namespace shoal {
namespace {

// The command line cuts a list at its commas, and trims the parts.
bool fits_command_line(const Value& value) {
  return !value.array || std::ranges::all_of(*value.array, [](const std::string& item) {
    return !item.empty() && item.find(',') == std::string::npos && trimmed(item) == item;
  });
}

std::string spelt(const Option& option, const Value& value) {
  if (option.is_flag()) return fmt::format(" --{}{}", option.name, value.flag() ? "" : "=false");
  const std::string text =
      value.array ? fmt::format("{}", fmt::join(*value.array, ",")) : value.written;
  return fmt::format(" --{}{}{}", option.name, text.starts_with('-') ? '=' : ' ', shell_word(text));
}

std::string with_quotes_escaped(std::string_view text) {
  std::string word;
  for (const char character : text) word += character == '\'' ? "'\\''" : std::string(1, character);
  return word;
}

bool all_fit_command_line(const Values& values) {
  return std::ranges::all_of(values,
                             [](const auto& entry) { return fits_command_line(entry.second); });
}

// A file has absolute paths, and a command has them as they were given. So only their names count.
bool spells_just(const std::string& command, const Values& values) {
  const auto has = [words = command + ' '](const std::string& part) {
    return words.find(part) != std::string::npos;
  };
  return std::ranges::all_of(options_of(Command::kRun), [&](const Option& option) {
    const std::string flag = fmt::format(" --{}", option.name);
    const auto found = values.find(option.name);
    if (found == values.end()) return !has(flag + ' ') && !has(flag + '=');
    if (!option.is_input()) return has(spelt(option, found->second) + ' ');
    const std::string name = std::filesystem::path(found->second.written).filename();
    return has(flag) && has(with_quotes_escaped(name));
  });
}

}  // namespace

std::string shell_word(std::string_view text) {
  constexpr std::string_view kPlain =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-+.,/:";
  if (!text.empty() && text.find_first_not_of(kPlain) == std::string_view::npos) {
    return std::string(text);
  }
  return '\'' + with_quotes_escaped(text) + '\'';
}

std::string shell_path(const std::filesystem::path& path) {
  return shell_word((path.string().starts_with('-') ? "./" : "") + path.string());
}

std::string repeat_command(const Invocation& invocation) {
  const bool spells_file = all_fit_command_line(invocation.in_force);
  std::string command = shell_word(invocation.program) + " run";
  if (!spells_file && invocation.config_file) command += ' ' + shell_path(*invocation.config_file);

  Values values = spells_file ? invocation.in_force : invocation.command_line;
  drop_those_of_the_call(values);
  values["device"] = {.written = std::string(invocation.device)};
  for (const Option& option : options_of(Command::kRun)) {
    if (const auto found = values.find(option.name); found != values.end()) {
      command += spelt(option, found->second);
    }
  }
  return command;
}

Provenance configured_provenance(std::string_view program, Values values, const std::string& device,
                                 const std::filesystem::path& folder, std::string search_json) {
  drop_those_of_the_call(values);
  values["device"] = {.written = device};
  return {repeat_command({program, folder / kConfigurationFile, {}, values, device}),
          std::move(search_json), to_config_file(values)};
}

bool is_as_written(const std::filesystem::path& file, const std::optional<std::string>& command) {
  try {
    const ConfigFile config(file);
    const Values values = read_config_file(config);
    return to_config_file(values) == config.text &&
           (!command || !all_fit_command_line(values) || spells_just(*command, values));
  } catch (const InputError&) {
    return false;
  }
}

}  // namespace shoal
