#include "data/formats.hpp"

#include <fmt/core.h>

#include <charconv>
#include <memory>
#include <optional>

#include "data/text.hpp"
#include "shoal/errors.hpp"

namespace shoal {
namespace {

using Kind = ElementType::Kind;

constexpr std::string_view kMagic = "\x93NUMPY";

std::optional<std::uint64_t> parse_count(std::string_view text) {
  std::uint64_t count = 0;
  const char* end = std::to_address(text.end());
  const auto parsed = std::from_chars(std::to_address(text.begin()), end, count);
  return parsed.ec == std::errc{} && parsed.ptr == end ? std::optional(count) : std::nullopt;
}

// The header is a Python dictionary. This is all that follows one of its keys.
std::string_view after_key(std::string_view fields, std::string_view key) {
  const std::size_t colon = fields.find(':', fields.find(key));
  return colon == std::string_view::npos ? "" : trimmed(fields.substr(colon + 1));
}

// As in "<f8".
std::optional<ElementType> parse_type(std::string_view name) {
  constexpr std::uint64_t kLongestLabel = 4096;
  if (name.size() < 3 || name.find_first_of("<>|=") != 0) return std::nullopt;
  const std::uint64_t size = parse_count(name.substr(2)).value_or(0);
  const bool big = name[0] == '>';
  const bool word_size = size == 1 || size == 2 || size == 4 || size == 8;
  const bool label_size = size > 0 && size <= kLongestLabel;
  if ((name[1] == 'u' || name[1] == 'b') && word_size)
    return ElementType{Kind::kUnsigned, size, big};
  if (name[1] == 'i' && word_size) return ElementType{Kind::kSigned, size, big};
  if (name[1] == 'f' && word_size && size > 1) return ElementType{Kind::kFloat, size, big};
  if (name[1] == 'S' && label_size) return ElementType{Kind::kBytes, size, big};
  if (name[1] == 'U' && label_size) return ElementType{Kind::kUtf32, 4 * size, big};
  return std::nullopt;
}

std::optional<std::vector<std::uint64_t>> parse_shape(std::string_view text) {
  constexpr std::size_t kMostDimensions = 64;
  const std::size_t end = text.find(')');
  if (!text.starts_with('(') || end == std::string_view::npos) return std::nullopt;
  std::vector<std::uint64_t> shape;
  for (text = trimmed(text.substr(1, end - 1)); !text.empty();) {
    const std::size_t comma = text.find(',');
    std::string_view item = trimmed(text.substr(0, comma));
    if (item.ends_with('L')) item.remove_suffix(1);  // as Python 2 wrote it
    const auto size = parse_count(item);
    if (!size || shape.size() == kMostDimensions) return std::nullopt;
    shape.push_back(*size);
    text = comma == std::string_view::npos ? "" : trimmed(text.substr(comma + 1));
  }
  return shape;
}

}  // namespace

bool is_npy(InputFile& file) { return file.peek(kMagic.size()) == kMagic; }

ArrayHeader read_npy_header(InputFile& file) {
  const auto damaged = [&](std::string_view how) {
    return InputError(fmt::format("{} {}", file.path(), how), "Save it again with numpy.save");
  };
  const auto read_all = [&](std::size_t size) {
    std::string bytes = file.read(size);
    if (bytes.size() < size) throw damaged("ends inside its NumPy header");
    return bytes;
  };
  const std::string start = read_all(kMagic.size() + 2);
  const char version = start[kMagic.size()];
  if (!start.starts_with(kMagic) || version < 1 || version > 3) {
    throw damaged("is no NumPy array of format version 1, 2 or 3");
  }
  const ElementType length_type{Kind::kUnsigned, version == 1 ? 2U : 4U};
  const double length = decode_numbers(read_all(length_type.bytes), length_type).front();
  if (length > 0x1p20) throw damaged("has a NumPy header of more than a mebibyte");
  const std::string fields = read_all(static_cast<std::size_t>(length));

  const std::string_view descr = after_key(fields, "descr");
  const std::string_view order = after_key(fields, "fortran_order");
  const auto shape = parse_shape(after_key(fields, "shape"));
  if (descr.empty() || !shape || !(order.starts_with("True") || order.starts_with("False"))) {
    throw damaged("has a damaged NumPy header");
  }
  const std::string_view name = descr.substr(1, descr.find(descr.front(), 1) - 1);
  const auto type = parse_type(name);
  if (!type) {
    throw InputError(
        fmt::format("{} holds {}", file.path(),
                    descr.starts_with('[') ? "records" : "values of the type " + in_quotes(name)),
        "Save plain numbers, as array.astype(float) gives, and words by astype(str); or use CSV");
  }
  return {"NumPy",
          "row",
          *type,
          *shape,
          order.starts_with("True"),
          start.size() + length_type.bytes + fields.size()};
}

}  // namespace shoal
