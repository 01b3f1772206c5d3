#include "cli/command_line.hpp"

#include <CLI/CLI.hpp>

namespace shoal::cli {
namespace {

void add_option(CLI::App& command, const program::OptionHelp& option, CommandLine& line) {
  const std::string flag = "--" + option.name;
  const auto note = [&line, name = option.name, flag](const std::string& text) {
    if (!line.options.emplace(name, text).second)
      throw InputError(flag + " is given twice", "Give it once");
  };
  CLI::Option* added = option.form.empty()
                           ? command.add_flag(flag, option.help)
                           : command.add_option(flag, option.help)->type_name(option.form);
  added->group(option.group)->take_all()->each(note);
}

// CLI11 would only list the strays; this says what was likely meant.
void refuse_strays(const CLI::App& command) {
  if (command.remaining().empty()) return;
  throw program::unknown_word(command.get_parent() == nullptr ? "" : command.get_name(),
                              command.remaining().front());
}

}  // namespace

std::optional<CommandLine> read_command_line(int argc, char** argv, const CustomModel* custom) {
  CLI::App app("Certified bounds on the true risk of noisy training, from millions of chains.",
               program::name(custom));
  app.set_version_flag("--version", program::version_line());
  app.allow_extras()->require_subcommand(0, 1);
  app.get_formatter()->column_width(34);

  CommandLine line;
  std::optional<std::string> folder;
  std::vector<std::string> folders;
  const auto add = [&](const char* name, const char* job) {
    CLI::App* command = app.add_subcommand(name, job);
    for (const program::OptionHelp& option : program::options_for(name))
      add_option(*command, option, line);
    return command;
  };
  const auto add_configured = [&](const char* name, const char* job) {
    add(name, job)
        ->add_option("CONFIG", line.config, "TOML file of options; the command line wins over it")
        ->type_name("");
  };
  add_configured("certify", "Choose the settings too, and give the best certificate");
  add_configured("run", "Simulate the chains and write the curves");
  add_configured("sweep", "Run a grid of settings under one delta");
  if (custom != nullptr)
    add_configured("check-gradient", "Check the model's gradient against finite differences");
  add_configured("flow", "Solve the entropy flow of 1 or 2 parameters on a grid");
  add("resume", "Finish an interrupted run, sweep or search")
      ->add_option("DIR", folder, "The folder that holds its checkpoint")
      ->type_name("");
  add("predict", "Apply a run's certified models to new rows")
      ->add_option("DIR", folder, "The folder that a run wrote")
      ->type_name("");
  add("report", "Draw a run's report again, or compare runs")
      ->add_option("DIR", folders, "The folders that runs wrote")
      ->type_name("");
  add("bench", "Measure throughput on the standard workloads");
  add("selftest", "Check this machine's back ends");

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    throw InputError(error.what(), "--help shows what each option takes");
  }
  refuse_strays(app);
  for (const CLI::App* command : app.get_subcommands()) refuse_strays(*command);
  if (app.get_subcommands().empty()) {
    throw InputError("no command was given", "Try `shoal run` for the demo, or `shoal --help`");
  }
  line.command = app.get_subcommands().front()->get_name();
  line.folders.assign(folders.begin(), folders.end());
  if (folder) line.folders.emplace_back(*folder);
  return line;
}

}  // namespace shoal::cli
