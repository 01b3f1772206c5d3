#include "data/idx.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <utility>

#include "shoal/backend/problem.hpp"
#include "shoal/errors.hpp"

namespace shoal {
namespace {

constexpr char kUnsignedByte = 0x08;

template <class Word, class Value>
double decode(const char* bytes) {
  Word word = 0;
  for (std::size_t i = 0; i < sizeof word; ++i) {  // the high byte comes first
    word = static_cast<Word>(word << 8U | static_cast<unsigned char>(bytes[i]));
  }
  return std::bit_cast<Value>(word);
}

struct ValueType {
  char code;
  std::size_t bytes;
  double (*decode)(const char*);
};

constexpr std::array kTypes{ValueType{kUnsignedByte, 1, decode<std::uint8_t, std::uint8_t>},
                            ValueType{0x09, 1, decode<std::uint8_t, std::int8_t>},
                            ValueType{0x0B, 2, decode<std::uint16_t, std::int16_t>},
                            ValueType{0x0C, 4, decode<std::uint32_t, std::int32_t>},
                            ValueType{0x0D, 4, decode<std::uint32_t, float>},
                            ValueType{0x0E, 8, decode<std::uint64_t, double>}};

const ValueType* type_of(std::string_view magic) {
  if (magic.size() < 4 || magic[0] != 0 || magic[1] != 0 || magic[3] == 0) return nullptr;
  const auto* type = std::ranges::find(kTypes, magic[2], &ValueType::code);
  return type == kTypes.end() ? nullptr : type;
}

struct Array {
  const ValueType* type = nullptr;
  std::size_t dimensions = 0;
  std::size_t rows = 0;
  std::size_t width = 0;
  std::string bytes;
};

Array read_array(InputFile& file) {
  const std::string magic = file.read(4);
  Array array{type_of(magic)};
  if (array.type == nullptr) {
    throw InputError(file.path() + " is not an IDX file",
                     "Give the labels as they were distributed");
  }
  array.dimensions = static_cast<unsigned char>(magic[3]);
  const std::string sizes = file.read(4 * array.dimensions);
  if (sizes.size() < 4 * array.dimensions) {
    throw InputError(file.path() + " ends inside its IDX header", "Download it again");
  }
  double values = 1;
  for (std::size_t i = 0; i < sizes.size(); i += 4) {
    values *= decode<std::uint32_t, std::uint32_t>(&sizes[i]);
  }
  if (!std::isfinite(values) || values < 1 || values > kMaxMatrixValues) {
    throw InputError(fmt::format("{}: the IDX header promises {:g} values", file.path(), values),
                     fmt::format("Give a file of 1 to {} values", kMaxMatrixValues));
  }
  array.rows = static_cast<std::size_t>(decode<std::uint32_t, std::uint32_t>(sizes.data()));
  array.width = static_cast<std::size_t>(values) / array.rows;
  const std::size_t promised = array.rows * array.width * array.type->bytes;
  array.bytes = file.read(promised + 1);
  if (array.bytes.size() != promised) {
    throw InputError(
        fmt::format("{}: the IDX header promises {} bytes of values, and the file "
                    "holds {}",
                    file.path(), promised,
                    array.bytes.size() > promised ? "more" : std::to_string(array.bytes.size())),
        "Download it again");
  }
  return array;
}

std::vector<double> values_of(const Array& array, const std::string& path) {
  std::vector<double> values(array.rows * array.width);
  for (std::size_t i = 0; i < values.size(); ++i) {
    values[i] = array.type->decode(&array.bytes[i * array.type->bytes]);
    if (std::isfinite(values[i])) continue;
    throw InputError(fmt::format("{}, entry {}, value {}: {} is not a finite number", path,
                                 i / array.width + 1, i % array.width + 1, values[i]),
                     "Correct it, or remove the entry");
  }
  return values;
}

}  // namespace

bool is_idx(InputFile& file) { return type_of(file.peek(4)) != nullptr; }

RawTable read_idx_images(InputFile& file) {
  Array array = read_array(file);
  if (array.dimensions == 1) {
    throw InputError(file.path() + " has one number for each entry, as a file of labels does",
                     "Give the images as the data, and this file as the labels");
  }
  RawTable table{
      .source = file.path(), .is_idx = true, .targets = std::vector<std::string>(array.rows)};
  table.columns = Columns::numbered(array.width);
  table.lines.resize(array.rows);
  std::iota(table.lines.begin(), table.lines.end(), 1);
  if (array.type->code == kUnsignedByte) {
    table.bytes = std::move(array.bytes);
  } else {
    table.features = values_of(array, file.path());
  }
  return table;
}

void read_idx_labels(InputFile& file, RawTable& images) {
  const Array array = read_array(file);
  if (array.width != 1 || array.rows != images.rows()) {
    throw InputError(fmt::format("{} has {} entries of {} value{}, and {} needs {} single labels",
                                 file.path(), array.rows, array.width, array.width == 1 ? "" : "s",
                                 images.source, images.rows()),
                     "Give the file of labels that belongs to these images");
  }
  std::ranges::transform(values_of(array, file.path()), images.targets.begin(),
                         [](double label) { return fmt::format("{}", label); });
  images.columns.target = TableColumn{"label", images.columns.count++};
}

}  // namespace shoal
