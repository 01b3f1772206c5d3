#include "io/save.hpp"

#include <cmath>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>

#include "base/version.hpp"
#include "config/options.hpp"
#include "io/data_json.hpp"
#include "io/npy.hpp"
#include "io/output_folder.hpp"
#include "io/report/report.hpp"
#include "plan/density_plan.hpp"
#include "plan/external.hpp"
#include "plan/model_plan.hpp"

namespace shoal {
namespace {

using Json = nlohmann::ordered_json;

Json settings_json(const Plan& plan, const Result& result) {
  Json json = settings_json(resolved_settings(plan), Command::kRun);
  if (plan.step().is_kinetic()) json["friction"] = result.friction;
  json["device"] = result.device.kind;
  return json;
}

Json external_json(const Plan& plan) {
  if (plan.problem.external() == nullptr) return {};
  return {{"error_rate", plan.model().classifies()},
          {"squared_error", plan.model().least_squares},
          {"fingerprint", fingerprint(*plan.settings.custom, plan.problem.matrix->width)}};
}

Json layers_json(const Plan& plan) {
  Json layers = Json::array();
  for (const Layer& layer : plan.problem.layers) {
    layers.push_back({{"inputs", layer.inputs},
                      {"outputs", layer.outputs},
                      {"prior_std", plan.step().prior_std * prior_scale(layer, plan.settings)}});
  }
  return layers;
}

Json best_json(const Plan& plan, const Result& result) {
  Json best{{"t", result.curves.times[result.best]}};
  for (const char* name : {"certificate", "certificate_law", "certificate_kept",
                           "certificate_single", "train_risk", "test_risk", "true_risk"}) {
    best[name] = result.at_best(name);  // NaN is written as null
  }
  if (plan.is_certified()) {
    best["method"] = name_in(kMethodNames, result.hold_out ? Method::kHoldOut : Method::kLedger);
  }
  if (!result.card) return best;
  for (const ClassBound& one : result.card->classes) {
    best["class_certificates"][one.label] = one.bound;
  }
  if (const auto& misses = result.card->misses) {
    best["misses"] = {{"tolerance", misses->tolerance}, {"certificate", misses->bound}};
  }
  return best;
}

Json card_json(const Plan& plan, const Result& result) {
  if (!result.card || result.refuted()) return Json::array();
  return card_sentences(*result.card, plan.data, risk_of(plan.model(), plan.settings));
}

// All that is needed to compute its bounds again.
Json hold_out_json(const Result& result) {
  if (!result.hold_out) return {};
  const auto json_of = [](const Sampled& sampled, double delta) {
    return Json{{"draws", std::llround(sampled.draws)},
                {"risk", sampled.mean},
                {"binomial", sampled.binary},
                {"delta", delta}};
  };
  Json json = json_of(result.hold_out->sampled, result.hold_out->delta);
  if (!result.card) return json;
  for (const ClassBound& one : result.card->classes) {
    json["classes"][one.label] = json_of(one.sampled, result.card->delta_each);
  }
  return json;
}

Json findings_json(const Result& result) {
  Json findings = Json::array();
  for (const auto& [kind, text] : result.findings)
    findings.push_back({{"kind", kind}, {"text", text}});
  return findings;
}

Json kinds_json(const Curves& curves) {
  Json kinds = Json::object();
  for (const Column& column : curves.columns) {
    if (column.kind != ColumnKind::kMeasured) kinds[column.name] = name_in(kKindNames, column.kind);
  }
  return kinds;
}

// Of the given columns they are conditions, and of the others the reasons.
Json notes_json(const Curves& curves, bool of_given) {
  Json notes = Json::object();
  for (const Column& column : curves.columns) {
    if (column.is_given() == of_given && !column.note.empty()) notes[column.name] = column.note;
    if (!of_given && !column.why_partly_empty.empty()) notes[column.name] = column.why_partly_empty;
  }
  return notes;
}

Json estimates_json(const Curves& curves) {
  Json names = Json::array();
  for (const Column& column : curves.columns) {
    if (column.kind == ColumnKind::kTrueKl) names.push_back(column.name);
  }
  return names;
}

Json slack_json(const Result& result) {
  if (!result.slack) return {};
  return {{"t", result.curves.times[result.best]},
          {"bound", result.leading_kl},
          {"estimate", result.slack->estimate_name},
          {"bound_value", result.slack->bound.mean},
          {"estimate_value", result.slack->estimate.mean}};
}

Json densities_json(const Plan& plan) {
  Json names = Json::array();
  for (const Axis axis : plan.densities.axes) names.push_back(axis_name(plan, axis));
  return {{"axes", names}};
}

Json delta_json(const Plan& plan, const DeltaShares& delta) {
  if (!plan.step().has_ledger())
    return {{"total", plan.settings.delta}, {"candidates", plan.settings.candidates}};
  const bool moves = plan.step().prior_moves();
  return {{"total", plan.settings.delta},
          {"candidates", plan.settings.candidates},
          {"prior", moves ? 0 : delta.prior},
          {"times", plan.times.size() * clocks_of(plan.settings).size()},
          {"each_time",
           {{"prior", moves ? delta.prior : 0},
            {"chains", delta.chains},
            {"rows", delta.rows},
            {"law", delta.law},
            {"kept_chains", delta.chains},
            {"kept_rows", delta.rows},
            {"single", delta.single}}}};
}

Json step_sizes_json(const Plan& plan, const Result& result) {
  if (!plan.step().samples_gibbs()) return {};
  return {{"steps_each", 1U << result.step_sizes.shift}, {"values", result.step_sizes.entries}};
}

std::string result_json(const Plan& plan, const Result& result, const Provenance& provenance) {
  const Json json{
      {"format_version", kFormatVersion},
      {"version", version()},
      {"commit", commit()},
      {"command", provenance.command},
      {"search", provenance.search_json.empty() ? Json() : Json::parse(provenance.search_json)},
      {"settings", settings_json(plan, result)},
      {"data", data_json(plan.data)},
      {"dimension", plan.problem.dimension},
      {"layers", layers_json(plan)},
      {"external", external_json(plan)},
      {"best", best_json(plan, result)},
      {"model_card", card_json(plan, result)},
      {"hold_out", hold_out_json(result)},
      {"refuted", result.refuted()},
      {"findings", findings_json(result)},
      {"kinds", kinds_json(result.curves)},
      {"conditions", notes_json(result.curves, true)},
      {"not_given", notes_json(result.curves, false)},
      {"leading_kl", result.leading_kl},
      {"kl_estimates", estimates_json(result.curves)},
      {"slack", slack_json(result)},
      {"densities", densities_json(plan)},
      {"delta", delta_json(plan, result.delta)},
      {"ledger_weight", result.ledger_weight},
      {"estimates_from_four_batches", result.estimates_from_four_batches},
      {"step_sizes", step_sizes_json(plan, result)},
      {"device", result.device.kind},
      {"device_name", result.device.name},
      {"chain_steps", result.chain_steps},
      {"seconds", result.seconds},
      {"diverged", result.diverged},
      {"first_diverged_step", result.diverged > 0 ? Json(result.first_diverged_step) : Json()}};
  // A name that is not UTF-8 must not cost the user a finished run.
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace

void save(const Plan& plan, const Result& result, const std::filesystem::path& folder,
          const Provenance& provenance) {
  const std::string curves = to_csv(result.curves);
  const std::string header =
      npy_header({plan.times.size(), plan.saved_chains(), plan.problem.dimension});
  const std::string_view samples(reinterpret_cast<const char*>(result.samples.data()),
                                 result.samples.size() * sizeof(float));
  const std::string densities = to_npz(result.densities);
  const std::string json = result_json(plan, result, provenance);
  const std::string report = run_report(curves, json, result.densities);
  std::vector<OutputFile> files{{"curves.csv", {curves}},
                                {"samples.npy", {header, samples}},
                                {"densities.npz", {densities}},
                                {"result.json", {json}},
                                {kReportFile, {report}}};
  if (!provenance.configuration.empty())
    files.push_back({kConfigurationFile, {provenance.configuration}});
  write_files(folder, files);
}

}  // namespace shoal
