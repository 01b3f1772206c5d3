#include "api/request.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "cli/config_file.hpp"
#include "config/validation.hpp"
#include "data/text.hpp"

namespace shoal::api {
namespace {

constexpr std::array kOfTheCommandAlone{"out", "quiet", "checkpoint-every"};
constexpr std::array kOtherRows{"labels", "test-data", "test-labels", "synthetic"};

void refuse_any(std::span<const char* const> names, const cli::Values& values,
                std::string_view reason, const std::string& remedy) {
  for (const char* name : names) {
    const auto found = values.find(name);
    if (found == values.end()) continue;
    throw InputError(fmt::format("{} {}", found->second.origin, reason), remedy);
  }
}

void refuse_misplaced(const Options::Contents& given, const cli::Values& values) {
  refuse_any(kOfTheCommandAlone, values, "is an option of the command, and not of the library",
             "Leave it out. Outcome::save writes the files, and the callback gets the progress");
  if (!given.table) return;
  refuse_any(kOtherRows, values, "does not apply to a table in memory", "Give only one of them");
}

// What stands for the command line.
cli::Values checked_values(const Options::Contents& given, std::string_view call,
                           std::span<const cli::Option> known) {
  refuse_misplaced(given, given.values);
  for (const auto& entry : given.values) {
    const std::string& name = entry.first;
    if (std::ranges::count(known, name, &cli::Option::name) > 0) continue;
    const bool misspelt = call == "run" && !name.starts_with('-');
    throw InputError(fmt::format("shoal::{} does not take {}", call, in_quotes(name)),
                     misspelt ? cli::advice_for_unknown(name)
                              : fmt::format("Give it a name from `shoal {} --help`, without the "
                                            "dashes in front",
                                            call));
  }
  cli::Values values = given.values;
  if (!given.table) return values;
  // The saved command then reads the table from a pipe, and never runs on other rows unnoticed.
  if (!values.emplace("data", cli::Value{"--data", std::string(kStandardInput)}).second) {
    throw InputError("--data and a table in memory conflict", "Give only one of them");
  }
  return values;
}

}  // namespace

cli::RunRequest run_request(const Options::Contents& given) {
  const cli::Values values = checked_values(given, "run", cli::run_options());
  cli::RunRequest request =
      cli::make_request(given.file ? cli::read_config_file(*given.file) : cli::Values{}, values);
  refuse_misplaced(given, request.values);
  return request;
}

cli::CertifyRequest certify_request(const Options::Contents& given) {
  cli::CertifyRequest request = cli::read_certify_request(
      given.file, checked_values(given, "certify", cli::certify_options()), nullptr);
  refuse_misplaced(given, request.run.values);
  return request;
}

InputRows rows_of(const Options::Contents& given, const Settings& settings) {
  if (!given.table) return read_rows(settings);
  validate(settings);
  InputFile file = InputFile::in_memory("the table in memory", *given.table);
  return {read_table(file, nullptr, settings.columns)};
}

}  // namespace shoal::api
