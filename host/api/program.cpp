#include "shoal/program.hpp"

#include <fmt/core.h>

#include <utility>

#include "api/contents.hpp"
#include "base/version.hpp"
#include "cluster/cluster.hpp"
#include "cuda/cuda_backend.hpp"
#include "data/text.hpp"
#include "io/facts.hpp"

namespace shoal::program {

std::vector<OptionHelp> options_for(std::string_view command) {
  std::vector<OptionHelp> all;
  for (const Option& option : options_of(Command::named(command))) {
    OptionHelp& one = all.emplace_back(OptionHelp{
        std::string(option.group), std::string(option.name), option.field.form, option.help});
    if (command != "resume") continue;
    // The other settings are taken only to be compared with the checkpoint's.
    if (!may_change_on_resume(option.name) && !option.is_input()) one.group = "";
    if (option.is_input()) one.help = "The same file as before, if it has moved";
    if (option.name == "out") one.help = "Another folder for the results (default: DIR)";
  }
  if (command == "resume") all.push_back({"", "budget", "SECONDS"});
  return all;
}

InputError unknown_word(std::string_view command, const std::string& word) {
  const bool misspelt = (command == "run" || command == "sweep") && word.starts_with("--");
  const std::string invocation = command.empty() ? "shoal" : fmt::format("shoal {}", command);
  return {fmt::format("`{}` does not take {}", invocation, in_quotes(word)),
          misspelt ? advice_for_unknown(word.substr(2, word.find('=') - 2))
                   : fmt::format("`{} --help` lists what it takes", invocation)};
}

std::string name(const CustomModel* custom) { return std::string(program_name(custom)); }

std::string version_line() {
  return fmt::format("{}, {}", build_name(), cuda::is_built() ? "CPU and CUDA" : "CPU-only");
}

void act_as_command(Options& options, const CustomModel* custom,
                    std::function<bool()> wants_to_stop) {
  Options::Contents::change(options, [&](Options::Contents& all) {
    all.call.custom = custom;
    all.call.writes_without_out = true;
    all.call.wants_to_stop = std::move(wants_to_stop);
  });
}

void bench(const Options& options) { workflows::bench(call_of(options, "bench")); }

bool selftest(const Options& options) { return workflows::selftest(call_of(options, "selftest")); }

bool check_gradient(const Options& options) {
  return workflows::check_gradient(call_of(options, "check-gradient"));
}

struct Ranks::Contents : cluster::Router {
  using Router::Router;
};

Ranks::Ranks(std::function<void()> on_signal) {
  if (auto transport = cluster::open_transport()) {
    contents_ = std::make_shared<Contents>(std::move(transport), std::move(on_signal));
  }
}

bool Ranks::leads() const { return !contents_ || contents_->place().rank == 0; }

std::vector<std::string> Ranks::warnings() { return cluster::launch_warnings(); }

void Ranks::join(Options& options, const std::string& job) {
  if (!contents_) return;
  const Call call = Options::Contents::of(options).call;
  std::string common = encode(digest_of_program(call.custom), job);
  Values own;
  for (const auto& [option, value] : call.options) {
    if (option == "threads" || option == "gpus") {
      own[option] = value;
    } else {
      common += encode(option, value.written);
    }
  }
  if (!leads()) {
    const DeviceSettings device = make_request(Command::kRun, {}, own).settings.device;
    return cluster::serve(*contents_, {common, device, call.custom, call.wants_to_stop});
  }
  Options::Contents::change(options, [&](Options::Contents& all) {
    all.call.open_ranks = [router = contents_.get(), common](const DeviceSettings& settings) {
      return cluster::open_ranks(*router, common, settings);
    };
  });
}

void Ranks::close(int status) {
  if (contents_) contents_->close(status);
}

}  // namespace shoal::program
