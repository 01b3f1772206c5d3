#include "workflows/call.hpp"

#include "config/validation.hpp"

namespace shoal {

std::optional<std::string> Call::config_path() const {
  return config ? std::optional(config->path) : std::nullopt;
}

Request Call::request() const {
  const Values from_file = config ? read_config_file(*config, command) : Values{};
  return make_request(Command::named(command), from_file, options, custom, folder);
}

InputRows Call::read_rows(const Settings& settings) const {
  if (!table) return shoal::read_rows(settings);
  validate(settings);
  refuse_options_of_files(settings);
  return {read_memory_table(*table, settings.columns)};
}

Device Call::open_device(const DeviceSettings& settings) const {
  Device device = open_ranks ? open_ranks(settings) : shoal::open_device(settings);
  warn(device.warnings);
  return device;
}

void Call::say(const std::string& text, Topic topic) const {
  if (on_message) on_message(topic, text);
}

void Call::warn(const std::vector<std::string>& warnings) const {
  for (const std::string& warning : warnings) say(warning, Topic::kWarning);
}

bool Call::report(const Settings& settings, Stage stage, double share) const {
  if (wants_to_stop && wants_to_stop()) return false;
  return settings.quiet || !on_progress || on_progress(stage, share);
}

}  // namespace shoal
