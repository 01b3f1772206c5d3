#include "config/value.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <filesystem>

#include "data/input_file.hpp"
#include "data/text.hpp"
#include "shoal/chain/rows.hpp"
#include "shoal/errors.hpp"

namespace shoal {
namespace {

[[noreturn]] void refuse(const Value& value, std::string_view wanted) {
  throw InputError(
      fmt::format("{} is {}", value.origin, value.array ? "a list" : in_quotes(value.written)),
      fmt::format("Give it {}", wanted));
}

}  // namespace

std::string Value::text() const {
  if (array || written.empty()) refuse(*this, "one value");
  return written;
}

double Value::number(std::string_view wanted) const {
  const auto parsed = parse_number(written);
  if (!parsed) refuse(*this, wanted);
  return *parsed;
}

std::uint64_t Value::count(std::string_view wanted) const {
  std::uint64_t exact = 0;
  const char* end = written.data() + written.size();
  const auto parsed = std::from_chars(written.data(), end, exact);
  if (parsed.ec == std::errc{} && parsed.ptr == end) return exact;
  const double rounded = number(wanted);
  if (rounded < 0 || rounded > 0x1p53 || rounded != std::floor(rounded)) refuse(*this, wanted);
  return static_cast<std::uint64_t>(rounded);
}

std::uint64_t Value::rows_or(std::string_view word_for_all) const {
  if (written == word_for_all) return kAllRows;
  const std::string wanted = fmt::format("a whole number of rows, 1 or more, or {}", word_for_all);
  const std::uint64_t rows = count(wanted);
  if (rows == 0) refuse(*this, wanted);
  return rows;
}

bool Value::flag() const {
  if (written != "true" && written != "false") refuse(*this, "true or false");
  return written == "true";
}

std::size_t Value::one_of(std::span<const std::string_view> names) const {
  const auto found = std::ranges::find(names, written);
  if (found == names.end()) refuse(*this, fmt::format("{}", fmt::join(names, " or ")));
  return found - names.begin();
}

std::string Value::path() const { return located(text(), folder); }

bool Value::names_stream() const {
  std::error_code ignored;
  return written == kStandardInput || std::filesystem::is_other(located(written, folder), ignored);
}

std::vector<Value> Value::items() const {
  std::vector<Value> values;
  for (const auto& item : texts()) values.push_back({origin, item});
  return values;
}

std::vector<std::string> Value::texts() const {
  if (array && array->empty()) refuse(*this, "one value or more");
  if (array) return *array;
  std::vector<std::string> parts;
  for (std::size_t begin = 0; begin <= written.size();) {
    const std::size_t end = std::min(written.find(',', begin), written.size());
    parts.emplace_back(trimmed(std::string_view(written).substr(begin, end - begin)));
    if (parts.back().empty()) refuse(*this, "values with single commas between them");
    begin = end + 1;
  }
  return parts;
}

}  // namespace shoal
