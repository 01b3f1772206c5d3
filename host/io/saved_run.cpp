#include "io/saved_run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <nlohmann/json.hpp>

#include "base/version.hpp"
#include "data/formats.hpp"
#include "data/input_file.hpp"
#include "io/data_json.hpp"
#include "io/saved_curves.hpp"
#include "plan/external.hpp"
#include "plan/model_plan.hpp"
#include "shoal/errors.hpp"

namespace shoal {
namespace {

namespace fs = std::filesystem;
using SavedJson = nlohmann::json;

InputError damaged(const fs::path& file, std::string_view how) {
  return {fmt::format("{} is not as a run leaves it: {}", file.string(), how),
          "Give a folder that `shoal run` wrote, with its three files unchanged"};
}

void require_same_model(const SavedRun& run, const SavedJson& json, std::uint32_t inputs) {
  const CustomModel& model = *run.settings.custom;
  const auto near = [](float one, float other) {
    return std::abs(one - other) <= 1e-3F * (1 + std::abs(one));
  };
  if (model.external->description().prior_std.size() == run.dimension &&
      std::ranges::equal(json.at("external").at("fingerprint").get<std::vector<float>>(),
                         fingerprint(model, inputs), near))
    return;
  throw InputError("this model is not the one that the run certified",
                   "Give the same model, with the same prior");
}

// The linear models are read as networks of one output, and no hidden layer.
void read_shape(SavedRun& run, const SavedJson& json) {
  const SavedJson& settings = json.at("settings");
  const bool bias = run.settings.preparation.bias = !settings.at("no_bias").get<bool>();
  run.settings.activation =
      settings.at("activation") == "tanh" ? Activation::kTanh : Activation::kRelu;
  const auto inputs = static_cast<std::uint32_t>(run.data.width() + (bias ? 1 : 0));
  std::vector<std::uint64_t> widths;
  for (const SavedJson& layer : json.at("layers")) widths.push_back(layer.at("outputs"));
  if (widths.empty()) widths.push_back(1);
  Preparation& preparation = run.settings.preparation;
  preparation.compress_tails = settings.at("scale") == "robust";
  preparation.standardize = preparation.compress_tails || settings.at("scale") == "standard";
  run.dimension = json.at("dimension");
  if (run.model->is_custom() && external_of(run.settings) != nullptr)
    return require_same_model(run, json, inputs);
  const std::size_t classes = run.data.classes.size();
  const bool outputs_fit =
      widths.back() == 1 ? classes == 0 || classes == 2 : classes == widths.back();
  const double parameters = run.model->is_custom()
                                ? run.settings.custom->parameters(static_cast<int>(inputs))
                                : count_parameters(inputs, widths, bias);
  if (!outputs_fit || std::ranges::min(widths) == 0 || run.dimension == 0 ||
      run.dimension != parameters) {
    throw std::out_of_range("its layers, classes and dimension disagree");
  }
  run.layers = make_layers(inputs, widths, bias);
}

// Results of 0.1.0 have only the cap.
void read_claims(SavedRun& run, const SavedJson& json) {
  const SavedJson& settings = json.at("settings");
  if (const auto tolerance = settings.value("tolerance", SavedJson()); !tolerance.is_null()) {
    run.settings.tolerance = tolerance.get<double>();
  } else if (run.model->has_capped_risk()) {
    run.settings.loss_cap = settings.at("loss_cap").get<double>();
  }
  run.settings.hold_out = settings.value("hold_out", false);
  run.settings.one_model = settings.value("one_model", false);
  run.card = json.value("model_card", run.card);
  run.card_tolerance = run.settings.tolerance;
  if (const SavedJson& best = json.at("best"); best.contains("misses")) {
    run.card_tolerance = best.at("misses").at("tolerance").get<double>();
  }
}

double read_certificate(const fs::path& file, double time) {
  const SavedCurves curves = parse_curves(read_file(file, "run's curves"), file);
  const SavedColumn* kept = curves.find("certificate_kept");
  const std::size_t row = std::ranges::find(curves.times, time) - curves.times.begin();
  if (kept != nullptr && row < curves.times.size() && std::isfinite(kept->values[row]))
    return kept->values[row];
  throw damaged(file, fmt::format("it has no certificate_kept at t = {}", time));
}

// The file may be large, so only one time of it is read.
std::vector<float> read_weights(const fs::path& file, const std::vector<std::uint64_t>& shape,
                                std::size_t time) {
  InputFile start(file, "run's samples");
  const ArrayHeader header = read_npy_header(start);
  const ElementType& type = header.type;
  const bool floats =
      type.kind == ElementType::Kind::kFloat && type.bytes == sizeof(float) && !type.big_endian;
  const double bytes =
      sizeof(float) * static_cast<double>(shape[0] * shape[2]) * static_cast<double>(shape[1]);
  if (!floats || header.fortran_order || header.shape != shape ||
      static_cast<double>(fs::file_size(file) - header.bytes) != bytes) {
    throw damaged(file, "its size is not the one in result.json");
  }
  std::vector<float> weights(shape[1] * shape[2]);
  const auto each = static_cast<std::streamsize>(weights.size() * sizeof(float));
  std::ifstream stream(file, std::ios::binary);
  stream.seekg(static_cast<std::streamoff>(header.bytes + time * each));
  if (!stream.read(reinterpret_cast<char*>(weights.data()), each))
    throw damaged(file, "it cannot be read");
  return weights;
}

SavedRun load(const fs::path& folder, const SavedJson& json, std::optional<double> time,
              const CustomModel* custom) {
  if (json.at("format_version") != kFormatVersion) {
    throw InputError(fmt::format("{} has format version {}, and this shoal reads version {}",
                                 folder.string(), json.at("format_version").dump(), kFormatVersion),
                     "Use the shoal that made the run, or a later one");
  }
  const SavedJson& settings = json.at("settings");
  SavedRun run{.model = &model_named(settings.at("model").get<std::string>(), custom),
               .settings = {.positive = settings.at("positive"),
                            .custom = custom,
                            .delta = settings.at("delta")},
               .data = read_data_json(json.at("data"))};
  read_shape(run, json);
  for (const SavedJson& finding : json.value("findings", SavedJson::array())) {
    run.findings.push_back({finding.at("kind"), finding.at("text")});
  }
  read_claims(run, json);

  const std::vector<double> times = settings.at("times");
  run.time = time.value_or(json.at("best").at("t").get<double>());
  const std::size_t index = std::ranges::find(times, run.time) - times.begin();
  if (index == times.size()) {
    throw InputError(fmt::format("the run kept no models at t = {}", run.time),
                     "Give --time a value from the first column of its curves.csv");
  }
  if (run.time != json.at("best").at("t")) run.card.clear();  // it is about another model
  const std::size_t kept = settings.at("keep");
  if (kept == 0) throw InputError("the run kept no models", "Repeat it with --keep 1 or more");
  if (json.at("kinds").contains("certificate_kept")) {
    run.certificate_kept = read_certificate(folder / "curves.csv", run.time);
  }
  run.weights = read_weights(folder / "samples.npy", {times.size(), kept, run.dimension}, index);
  return run;
}

}  // namespace

SavedRun load_run(const fs::path& folder, std::optional<double> time, const CustomModel* custom) {
  const fs::path file = folder / "result.json";
  try {
    return load(folder, SavedJson::parse(read_file(file, "run's result")), time, custom);
  } catch (const SavedJson::exception& error) {
    throw damaged(file, error.what());
  } catch (const std::out_of_range& error) {
    throw damaged(file, error.what());
  }
}

}  // namespace shoal
