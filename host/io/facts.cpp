#include "io/facts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <vector>

#include "base/digest.hpp"
#include "config/options.hpp"
#include "data/text.hpp"
#include "engine/problem_bytes.hpp"

namespace shoal {
namespace {

constexpr std::string_view kDigestMark = "XXH128 ";

bool is_path(std::string_view name) {
  const Option* option = find_option(name);
  return option != nullptr && option->is_input();
}

// So that 1e6 and 1000000 are the same setting.
std::string in_one_spelling(const std::string& item) {
  const auto number = parse_number(item);
  if (!number || item.find_first_not_of("0123456789") == std::string::npos) return item;
  return *number == std::floor(*number) ? fmt::format("{:.0f}", *number)
                                        : fmt::format("{}", *number);
}

std::string in_one_spelling(std::string_view name, const Value& value) {
  const Option* option = find_option(name);
  const bool is_list = option != nullptr && option->is_list();
  std::vector<std::string> items = is_list ? value.texts() : std::vector{value.written};
  for (std::string& item : items) item = in_one_spelling(item);
  return fmt::format("{}", fmt::join(items, ","));
}

}  // namespace

Texts facts_of(const Values& values, const std::string& prefix, Texts* digests) {
  Texts own_digests;
  Texts& known = digests == nullptr ? own_digests : *digests;
  Texts facts;
  for (const auto& [name, value] : values) {
    if (may_change_on_resume(name)) continue;
    std::string& fact = facts[fmt::format("{}--{}", prefix, name)];
    if (!is_path(name)) {
      fact = in_one_spelling(name, value);
    } else if (value.names_stream()) {
      fact = "a stream";
    } else {
      if (!known.contains(value.written)) known[value.written] = digest_of_file(value.path());
      fact = fmt::format("{}{} {}", kDigestMark, known[value.written], value.written);
    }
  }
  return facts;
}

Texts facts_of(const Plan& plan, const Values& values) {
  Texts facts;
  const auto is_stream = [](const auto& entry) {
    return is_path(entry.first) && entry.second.names_stream();
  };
  if (std::ranges::any_of(values, is_stream)) {
    facts["the table that the stream gave"] =
        std::string(kDigestMark) + digest_of_matrix(plan.problem.matrix);
  }
  const auto leaves_out = [](const Finding& one) { return one.kind == "id" || one.kind == "date"; };
  if (plan.data.columns.grouping.any() || std::ranges::any_of(plan.findings, leaves_out)) {
    facts[kHasGroupsOrIds] = "yes";
  }
  if (plan.model().is_custom()) {
    facts["what the program's model computes"] =
        std::string(kDigestMark) + digest_of_custom_model(plan.problem);
  }
  return facts;
}

std::string digest_of_program(const CustomModel* custom) {
  return custom == nullptr || custom->external != nullptr ? "" : digest_of_file("/proc/self/exe");
}

std::string differences(const Texts& before, const Texts& now) {
  constexpr std::size_t kMostNamed = 3;
  std::set<std::string> names;
  for (const Texts* facts : {&before, &now}) {
    for (const auto& [name, fact] : *facts) names.insert(name);
  }
  std::vector<std::string> found;
  for (const std::string& name : names) {
    const auto in = [&](const Texts& facts) {
      return facts.contains(name) ? facts.at(name) : "not given";
    };
    const std::string was = in(before);
    const std::string is = in(now);
    const bool digests = was.starts_with(kDigestMark) && is.starts_with(kDigestMark);
    // A file's name follows its digest, and may change.
    const std::size_t compared = digests ? kDigestMark.size() + kDigestBytes : std::string::npos;
    if (was.substr(0, compared) == is.substr(0, compared)) continue;
    const auto shown = [](const std::string& fact) {
      return fact.starts_with(kDigestMark) ? "a file" : fact;
    };
    found.push_back(digests ? fmt::format("{} has changed", name + is.substr(compared))
                            : fmt::format("{} was {} and is now {}", name, shown(was), shown(is)));
  }
  if (found.size() > kMostNamed) {
    found[kMostNamed] = fmt::format("and {} more", found.size() - kMostNamed);
    found.resize(kMostNamed + 1);
  }
  return fmt::format("{}", fmt::join(found, "; "));
}

}  // namespace shoal
