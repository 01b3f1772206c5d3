#include "io/saved_run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <nlohmann/json.hpp>

#include "data/csv.hpp"
#include "data/input_file.hpp"
#include "data/text.hpp"
#include "io/data_json.hpp"
#include "io/npy.hpp"
#include "io/save.hpp"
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

// The linear models are read as networks of one output, and no hidden layer.
void read_shape(SavedRun& run, const SavedJson& json) {
  const SavedJson& settings = json.at("settings");
  const bool bias = run.settings.preparation.bias = !settings.at("no_bias").get<bool>();
  run.settings.activation =
      settings.at("activation") == "tanh" ? Activation::kTanh : Activation::kRelu;
  const auto inputs = static_cast<std::uint32_t>(run.data.inputs.size() + (bias ? 1 : 0));
  std::vector<std::uint64_t> widths;
  for (const SavedJson& layer : json.at("layers")) widths.push_back(layer.at("outputs"));
  if (widths.empty()) widths.push_back(1);
  Preparation& preparation = run.settings.preparation;
  preparation.compress_tails = settings.at("scale") == "robust";
  preparation.standardize = preparation.compress_tails || settings.at("scale") == "standard";
  run.dimension = json.at("dimension");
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

double read_certificate(const fs::path& file, double time) {
  const std::string text = read_file(file, "file");
  CsvReader reader(text, file);
  CsvRecord header;
  reader.next(header);
  const std::size_t column =
      std::ranges::find(header.cells, "certificate_kept") - header.cells.begin();
  for (CsvRecord row; reader.next(row);) {
    if (column >= row.cells.size() || parse_number(row.cells[0]) != time) continue;
    if (const auto value = parse_number(row.cells[column])) return *value;
  }
  throw damaged(file, fmt::format("it has no certificate_kept at t = {}", time));
}

std::vector<float> read_weights(const fs::path& file, const std::vector<std::size_t>& shape,
                                std::size_t time) {
  const std::string header = npy_header(shape);
  const std::size_t values = shape[1] * shape[2];
  std::ifstream stream(file, std::ios::binary);
  std::string found(header.size(), ' ');
  stream.read(found.data(), static_cast<std::streamsize>(found.size()));
  std::error_code ignored;
  const auto bytes = static_cast<double>(fs::file_size(file, ignored) - header.size());
  if (found != header || bytes != sizeof(float) * static_cast<double>(shape[0] * shape[2]) *
                                      static_cast<double>(shape[1])) {
    throw damaged(file, "it is missing, or its size is not the one in result.json");
  }
  std::vector<float> weights(values);
  stream.seekg(static_cast<std::streamoff>(time * values * sizeof(float)), std::ios::cur);
  stream.read(reinterpret_cast<char*>(weights.data()),
              static_cast<std::streamsize>(values * sizeof(float)));
  if (!stream) throw damaged(file, "it cannot be read");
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
  if (run.model->has_capped_risk()) run.settings.loss_cap = settings.at("loss_cap").get<double>();

  const std::vector<double> times = settings.at("times");
  run.time = time.value_or(json.at("best").at("t").get<double>());
  const std::size_t index = std::ranges::find(times, run.time) - times.begin();
  if (index == times.size()) {
    throw InputError(fmt::format("the run kept no models at t = {}", run.time),
                     "Give --time a value from the first column of its curves.csv");
  }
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
