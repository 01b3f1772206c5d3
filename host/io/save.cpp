#include "io/save.hpp"

#include <nlohmann/json.hpp>
#include <optional>
#include <string>

#include "base/version.hpp"
#include "io/data_json.hpp"
#include "io/npy.hpp"
#include "io/output_folder.hpp"
#include "io/report/report.hpp"
#include "plan/density_plan.hpp"
#include "plan/model_plan.hpp"

namespace shoal {
namespace {

using Json = nlohmann::ordered_json;

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

template <class Names, class Kind>
Json name_or_null(const Names& names, const std::optional<Kind>& kind) {
  return kind ? Json(name_in(names, *kind)) : Json();
}

Json text_or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

Json rows_or(std::string_view word_for_all, std::uint64_t rows) {
  return rows == kAllRows ? Json(word_for_all) : Json(rows);
}

Json scale_json(const Preparation& preparation) {
  if (preparation.standardize) return preparation.compress_tails ? "robust" : "standard";
  return preparation.divisor == 1 ? Json("none") : Json(preparation.divisor);
}

TableColumn target_of(const Dataset& data) { return data.columns.target.value_or(TableColumn{}); }

Json marginals_json(const DensityTable& table) {
  Json names = Json::array();
  for (const Axis axis : table.axes) names.push_back(option_name(axis));
  return names;
}

Json pairs_json(const DensityTable& table) {
  Json names = Json::array();
  for (const auto [first, second] : table.pairs) {
    names.push_back(option_name(table.axes[first]) + ":" + option_name(table.axes[second]));
  }
  return names;
}

Json settings_json(const Plan& plan, const Result& result) {
  const Settings& settings = plan.settings;
  const Step& step = plan.step();
  const Dialect& dialect = settings.columns.dialect;
  const bool mlp = plan.model().hidden_layers;
  const Activation activation = settings.activation.value_or(Activation::kRelu);
  const double test_fraction = settings.test.data ? 0 : kDefaultTestFraction;
  return {
      {"data", or_null(settings.training.data)},
      {"labels", or_null(settings.training.labels)},
      {"test_data", or_null(settings.test.data)},
      {"test_labels", or_null(settings.test.labels)},
      {"synthetic", name_or_null(kSyntheticNames, synthetic_law(settings))},
      {"features", plan.source ? Json(plan.source->features) : Json()},
      {"rows", or_null(settings.preparation.rows)},
      {"label_noise", settings.preparation.label_noise.value_or(0)},
      {"target", target_of(plan.data).name},
      {"ignore", settings.columns.ignore},
      {"categorical", settings.columns.categorical},
      {"use", settings.columns.use},
      {"group", text_or_null(settings.columns.group)},
      {"order_by", text_or_null(settings.columns.order_by)},
      {"header", dialect.header == kNoHeader ? Json("none") : or_null(dialect.header)},
      {"separator", name_or_null(kSeparatorNames, dialect.separator)},
      {"decimal", name_or_null(kDecimalMarkNames, dialect.decimal)},
      {"positive", settings.positive},
      {"scale", scale_json(settings.preparation)},
      {"center", settings.preparation.center},
      {"prior_fraction", settings.preparation.prior_fraction},
      {"test_fraction", settings.preparation.test_fraction.value_or(test_fraction)},
      {"model", plan.model().name},
      {"hidden", mlp ? Json(hidden_widths(settings)) : Json::array()},
      {"activation", mlp ? Json(name_in(kActivationNames, activation)) : Json()},
      {"prior_by_fan_in", settings.prior_by_fan_in},
      {"no_bias", !settings.preparation.bias},
      {"loss_cap",
       plan.model().has_capped_risk() ? Json(settings.loss_cap.value_or(kDefaultLossCap)) : Json()},
      {"loss_bound", or_null(settings.loss_bound)},
      {"algorithm", step.algorithm->name},
      {"noise", name_or_null(kNoiseNames, step.noise())},
      {"prior", name_or_null(kPriorNames, step.prior)},
      {"eta", step.eta},
      {"sigma", step.sigma},
      {"beta", step.beta},
      {"lambda", step.lambda},
      {"prior_std", step.prior_std},
      {"init_std", step.init_std},
      {"box", or_null(settings.step.box)},
      {"anneal", or_null(settings.step.anneal)},
      {"batch", rows_or("full", batch_rows(settings))},
      {"clip", or_null(settings.clip)},
      {"ledger_batches", settings.ledger_batches},
      {"sgd_constants", settings.constants.sgd},
      {"wasserstein_constants", wasserstein_constants(settings)},
      {"tv_mixing", settings.constants.tv_mixing},
      {"w1_mixing", settings.constants.w1_mixing},
      {"warm_start", plan.warm.has_value()},
      {"warm_eta", plan.warm ? Json(plan.warm->eta) : Json()},
      {"warm_batch", plan.warm ? rows_or("full", plan.warm->batch) : Json()},
      {"warm_steps", plan.warm ? Json(plan.warm->steps) : Json()},
      {"chains", plan.chains},
      {"times", plan.times},
      {"clock", name_in(kClockNames, settings.clock)},
      {"delta", settings.delta},
      {"candidates", settings.candidates},
      {"seed", settings.seed},
      {"keep", plan.kept_chains},
      {"score_rows",
       rows_or("all", rows_to_score(plan.problem.score_rows, plan.data.split.certified))},
      {"no_densities", !settings.densities.wanted},
      {"marginals", marginals_json(plan.densities)},
      {"pairs", pairs_json(plan.densities)},
      {"device", result.device.kind}};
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

Json best_json(const Result& result) {
  Json best{{"t", result.curves.times[result.best]}};
  for (const char* name : {"certificate", "certificate_law", "certificate_kept",
                           "certificate_single", "train_risk", "test_risk", "true_risk"}) {
    best[name] = result.at_best(name);  // NaN is written as null
  }
  return best;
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
  if (!plan.step().is_metropolis()) return {};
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
      {"best", best_json(result)},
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

std::string resolved_settings(const Plan& plan) {
  return settings_json(plan, {}).dump(-1, ' ', false, Json::error_handler_t::replace);
}

void save(const Plan& plan, const Result& result, const std::filesystem::path& folder,
          const Provenance& provenance) {
  const std::string curves = to_csv(result.curves);
  const std::string header =
      npy_header({plan.times.size(), plan.kept_chains, plan.problem.dimension});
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
