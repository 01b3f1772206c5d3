#include "io/data_json.hpp"

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>
#include <stdexcept>

namespace shoal {
namespace {

using SavedJson = nlohmann::json;
using Json = nlohmann::ordered_json;

constexpr std::array<std::string_view, 3> kInputKindNames{"number", "category", "unused"};

Json column_json(const TableColumn& column, const Scaling& scaling) {
  Json json{{"name", column.name},
            {"column", column.index + 1},
            {"offset", scaling.offset},
            {"divisor", scaling.divisor}};
  if (column.content == Content::kUnknown) return json;
  json["content"] = kContentNames.at(static_cast<std::size_t>(column.content));
  return json;
}

Json input_json(const TableColumn& column, const Input& input) {
  Json json = column_json(column, input.scaling);
  json["kind"] = kInputKindNames.at(static_cast<std::size_t>(input.kind));
  if (input.kind == Input::Kind::kCategory) json["category"] = input.category;
  if (input.fill) json["fill"] = *input.fill;
  if (const auto& compression = input.compression) {
    json["compress"] = {{"centre", compression->centre}, {"scale", compression->scale}};
  }
  if (input.limit) json["limit"] = *input.limit;
  json["constant"] = input.constant;
  return json;
}

Json grouping_json(const Grouping& grouping) {
  const auto& column = grouping.column;
  return {{"by", column ? Json{{"name", column->name}, {"column", column->index + 1}} : Json()},
          {"copies", grouping.copies},
          {"given", grouping.given}};
}

void require(bool holds, const char* fault) {
  if (!holds) throw std::out_of_range(fault);
}

template <class Kind, std::size_t Count>
Kind kind_named(const std::array<std::string_view, Count>& names, const std::string& name) {
  const auto* found = std::ranges::find(names, name);
  require(found != names.end(), "a column is of an unknown kind");
  return static_cast<Kind>(found - names.begin());
}

// Runs from before there were categories lack the keys that have a default here.
TableColumn read_column(const SavedJson& json, std::size_t count) {
  const std::size_t index = json.at("column").get<std::size_t>() - 1;
  require(index < count, "a column is not in the table");
  const char* unstated = json.contains("kind") ? "unknown" : "numbers";
  return {json.at("name"), index,
          kind_named<Content>(kContentNames, json.value("content", unstated))};
}

Grouping read_grouping(const SavedJson& json, std::size_t count) {
  Grouping grouping{.copies = json.at("copies"), .given = json.at("given")};
  if (!json.at("by").is_null()) grouping.column = read_column(json.at("by"), count);
  return grouping;
}

Scaling read_scaling(const SavedJson& json) {
  const Scaling scaling{json.at("offset"), json.at("divisor")};
  require(scaling.divisor > 0, "a divisor is not positive");
  return scaling;
}

Input read_input(const SavedJson& json, std::size_t feature) {
  Input input{.feature = feature,
              .kind = kind_named<Input::Kind>(kInputKindNames, json.value("kind", "number")),
              .scaling = read_scaling(json),
              .constant = json.value("constant", false)};
  if (input.kind == Input::Kind::kCategory) input.category = json.at("category");
  if (json.contains("fill")) input.fill = json.at("fill").get<double>();
  if (json.contains("compress")) {
    const Compression compression{json.at("compress").at("centre"),
                                  json.at("compress").at("scale")};
    require(compression.scale > 0, "a scale is not positive");
    input.compression = compression;
  }
  if (json.contains("limit")) input.limit = json.at("limit").get<double>();
  require(input.limit.value_or(1) > 0, "a limit is not positive");
  return input;
}

}  // namespace

Json data_json(const Dataset& data) {
  Json features = Json::array();
  for (const Input& input : data.inputs) {
    features.push_back(input_json(data.columns.features[input.feature], input));
  }
  return {{"certified_rows", data.split.certified},
          {"prior_rows", data.split.prior},
          {"test_rows", data.split.test},
          {"independent_draws", data.draws.certified},
          {"scope", data.scope},
          {"groups", grouping_json(data.columns.grouping)},
          {"classes", data.classes},
          {"header", data.columns.named},
          {"columns", data.columns.count},
          {"sparse", data.columns.sparse},
          {"target", column_json(data.columns.target.value_or(TableColumn{}), data.target_scaling)},
          {"features", features}};
}

Dataset read_data_json(const SavedJson& json) {
  Dataset data;
  data.classes = json.at("classes").get<std::vector<std::string>>();
  data.columns = {.named = json.at("header"),
                  .count = json.at("columns"),
                  .sparse = json.value("sparse", false)};
  data.scope = json.value("scope", data.scope);
  if (json.contains("groups"))
    data.columns.grouping = read_grouping(json.at("groups"), data.columns.count);
  const TableColumn target = read_column(json.at("target"), data.columns.count);
  data.columns.target = target;
  data.target_scaling = read_scaling(json.at("target"));
  auto& features = data.columns.features;
  for (const SavedJson& entry : json.at("features")) {
    const TableColumn column = read_column(entry, data.columns.count);
    require(
        column.index != target.index && (features.empty() || features.back().index <= column.index),
        "the columns are out of order");
    if (features.empty() || features.back().index < column.index) features.push_back(column);
    const Input& input = data.inputs.emplace_back(read_input(entry, features.size() - 1));
    require(
        input.kind == Input::Kind::kUnused ||
            (input.kind == Input::Kind::kCategory ? features.back().is_text()
                                                  : features.back().content == Content::kNumbers),
        "a column's kind and content disagree");
    if (!input.category.empty()) features.back().words.push_back(input.category);
  }
  return data;
}

}  // namespace shoal
