#include "data/formats.hpp"

#include <optional>

#include "shoal/errors.hpp"

namespace shoal {
namespace {

using Kind = ElementType::Kind;

std::optional<ElementType> type_of(std::string_view magic) {
  if (magic.size() < 4 || magic[0] != 0 || magic[1] != 0 || magic[3] == 0) return std::nullopt;
  switch (magic[2]) {
    case 0x08:
      return ElementType{Kind::kUnsigned, 1, true};
    case 0x09:
      return ElementType{Kind::kSigned, 1, true};
    case 0x0B:
      return ElementType{Kind::kSigned, 2, true};
    case 0x0C:
      return ElementType{Kind::kSigned, 4, true};
    case 0x0D:
      return ElementType{Kind::kFloat, 4, true};
    case 0x0E:
      return ElementType{Kind::kFloat, 8, true};
    default:
      return std::nullopt;
  }
}

}  // namespace

bool is_idx(InputFile& file) { return type_of(file.peek(4)).has_value(); }

ArrayHeader read_idx_header(InputFile& file) {
  const std::string magic = file.read(4);
  ArrayHeader header{"IDX", "entry", type_of(magic).value_or(ElementType{})};
  const std::size_t dimensions = static_cast<unsigned char>(magic.at(3));
  const std::string sizes = file.read(4 * dimensions);
  if (sizes.size() < 4 * dimensions) {
    throw InputError(file.path() + " ends inside its IDX header", "Download it again");
  }
  for (const double size : decode_numbers(sizes, {Kind::kUnsigned, 4, true})) {
    header.shape.push_back(static_cast<std::uint64_t>(size));
  }
  return header;
}

}  // namespace shoal
