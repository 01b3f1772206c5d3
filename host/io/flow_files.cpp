#include "io/flow_files.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/version.hpp"
#include "config/options.hpp"
#include "io/npz.hpp"
#include "io/output_folder.hpp"
#include "io/save.hpp"

namespace shoal {
namespace {

using Json = nlohmann::ordered_json;
using flow::FlowPlan;
using flow::FlowResult;

Json flow_settings_json(const FlowPlan& plan) {
  Settings settings = resolved_settings(plan.run);
  settings.flow.diffusion_time = plan.diffusion_time;  // NaN is written as null
  return settings_json(settings, Command::kFlow);
}

Json grid_json(const FlowResult& result) {
  Json axes = Json::array();
  for (std::size_t i = 0; i < result.grid.dimension; ++i) {
    const flow::Axis& axis = result.grid.axes.at(i);
    axes.push_back({{"points", axis.count},
                    {"first", result.centre.at(i) + axis.first},
                    {"spacing", axis.spacing},
                    {"centre", result.centre.at(i)}});
  }
  return axes;
}

Json assumption_json(const flow::Assumption& assumption, const Json& constants) {
  Json json{{"verdict", name_in(flow::kVerdictNames, assumption.verdict)},
            {"reason", assumption.reason}};
  json.update(constants);
  return json;
}

std::string flow_json(const FlowPlan& plan, const FlowResult& result) {
  Json kinds = Json::object();
  Json not_given = Json::object();
  for (const Column& column : result.curves.columns) {
    if (column.kind != ColumnKind::kMeasured) kinds[column.name] = name_in(kKindNames, column.kind);
    if (!column.is_given()) not_given[column.name] = column.note;
  }
  const flow::Smoothness& constants = result.smoothness;
  const Json json{{"format_version", kFormatVersion},
                  {"version", version()},
                  {"commit", commit()},
                  {"settings", flow_settings_json(plan)},
                  {"dimension", result.grid.dimension},
                  {"training_rows", plan.run.data.split.training_rows().count},
                  {"prior", name_in(flow::kFlowPriorNames, plan.prior)},
                  {"grid", grid_json(result)},
                  {"lsi_constant", result.curves["lsi_constant"].front().mean},
                  {"theorem14",
                   assumption_json(result.theorem14, {{"hessian_min", constants.hessian_min},
                                                      {"hessian_max", constants.hessian_max},
                                                      {"slope_at_zero", constants.slope_at_zero}})},
                  {"proposition13", assumption_json(result.proposition13,
                                                    {{"c1", constants.c1}, {"c2", constants.c2}})},
                  {"kinds", kinds},
                  {"not_given", not_given},
                  {"warnings", result.warnings},
                  {"seconds", result.seconds}};
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace

std::vector<NamedArray> flow_densities(const FlowResult& result) {
  const flow::Grid& grid = result.grid;
  std::vector<std::size_t> shape{result.laws.size()};
  std::vector<NamedArray> arrays{{"t", shape, result.curves.times}};
  NamedArray unmoved{"unmoved", shape};
  for (std::size_t i = 0; i < grid.dimension; ++i) {
    const flow::Axis& axis = grid.axes.at(i);
    NamedArray& weights = arrays.emplace_back(NamedArray{i == 0 ? "w0" : "w1", {axis.count}});
    for (std::size_t node = 0; node < axis.count; ++node) {
      weights.values.push_back(result.centre.at(i) + axis.at(node));
    }
    shape.push_back(axis.count);
  }
  NamedArray posterior{"posterior", shape};
  NamedArray prior{"prior", shape};
  for (const flow::Laws& laws : result.laws) {
    for (std::size_t node = 0; node < grid.nodes(); ++node) {
      posterior.values.push_back(laws.posterior[node] / grid.cell_volume());
      prior.values.push_back(laws.prior[node] / grid.cell_volume());
    }
    unmoved.values.push_back(laws.posterior.back());
  }
  for (NamedArray* array : {&posterior, &prior, &unmoved}) arrays.push_back(std::move(*array));
  return arrays;
}

void require_room_for_flow(const std::filesystem::path& folder, const Inputs& inputs) {
  for (const char* name : {"flow.csv", "flow.npz", "flow.json"}) {
    require_replaceable(folder / name, inputs);
  }
}

void save_flow(const FlowPlan& plan, const FlowResult& result,
               const std::vector<NamedArray>& densities, const std::filesystem::path& folder) {
  const std::string curves = to_csv(result.curves);
  const std::string arrays = to_npz(densities);
  const std::string json = flow_json(plan, result);
  write_files(folder, {{"flow.csv", {curves}}, {"flow.npz", {arrays}}, {"flow.json", {json}}});
}

}  // namespace shoal
