#include "run/save.hpp"

#include <nlohmann/json.hpp>
#include <optional>
#include <string>

#include "report/npy.hpp"
#include "report/output_folder.hpp"
#include "run/model_plan.hpp"
#include "run/version.hpp"

namespace shoal {
namespace {

using Json = nlohmann::ordered_json;

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

Json rows_or(std::string_view word_for_all, std::uint64_t rows) {
  return rows == kAllRows ? Json(word_for_all) : Json(rows);
}

Json scale_json(const Preparation& preparation) {
  if (preparation.standardize) return "standard";
  return preparation.divisor == 1 ? Json("none") : Json(preparation.divisor);
}

TableColumn target_of(const Dataset& data) { return data.columns.target.value_or(TableColumn{}); }

Json settings_json(const Plan& plan, const Result& result) {
  const Settings& settings = plan.settings;
  const bool linear = plan.model == ModelKind::kLinear;
  const bool mlp = plan.model == ModelKind::kMlp;
  const auto activation = static_cast<std::size_t>(settings.activation.value_or(Activation::kRelu));
  const double test_fraction = settings.test.data ? 0 : kDefaultTestFraction;
  return {{"data", or_null(settings.training.data)},
          {"labels", or_null(settings.training.labels)},
          {"test_data", or_null(settings.test.data)},
          {"test_labels", or_null(settings.test.labels)},
          {"target", target_of(plan.data).name},
          {"ignore", settings.columns.ignore},
          {"positive", settings.positive},
          {"scale", scale_json(settings.preparation)},
          {"center", settings.preparation.center},
          {"prior_fraction", settings.preparation.prior_fraction},
          {"test_fraction", settings.preparation.test_fraction.value_or(test_fraction)},
          {"model", model_name(plan.model, settings)},
          {"hidden", mlp ? Json(hidden_widths(settings)) : Json::array()},
          {"activation", mlp ? Json(kActivationNames[activation]) : Json()},
          {"prior_by_fan_in", settings.prior_by_fan_in},
          {"no_bias", !settings.preparation.bias},
          {"loss_cap", linear ? Json(settings.loss_cap.value_or(kDefaultLossCap)) : Json()},
          {"algorithm", "sgld"},
          {"noise", "gaussian"},
          {"prior", "invariant"},
          {"eta", plan.step.eta},
          {"sigma", plan.step.sigma},
          {"beta", plan.step.beta},
          {"lambda", plan.step.lambda},
          {"prior_std", plan.step.prior_std},
          {"init_std", plan.step.init_std},
          {"batch", rows_or("full", settings.batch)},
          {"clip", or_null(settings.clip)},
          {"ledger_batches", settings.ledger_batches},
          {"warm_start", plan.warm.has_value()},
          {"warm_eta", plan.warm ? Json(plan.warm->eta) : Json()},
          {"warm_batch", plan.warm ? rows_or("full", plan.warm->batch) : Json()},
          {"warm_steps", plan.warm ? Json(plan.warm->steps) : Json()},
          {"chains", plan.chains},
          {"times", plan.times},
          {"clock", kClockNames[static_cast<std::size_t>(settings.clock)]},
          {"delta", settings.delta},
          {"candidates", settings.candidates},
          {"seed", settings.seed},
          {"keep", plan.kept_chains},
          {"score_rows",
           rows_or("all", rows_to_score(plan.problem.score_rows, plan.data.split.certified))},
          {"device", result.device.kind}};
}

Json data_json(const Dataset& data) {
  const auto column = [](const TableColumn& read, const Scaling& scaling) {
    return Json{{"name", read.name},
                {"column", read.index + 1},
                {"offset", scaling.offset},
                {"divisor", scaling.divisor}};
  };
  Json features = Json::array();
  for (std::size_t i = 0; i < data.feature_scaling.size(); ++i) {
    features.push_back(column(data.columns.features[i], data.feature_scaling[i]));
  }
  return {{"certified_rows", data.split.certified},
          {"prior_rows", data.split.prior},
          {"test_rows", data.split.test},
          {"classes", data.classes},
          {"header", data.columns.named},
          {"columns", data.columns.count},
          {"target", column(target_of(data), data.target_scaling)},
          {"features", features}};
}

Json layers_json(const Plan& plan) {
  Json layers = Json::array();
  for (const Layer& layer : plan.problem.layers) {
    layers.push_back({{"inputs", layer.inputs},
                      {"outputs", layer.outputs},
                      {"prior_std", plan.step.prior_std * prior_scale(layer, plan.settings)}});
  }
  return layers;
}

Json best_json(const Result& result) {
  Json best{{"t", result.curves.times[result.best]}};
  for (const char* name :
       {"certificate", "certificate_law", "certificate_kept", "train_risk", "test_risk"}) {
    best[name] = result.curves[name][result.best].mean;  // NaN is written as null
  }
  return best;
}

Json kinds_json(const Curves& curves) {
  Json kinds = Json::object();
  for (const Column& column : curves.columns) {
    if (column.kind == ColumnKind::kMeasured) continue;
    kinds[column.name] = column.kind == ColumnKind::kCertified ? "certified" : "estimated";
  }
  return kinds;
}

Json delta_json(const Plan& plan, const DeltaShares& delta) {
  return {{"total", plan.settings.delta},
          {"candidates", plan.settings.candidates},
          {"prior", delta.prior},
          {"times", plan.times.size()},
          {"each_time",
           {{"chains", delta.chains},
            {"rows", delta.rows},
            {"law", delta.law},
            {"kept_chains", delta.chains},
            {"kept_rows", delta.rows}}}};
}

std::string result_json(const Plan& plan, const Result& result) {
  const Json json{
      {"format_version", kFormatVersion},
      {"version", version()},
      {"commit", commit()},
      {"settings", settings_json(plan, result)},
      {"data", data_json(plan.data)},
      {"dimension", plan.problem.dimension},
      {"layers", layers_json(plan)},
      {"best", best_json(result)},
      {"kinds", kinds_json(result.curves)},
      {"delta", delta_json(plan, result.delta)},
      {"ledger_weight", result.ledger_weight},
      {"estimates_from_four_batches", result.estimates_from_four_batches},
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

void save(const Plan& plan, const Result& result, const std::filesystem::path& folder) {
  const std::string curves = to_csv(result.curves);
  const std::string header =
      npy_header({plan.times.size(), plan.kept_chains, plan.problem.dimension});
  const std::string_view samples(reinterpret_cast<const char*>(result.samples.data()),
                                 result.samples.size() * sizeof(float));
  const std::string json = result_json(plan, result);
  write_files(
      folder,
      {{"curves.csv", {curves}}, {"samples.npy", {header, samples}}, {"result.json", {json}}});
}

}  // namespace shoal
