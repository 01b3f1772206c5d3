#include "cli/options.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>
#include <vector>

#include "shoal/errors.hpp"

namespace shoal::cli {
namespace {

constexpr std::array<std::pair<const char*, const char*>, 18> kAlternatives{
    {{"test-data", "test-fraction"},
     {"test-data", "order-by"},
     {"no-warm-start", "warm-start"},
     {"no-warm-start", "warm-eta"},
     {"no-warm-start", "warm-batch"},
     {"no-warm-start", "warm-steps"},
     {"no-densities", "marginals"},
     {"no-densities", "pairs"},
     {"sigma", "beta"},
     {"lambda", "prior-std"},
     {"box", "prior-std"},
     {"box", "lambda"},
     {"box", "init-std"},
     {"synthetic", "data"},
     {"synthetic", "target"},
     {"tv-mixing", "w1-mixing"},
     {"times", "time"},
     {"times", "points"}}};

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

}  // namespace

bool is_of_the_call(std::string_view name) {
  constexpr std::array<std::string_view, 5> kNames{"out", "quiet", "checkpoint-every", "threads",
                                                   "gpus"};
  return std::ranges::count(kNames, name) > 0;
}

bool may_change_on_resume(std::string_view name) {
  return is_of_the_call(name) || name == "device" || name == "simd";
}

void drop_those_of_the_call(Values& values) {
  std::erase_if(values, [](const auto& entry) { return is_of_the_call(entry.first); });
}

const Option* find_option(std::string_view name) {
  const auto found = std::ranges::find(run_options(), name, &Option::name);
  return found == run_options().end() ? nullptr : &*found;
}

std::string advice_for_unknown(std::string_view unknown) {
  const auto distance = [&](const Option& option) { return edit_distance(unknown, option.name); };
  const Option& nearest = *std::ranges::min_element(run_options(), {}, distance);
  if (distance(nearest) > 2) return "`shoal run --help` lists the options";
  return fmt::format("The nearest is {}; `shoal run --help` lists them all", nearest.name);
}

RunRequest make_request(Values from_file, const Values& from_command_line,
                        const CustomModel* custom) {
  for (const auto& [one, other] : kAlternatives) {
    if (from_command_line.contains(one)) from_file.erase(other);
    if (from_command_line.contains(other)) from_file.erase(one);
  }
  if (from_command_line.contains("test-fraction")) from_file.erase("test-labels");
  Values values = from_command_line;
  values.merge(from_file);
  if (values.contains("warm-start") && values.contains("no-warm-start")) {
    throw InputError("--warm-start and --no-warm-start conflict", "Give only one of them");
  }
  RunRequest request{.settings = {.custom = custom}, .values = values};
  for (const auto& [name, value] : values) find_option(name)->apply(request, value);
  return request;
}

}  // namespace shoal::cli
