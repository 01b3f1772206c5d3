#include "io/data_json.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>
#include <span>
#include <stdexcept>

namespace shoal {
namespace {

using SavedJson = nlohmann::json;
using Json = nlohmann::ordered_json;

constexpr std::array<std::string_view, 5> kInputKindNames{"number", "category", "unused", "missing",
                                                          "bin"};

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

template <class Kind, std::size_t Count>
Json name_or_null(const std::array<std::string_view, Count>& names, std::optional<Kind> kind) {
  return kind ? Json(names.at(static_cast<std::size_t>(*kind))) : Json();
}

Json reading_json(const Reading& reading) {
  Json units = Json::array();
  for (const auto& [index, unit] : reading.units)
    units.push_back({{"column", index + 1}, {"unit", unit}});
  return {{"encoding", reading.dialect.encoding},
          {"separator", name_or_null(kSeparatorNames, reading.dialect.separator)},
          {"decimal", name_or_null(kDecimalMarkNames, reading.dialect.decimal)},
          {"spellings", name_or_null(kSpellingsNames, reading.spellings)},
          {"units", units}};
}

// With the few digits that give a float back, since there are many.
Json short_numbers(std::span<const float> numbers) {
  Json list = Json::array();
  for (const float number : numbers) list.push_back(Json::parse(fmt::format("{}", number)));
  return list;
}

Json map_json(const Encoding& encoding) {
  if (!encoding.is_mapped()) return {};
  const auto& [centre, directions, scale] = encoding.components;
  Json rows = Json::array();
  for (std::size_t first = 0; first < directions.size(); first += centre.size()) {
    rows.push_back(short_numbers(std::span(directions).subspan(first, centre.size())));
  }
  return {{"filters", encoding.filters.names()}, {"height", encoding.filters.height},
          {"width", encoding.filters.width},     {"scale", scale},
          {"centre", short_numbers(centre)},     {"components", rows}};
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

// 0.1.0 merged all spellings, and saved none of this.
Reading read_reading(const SavedJson& data) {
  if (!data.contains("reading")) return {.spellings = Spellings::kMerge};
  const SavedJson& json = data.at("reading");
  const auto read = [&]<class Kind>(std::optional<Kind>& kind, const auto& names, const char* key) {
    if (!json.at(key).is_null()) kind = kind_named<Kind>(names, json.at(key).get<std::string>());
  };
  Reading reading{.dialect = {.encoding = json.at("encoding")}};
  read(reading.dialect.separator, kSeparatorNames, "separator");
  read(reading.dialect.decimal, kDecimalMarkNames, "decimal");
  read(reading.spellings, kSpellingsNames, "spellings");
  for (const SavedJson& entry : json.at("units")) {
    reading.units[entry.at("column").get<std::size_t>() - 1] = entry.at("unit");
  }
  return reading;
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

void read_map(const SavedJson& json, Encoding& encoding) {
  Filters& filters = encoding.filters = filters_named(json.at("filters"));
  filters.height = json.at("height").get<std::uint32_t>();
  filters.width = json.at("width").get<std::uint32_t>();
  auto& [centre, directions, scale] = encoding.components;
  scale = json.at("scale");
  json.at("centre").get_to(centre);
  const std::size_t columns = encoding.inputs.size();
  require(!filters.any() || (columns > 0 && filters.height * filters.width == columns),
          "the images' size is not that of the rows");
  require(centre.size() == (filters.any() ? filters.outputs() : columns),
          "the centre does not fit the inputs");
  for (const SavedJson& direction : json.at("components")) {
    require(direction.is_array() && direction.size() == centre.size(),
            "a component does not fit the inputs");
    for (const SavedJson& number : direction) directions.push_back(number);
  }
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
          {"reading", reading_json(data.columns.reading)},
          {"header", data.columns.named},
          {"columns", data.columns.count},
          {"sparse", data.columns.sparse},
          {"sparse_values", data.sparse_values},
          {"target", column_json(data.columns.target.value_or(TableColumn{}), data.target_scaling)},
          {"features", features},
          {"map", map_json(data)}};
}

Dataset read_data_json(const SavedJson& json) {
  Dataset data;
  data.classes = json.at("classes").get<std::vector<std::string>>();
  data.columns = {.named = json.at("header"),
                  .count = json.at("columns"),
                  .sparse = json.value("sparse", false)};
  data.columns.reading = read_reading(json);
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
  if (json.contains("map") && !json.at("map").is_null()) read_map(json.at("map"), data);
  data.sparse_values = json.value("sparse_values", 0.0);
  require(data.sparse_values <= 0 || (data.inputs.size() == features.size() && !data.is_mapped()),
          "sparse rows do not have one input for each feature");
  return data;
}

}  // namespace shoal
