#include "io/report/page.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <nlohmann/json.hpp>
#include <numeric>

namespace shoal {
namespace {

void append_number(std::string& json, double value, int digits) {
  if (!std::isfinite(value)) {
    json += std::isnan(value) ? "null" : value > 0 ? "1e999" : "-1e999";
    return;
  }
  std::array<char, 32> buffer{};
  char* const first = buffer.data();
  char* const last = first + buffer.size();
  json.append(first,
              digits == kAllDigits
                  ? std::to_chars(first, last, value).ptr
                  : std::to_chars(first, last, value, std::chars_format::general, digits).ptr);
}

}  // namespace

std::string json_text(std::string_view text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::string json_numbers(std::span<const double> values, int digits) {
  std::string json = "[";
  for (const double value : values) {
    if (json.size() > 1) json += ',';
    append_number(json, value, digits);
  }
  return json + ']';
}

std::string json_list(std::span<const std::string> items) {
  return fmt::format("[{}]", fmt::join(items, ","));
}

std::vector<std::size_t> thinned(std::size_t count, std::size_t most,
                                 std::vector<std::size_t> needed) {
  if (count <= most) {
    needed.resize(count);
    std::iota(needed.begin(), needed.end(), 0);
    return needed;
  }
  const std::size_t geometric = most / 4;
  const std::size_t even = most - geometric;
  for (std::size_t i = 0; i < even; ++i) needed.push_back(i * (count - 1) / (even - 1));
  for (std::size_t i = 0; i < geometric; ++i) {
    const double share = static_cast<double>(i) / static_cast<double>(geometric);
    needed.push_back(static_cast<std::size_t>(std::pow(static_cast<double>(count), share)));
  }
  std::ranges::sort(needed);
  needed.erase(std::unique(needed.begin(), needed.end()), needed.end());
  return needed;
}

}  // namespace shoal
