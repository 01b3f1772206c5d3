#include "cli/command_line.hpp"

#include <fmt/core.h>

#include <CLI/CLI.hpp>

#include "base/version.hpp"
#include "cli/certify_options.hpp"
#include "cli/flow_options.hpp"
#include "cli/options.hpp"
#include "cuda/cuda_backend.hpp"
#include "data/text.hpp"
#include "shoal/errors.hpp"

namespace shoal::cli {
namespace {

void add_option(CLI::App& command, const Option& option, Values& values) {
  const std::string name(option.name);
  const std::string flag = "--" + name;
  const auto note = [&values, name, flag](const std::string& text) {
    if (!values.emplace(name, Value{flag, text}).second) {
      throw InputError(flag + " is given twice", "Give it once");
    }
  };
  const std::string help(option.help);
  CLI::Option* added = option.form.empty()
                           ? command.add_flag(flag, help)
                           : command.add_option(flag, help)->type_name(std::string(option.form));
  added->group(std::string(option.group))->take_all()->each(note);
}

// CLI11 would only list the strays; this says what was likely meant.
void refuse_strays(const CLI::App& command) {
  const auto strays = command.remaining();
  if (strays.empty()) return;
  const std::string& stray = strays.front();
  const bool misspelt =
      (command.get_name() == "run" || command.get_name() == "sweep") && stray.starts_with("--");
  const std::string invocation =
      command.get_parent() == nullptr ? "shoal" : "shoal " + command.get_name();
  throw InputError(fmt::format("`{}` does not take {}", invocation, in_quotes(stray)),
                   misspelt ? advice_for_unknown(stray.substr(2, stray.find('=') - 2))
                            : fmt::format("`{} --help` lists what it takes", invocation));
}

void add_resume_options(CLI::App& resume, Values& values) {
  add_option(resume, {"", "budget", "SECONDS"}, values);
  for (Option option : run_options()) {
    // The other settings are taken only to be compared with the checkpoint's.
    const bool listed = may_change_on_resume(option.name) || option.form == kPathForm;
    if (option.form == kPathForm) option.help = "The same file as before, if it has moved";
    if (option.name == "out") option.help = "Another folder for the results (default: DIR)";
    if (!listed) option.group = "";
    add_option(resume, option, values);
  }
}

}  // namespace

std::optional<CommandLine> read_command_line(int argc, char** argv, const CustomModel* custom) {
  CLI::App app("Certified bounds on the true risk of noisy training, from millions of chains.",
               std::string(program_name(custom)));
  app.set_version_flag("--version", fmt::format("{}, {}", build_name(),
                                                cuda::is_built() ? "CPU and CUDA" : "CPU-only"));
  app.allow_extras()->require_subcommand(0, 1);
  app.get_formatter()->column_width(34);
  Values values;

  std::optional<std::string> operand;
  const auto add_configured = [&](const char* name, const char* job,
                                  std::span<const Option> options) {
    auto* command = app.add_subcommand(name, job);
    command->add_option("CONFIG", operand, "TOML file of options; the command line wins over it")
        ->type_name("");
    for (const Option& option : options) add_option(*command, option, values);
  };
  add_configured("certify", "Choose the settings too, and give the best certificate",
                 certify_options());
  add_configured("run", "Simulate the chains and write the curves", run_options());
  add_configured("sweep", "Run a grid of settings under one delta", run_options());
  if (custom != nullptr) {
    add_configured("check-gradient", "Check the model's gradient against finite differences",
                   run_options());
  }
  add_configured("flow", "Solve the entropy flow of 1 or 2 parameters on a grid", flow_options());

  auto* resume = app.add_subcommand("resume", "Finish an interrupted run, sweep or search");
  resume->add_option("DIR", operand, "The folder that holds its checkpoint")->type_name("");
  add_resume_options(*resume, values);

  auto* predict = app.add_subcommand("predict", "Apply a run's certified models to new rows");
  predict->add_option("DIR", operand, "The folder that a run wrote")->type_name("");
  for (const Option& option :
       {Option{"Data", "data", kPathForm, "A file in any format of `run`, with the run's features"},
        Option{"Data", "labels", kPathForm, "IDX or NumPy labels, to count the errors"},
        *find_option("header"), *find_option("separator"), *find_option("decimal"),
        Option{"Models", "time", "T", "A reported time (default: the run's best)"},
        Option{"Models", "seed", "S", "Repeats the draws of an earlier call (default: new ones)"},
        Option{"Output", "out", kPathForm, "CSV file to write (default: standard output)"}}) {
    add_option(*predict, option, values);
  }

  std::vector<std::string> folders;
  auto* report = app.add_subcommand("report", "Draw a run's report again, or compare runs");
  report->add_option("DIR", folders, "The folders that runs wrote")->type_name("");
  add_option(*report,
             {"Output", "out", kPathForm,
              "HTML file to write (default: DIR/report.html, or comparison.html for several)"},
             values);

  auto* bench = app.add_subcommand("bench", "Measure throughput on the standard workloads");
  for (const Option& option :
       {Option{"Cases", "workload", "NAME,...", "tiny, logistic or mlp (default: all)"},
        Option{"Cases", "chains", "M,...",
               "Numbers of chains (default: enough to fill the device)"},
        Option{"Cases", "time", "T,...", "Steps for each chain (1000)"},
        Option{"Output", "json", "", "Print JSON"}, *find_option("device"), *find_option("gpus"),
        *find_option("threads"), *find_option("simd")}) {
    add_option(*bench, option, values);
  }

  auto* selftest = app.add_subcommand("selftest", "Check this machine's back ends");
  add_option(*selftest, *find_option("device"), values);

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
  return CommandLine{app.get_subcommands().front()->get_name(), operand, folders, values};
}

}  // namespace shoal::cli
