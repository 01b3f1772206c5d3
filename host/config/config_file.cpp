#include "config/config_file.hpp"

#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>
#include <sstream>

#include "base/version.hpp"
#include "config/options.hpp"
#include "data/input_file.hpp"
#include "data/text.hpp"
#include "shoal/errors.hpp"

namespace shoal {
namespace {

constexpr std::string_view kGridKey = "grid";

toml::table parse_toml(const ConfigFile& file) {
  try {
    return toml::parse(file.text);
  } catch (const toml::parse_error& error) {
    throw InputError(fmt::format("{}, line {}, column {}: {}", file.path, error.source().begin.line,
                                 error.source().begin.column, error.description()),
                     "Write one `option = value` a line, with text in quotes; a data file goes "
                     "after --data");
  }
}

std::string scalar_text(const toml::node& node, const std::string& origin) {
  if (const auto* text = node.as_string()) return text->get();
  if (const auto* whole = node.as_integer()) return fmt::format("{}", whole->get());
  if (const auto* real = node.as_floating_point()) return fmt::format("{}", real->get());
  if (const auto* truth = node.as_boolean()) return fmt::format("{}", truth->get());
  throw InputError(origin + " is a section, a date or a nested list",
                   "Write one `option = value` a line, with no [sections]");
}

Value to_value(const toml::node& node, const std::string& origin) {
  const auto* array = node.as_array();
  if (array == nullptr) return {origin, scalar_text(node, origin)};
  std::vector<std::string> items;
  for (const auto& item : *array) items.push_back(scalar_text(item, origin));
  return {origin, "", items};
}

// Numbers go bare only where they read back as the same text.
std::string to_toml(const std::string& text) {
  const auto number = parse_number(text);
  const bool bare =
      number && std::abs(*number) < 1e15 && fmt::format("{}", *number) == text && text != "-0";
  if (bare) return text;
  std::ostringstream quoted;
  quoted << toml::toml_formatter(toml::value<std::string>(text),
                                 toml::format_flags::allow_unicode_strings);
  return quoted.str();
}

std::string to_toml(const Option& option, const Value& value) {
  if (option.is_flag()) return value.flag() ? "true" : "false";
  if (option.is_input() && value.written != kStandardInput) {
    return to_toml(std::filesystem::absolute(value.path()).lexically_normal());
  }
  if (!value.array) return to_toml(value.written);
  std::vector<std::string> items;
  for (const std::string& item : *value.array) items.push_back(to_toml(item));
  return fmt::format("[{}]", fmt::join(items, ", "));
}

void check_format_version(const Value& value) {
  if (value.count() == kFormatVersion) return;
  throw InputError(fmt::format("{} is {}, and this shoal reads version {}", value.origin,
                               value.written, kFormatVersion),
                   "Use the shoal that the file was written for, or a later one");
}

std::string origin_of(const std::string& path, std::string_view key, const toml::node& node) {
  return fmt::format("{}, line {}: {}", path, node.source().begin.line, key);
}

const Option& option_for(std::string_view key, const std::string& origin,
                         std::string_view command) {
  std::string name(key);
  std::ranges::replace(name, '_', '-');
  if (const Option* option = find_option(name, Command::named(command))) return *option;
  if (find_option(name) == nullptr)
    throw InputError(origin + " is not an option", advice_for_unknown(name));
  throw InputError(fmt::format("{} does not apply to `shoal {}`", origin, command),
                   "Take it out of the file, or use `shoal run`");
}

Value from_folder_of(const std::string& path, const Option& option, Value value) {
  if (option.is_path() && !(option.is_input() && value.text() == kStandardInput)) {
    value.written = std::filesystem::path(path).parent_path() / value.text();
  }
  return value;
}

InputError given_twice(const std::string& origin) {
  return {origin + " is given twice", "Keep one of the two spellings"};
}

Values options_in(const toml::table& table, const std::string& path, std::string_view command) {
  // First, since a newer file's unknown keys are no slips.
  if (const toml::node* version = table.get("format_version")) {
    check_format_version(to_value(*version, origin_of(path, "format_version", *version)));
  }
  Values values;
  for (const auto& [key, node] : table) {
    if (key == "format_version" || (key == kGridKey && node.is_table())) continue;
    const Value value = to_value(node, origin_of(path, in_quotes(key.str()), node));
    const Option& option = option_for(key.str(), value.origin, command);
    if (!values.emplace(option.name, from_folder_of(path, option, value)).second) {
      throw given_twice(value.origin);
    }
  }
  return values;
}

GridAxis to_axis(const std::string& path, std::string_view key, const toml::node& node) {
  const std::string origin = origin_of(path, in_quotes(key), node);
  const Option& option = option_for(key, origin, "sweep");
  const toml::array* array = node.as_array();
  if (array == nullptr || array->empty()) {
    throw InputError(origin + " is in the grid, and has no list of values",
                     "Write `option = [values]`, or move a single value above [grid]");
  }
  GridAxis axis{.name = std::string(option.name)};
  for (const toml::node& entry : *array) {
    // [8, 16] could mean one run or two.
    if (option.is_list() && !entry.is_array()) {
      throw InputError(origin + " takes a list, so the grid needs a list of lists",
                       "Write [[a], [b]] for two runs, or [[a, b]] for one");
    }
    axis.values.push_back(from_folder_of(path, option, to_value(entry, origin)));
  }
  return axis;
}

}  // namespace

ConfigFile::ConfigFile(std::string name)
    : path(std::move(name)), text(read_file(path, "configuration file")) {
  toml::table table = parse_toml(*this);
  table.erase("format_version");
  if (!table.empty()) return;
  // The defaults would run the demo, whose result could pass for the user's.
  throw InputError(fmt::format("the configuration file {} sets no option", path),
                   "Write one `option = value` a line in it, or leave it out");
}

Values read_config_file(const ConfigFile& file, std::string_view command) {
  const std::string& path = file.path;
  const toml::table table = parse_toml(file);
  Values values = options_in(table, path, command);
  if (const toml::node* grid = table.get(kGridKey)) {
    throw InputError(origin_of(path, "[grid]", *grid) + " is a section that only a sweep reads",
                     "Give this file to `shoal sweep`");
  }
  return values;
}

SweepFile read_sweep_file(const ConfigFile& config) {
  const std::string& path = config.path;
  const toml::table table = parse_toml(config);
  SweepFile file{.options = options_in(table, path, "sweep")};
  const toml::table* grid = table.get_as<toml::table>(kGridKey);
  if (grid == nullptr || grid->empty()) {
    throw InputError(path + " has no grid",
                     "End it with [grid], and under that lines such as `beta = [20, 80]`");
  }
  // The table has its keys in alphabetical order.
  std::map<toml::source_position, GridAxis> by_place;
  std::set<std::string> names;
  for (const auto& [key, node] : *grid) {
    GridAxis axis = to_axis(path, key.str(), node);
    if (!names.insert(axis.name).second) throw given_twice(axis.values.front().origin);
    by_place.emplace(node.source().begin, std::move(axis));
  }
  for (auto& entry : by_place) file.grid.push_back(std::move(entry.second));
  return file;
}

std::string to_config_file(const Values& values) {
  std::string text = fmt::format("format_version = {}\n", kFormatVersion);
  for (const Option& option : options_of(Command::kRun)) {
    const auto found = values.find(option.name);
    if (found != values.end())
      text += fmt::format("{} = {}\n", option.name, to_toml(option, found->second));
  }
  return text;
}

}  // namespace shoal
