#include "config/options.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <numeric>
#include <utility>
#include <vector>

#include "shoal/errors.hpp"

namespace shoal {
namespace {

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char character : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const std::size_t replaced = diagonal + (character == to[j - 1] ? 0 : 1);
      diagonal = std::exchange(row[j], std::min({replaced, row[j] + 1, row[j - 1] + 1}));
    }
  }
  return row.back();
}

void refuse_options_of_chains(const Values& values) {
  for (const std::string_view other : find_option("hold-out")->instead_of) {
    if (!values.contains(other)) continue;
    throw InputError(fmt::format("--{} does not go with --hold-out, which runs no chains", other),
                     "Set its training with --warm-eta, --warm-steps and the like");
  }
}

}  // namespace

Command::Bit Command::named(std::string_view name) {
  const std::map<std::string_view, Bit> bits{{"certify", kCertify}, {"flow", kFlow},
                                             {"predict", kPredict}, {"report", kReport},
                                             {"bench", kBench},     {"selftest", kSelftest}};
  return bits.contains(name) ? bits.at(name) : kRun;
}

const std::vector<Option>& options_of(Command::Bit command) {
  static Settings defaults;
  static const auto by_command = [] {
    std::map<unsigned, std::vector<Option>> lists;
    for (const Option& option : option_table(defaults)) {
      for (unsigned bit = 1; bit <= option.commands; bit *= 2) {
        if ((option.commands & bit) == 0) continue;
        Option& own = lists[bit].emplace_back(option);
        const auto words = std::ranges::find(option.reworded, bit, &Option::Rewording::command);
        if (words == option.reworded.end()) continue;
        own.help = words->help;
        if (!words->form.empty()) own.field.form = words->form;
      }
    }
    return lists;
  }();
  return by_command.at(command);
}

const Option* find_option(std::string_view name, Command::Bit command) {
  const auto found = std::ranges::find(options_of(command), name, &Option::name);
  return found == options_of(command).end() ? nullptr : &*found;
}

bool has_role(std::string_view name, unsigned roles) {
  const Option* option = find_option(name);
  return option != nullptr && (option->roles & roles) != 0;
}

void drop_those_of_the_call(Values& values) {
  std::erase_if(values, [](const auto& entry) { return has_role(entry.first, Role::kOfCall); });
}

std::string advice_for_unknown(std::string_view unknown) {
  const auto distance = [&](const Option& option) { return edit_distance(unknown, option.name); };
  const Option& nearest = *std::ranges::min_element(options_of(Command::kRun), {}, distance);
  if (distance(nearest) > 2) return "`shoal run --help` lists the options";
  return fmt::format("The nearest is {}; `shoal run --help` lists them all", nearest.name);
}

Request make_request(Command::Bit command, Values from_file, const Values& given,
                     const CustomModel* custom, const std::filesystem::path& folder) {
  for (const Option& option : options_of(command)) {
    for (const std::string_view other : option.instead_of) {
      if (given.contains(option.name)) from_file.erase(std::string(other));
      if (given.contains(other)) from_file.erase(std::string(option.name));
    }
  }
  if (given.contains("test-fraction")) from_file.erase("test-labels");
  Request request{{.training = {.folder = folder}, .test = {.folder = folder}, .custom = custom},
                  given};
  Values& values = request.values;
  values.merge(from_file);
  if (values.contains("warm-start") && values.contains("no-warm-start")) {
    throw InputError("--warm-start and --no-warm-start conflict", "Give only one of them");
  }
  for (const Option& option : option_table(request.settings)) {
    const auto found = values.find(option.name);
    if (found == values.end() || (option.commands & command) == 0) continue;
    found->second.folder = folder;
    option.field.read(found->second);
  }
  if (request.settings.hold_out) refuse_options_of_chains(values);
  // A user's model takes dense rows, and may know its inputs by place.
  if (custom != nullptr) request.settings.columns.plain_inputs = true;
  return request;
}

nlohmann::ordered_json settings_json(Settings settings, Command::Bit command) {
  nlohmann::ordered_json json;
  for (const Option& option : option_table(settings)) {
    if ((option.commands & command) == 0 || (option.roles & (Role::kOfCall | Role::kUnsaved)) != 0)
      continue;
    std::string key(option.name);
    std::ranges::replace(key, '-', '_');
    json[key] = option.field.saved();
  }
  return json;
}

Values values_with_role(Settings settings, unsigned roles) {
  Values values;
  for (const Option& option : option_table(settings)) {
    if ((option.roles & roles) == 0) continue;
    const auto saved = option.field.saved();
    const std::string name(option.name);
    if (!saved.empty() && saved != false) values[name] = {"--" + name, to_text(saved)};
  }
  return values;
}

std::string to_text(const nlohmann::ordered_json& saved) {
  if (saved.is_string()) return saved.get<std::string>();
  if (saved.is_number_float()) return fmt::format("{}", saved.get<double>());
  if (!saved.is_array()) return saved.dump();
  std::string text;
  for (const auto& item : saved) text += (text.empty() ? "" : ",") + to_text(item);
  return text;
}

}  // namespace shoal
