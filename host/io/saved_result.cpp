#include "io/saved_result.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <stdexcept>
#include <type_traits>

#include "data/scope.hpp"
#include "io/damaged.hpp"

namespace shoal {
namespace {

using Json = nlohmann::ordered_json;
using Names = std::vector<std::string>;

constexpr std::uint64_t kDrawnFormat = 1;
constexpr std::size_t kMostListedTimes = 8;

// Reads by JSON pointer, so that an error names its key.
class Fields {
 public:
  Fields(const Json& json, const std::string& file) : json_(json), file_(file) {}

  template <class T>
  [[nodiscard]] std::optional<T> optional(const std::string& key) const {
    const Json::json_pointer pointer(key);
    if (!json_.contains(pointer) || json_[pointer].is_null()) return std::nullopt;
    if (std::is_same_v<T, std::uint64_t> && !json_[pointer].is_number_unsigned())
      throw wrong_type(key);
    try {
      return json_[pointer].get<T>();
    } catch (const Json::type_error&) {
      throw wrong_type(key);
    }
  }

  template <class T>
  [[nodiscard]] T required(const std::string& key) const {
    if (auto value = optional<T>(key)) return *std::move(value);
    throw damaged_file(file_, fmt::format("it has no {}", dotted(key)));
  }

 private:
  static std::string dotted(std::string key) {
    std::ranges::replace(key, '/', '.');
    return key.substr(1);
  }

  [[nodiscard]] InputError wrong_type(const std::string& key) const {
    return damaged_file(file_, fmt::format("its {} is of the wrong type", dotted(key)));
  }

  const Json& json_;
  const std::string& file_;
};

// NOLINTNEXTLINE(misc-no-recursion): it goes no deeper than `levels`
bool is_deeper_than(int levels, const nlohmann::json& json) {
  if (!json.is_structured()) return false;
  for (const auto& part : json) {
    if (levels == 0 || is_deeper_than(levels - 1, part)) return true;
  }
  return false;
}

Json parse_json(std::string_view text, const std::string& file) {
  constexpr int kDeepest = 16;  // copying and writing recurse
  // The depth is checked on a parse of its own, since an ordered object copies its members as it
  // grows, and a parser with a callback searches a list at the end of each item.
  try {
    if (is_deeper_than(kDeepest, nlohmann::json::parse(text)))
      throw damaged_file(file, "it is nested too deeply");
    return Json::parse(text);
  } catch (const Json::parse_error& error) {
    throw damaged_file(file, fmt::format("it stops being JSON at byte {}", error.byte));
  } catch (const Json::out_of_range&) {
    throw damaged_file(file, "it holds a number that is too large");
  }
}

void require_drawn_format(const Fields& fields, const std::string& file) {
  const auto format = fields.required<std::uint64_t>("/format_version");
  if (format == kDrawnFormat) return;
  throw InputError(fmt::format("{} has format version {}, and this shoal reads version {}", file,
                               format, kDrawnFormat),
                   "Use the shoal that made the run, or a later one");
}

Json settings_for_page(Json settings, const std::vector<double>& times) {
  if (times.size() > kMostListedTimes) {
    settings["times"] = fmt::format("{} from {} to {}", times.size(), times.front(), times.back());
  }
  return settings;
}

Json slack_for_page(const Fields& fields, const SavedResult& result) {
  if (!result.slack_time) return {};
  // An infinite value is written as null.
  const auto bound = fields.optional<double>("/slack/bound_value");
  const auto estimate = fields.optional<double>("/slack/estimate_value");
  if (!bound || !estimate) return {};
  return {{"t", *result.slack_time},
          {"bound", fields.required<std::string>("/slack/bound")},
          {"estimate", result.slack_estimate},
          {"bound_value", *bound},
          {"estimate_value", *estimate}};
}

std::vector<Finding> saved_findings(const Fields& fields) {
  std::vector<Finding> findings(
      fields.optional<std::vector<Json>>("/findings").value_or(std::vector<Json>{}).size());
  for (std::size_t i = 0; i < findings.size(); ++i) {
    findings[i] = {fields.required<std::string>(fmt::format("/findings/{}/kind", i)),
                   fields.required<std::string>(fmt::format("/findings/{}/text", i))};
  }
  return findings;
}

Json findings_for_page(const SavedResult& result) {
  Json findings = Json::array();
  for (const Finding& finding : result.findings) {
    findings.push_back({{"kind", finding.kind}, {"text", finding.text}});
  }
  return findings;
}

std::string problem_of(const Fields& fields, const SavedResult& result) {
  Names keys{"/settings/data",     "/settings/labels",    "/settings/synthetic",
             "/settings/features", "/settings/rows",      "/settings/label_noise",
             "/settings/loss_cap", "/data/target/column", "/data/classes"};
  if (fields.optional<std::string>("/settings/synthetic")) keys.emplace_back("/settings/seed");
  // A regression's risk is its own loss, in the units that the prior rows gave the target.
  if (result.loss_cap) keys.insert(keys.end(), {"/settings/model", "/data/target/divisor"});
  if (result.tolerance) keys.emplace_back("/settings/tolerance");
  Json parts = Json::array({result.scope});
  for (const std::string& key : keys) parts.push_back(fields.optional<Json>(key).value_or(Json()));
  return parts.dump();
}

// Every value passes through its type here, so the page's code need check none.
Json for_page(const Json& json, const Fields& fields, const SavedResult& result) {
  const auto count = [&](const char* key) { return fields.required<std::uint64_t>(key); };
  const auto text = [&](const char* key) { return fields.required<std::string>(key); };
  return {{"version", text("/version")},
          {"commit", text("/commit")},
          {"command", fields.optional<std::string>("/command").value_or("")},
          {"settings", settings_for_page(json.at("settings"), result.times)},
          {"problem", result.problem},
          {"certified_rows", result.certified_rows},
          {"independent_draws", result.draws},
          {"findings", findings_for_page(result)},
          {"hold_out", result.hold_out},
          {"model_card", result.card},
          {"prior_rows", count("/data/prior_rows")},
          {"test_rows", count("/data/test_rows")},
          {"classes", fields.required<Names>("/data/classes")},
          {"dimension", count("/dimension")},
          {"chains", result.chains},
          {"delta", result.delta},
          {"candidates", count("/settings/candidates")},
          {"kinds", result.kinds},
          {"conditions", fields.required<SavedResult::ByColumn>("/conditions")},
          {"not_given", result.not_given},
          {"leading_kl", result.leading_kl},
          {"kl_estimates", fields.optional<Names>("/kl_estimates").value_or(Names{})},
          {"slack", slack_for_page(fields, result)},
          {"device_name", text("/device_name")},
          {"chain_steps", fields.required<double>("/chain_steps")},
          {"seconds", fields.required<double>("/seconds")},
          {"diverged", result.diverged}};
}

}  // namespace

SavedResult parse_result(std::string_view json, const std::string& file) {
  const Json parsed = parse_json(json, file);
  const Fields fields(parsed, file);
  require_drawn_format(fields, file);
  SavedResult result;
  result.times = fields.required<std::vector<double>>("/settings/times");
  result.best_time = fields.required<double>("/best/t");
  result.best_certificate = fields.optional<double>("/best/certificate");
  result.scope = fields.optional<std::string>("/data/scope").value_or(std::string(kPlainScope));
  result.findings = saved_findings(fields);
  result.kinds = fields.required<SavedResult::ByColumn>("/kinds");
  result.not_given = fields.required<SavedResult::ByColumn>("/not_given");
  result.leading_kl = fields.required<std::string>("/leading_kl");
  result.slack_estimate = fields.optional<std::string>("/slack/estimate").value_or("");
  result.slack_time = fields.optional<double>("/slack/t");
  result.density_axes = fields.optional<Names>("/densities/axes");
  result.model = fields.required<std::string>("/settings/model");
  result.loss_cap = fields.optional<double>("/settings/loss_cap");
  result.tolerance = fields.optional<double>("/settings/tolerance");
  result.external_error_rate = fields.optional<bool>("/external/error_rate").value_or(false);
  result.external_squared_error = fields.optional<bool>("/external/squared_error").value_or(false);
  result.hold_out = fields.optional<bool>("/settings/hold_out").value_or(false);
  result.card = fields.optional<Names>("/model_card").value_or(Names{});
  const auto scale = fields.required<Json>("/settings/scale");
  result.standardized = scale == "standard" || scale == "robust";
  result.problem = problem_of(fields, result);
  result.delta = fields.required<double>("/settings/delta");
  result.beta = fields.optional<double>("/settings/beta");
  result.certified_rows = fields.required<std::uint64_t>("/data/certified_rows");
  result.draws =
      fields.optional<std::uint64_t>("/data/independent_draws").value_or(result.certified_rows);
  result.chains = fields.required<std::uint64_t>("/settings/chains");
  result.one_model = fields.optional<bool>("/settings/one_model").value_or(false);
  result.diverged = fields.required<std::uint64_t>("/diverged");
  if (result.diverged > 0) {
    result.first_diverged_step = fields.required<std::uint64_t>("/first_diverged_step");
  }
  if (result.delta <= 0 || result.delta >= 1) {
    throw damaged_file(file, "its settings.delta is not between 0 and 1");
  }
  result.page_json = for_page(parsed, fields, result).dump();
  return result;
}

}  // namespace shoal
