// Writes input files as other programs do.
#pragma once

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <zlib.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <string>
#include <vector>

#include "analysis/guarantee.hpp"
#include "data/read_table.hpp"
#include "shoal/errors.hpp"

namespace shoal::testing {

using Strings = std::vector<std::string>;

inline std::string gzipped(std::string bytes) {
  z_stream stream{};
  constexpr int kGzipWindow = 31;
  deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, kGzipWindow, 8, Z_DEFAULT_STRATEGY);
  std::string packed(deflateBound(&stream, bytes.size()), ' ');
  stream.next_in = reinterpret_cast<Bytef*>(bytes.data());
  stream.avail_in = bytes.size();
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = packed.size();
  EXPECT_EQ(deflate(&stream, Z_FINISH), Z_STREAM_END);
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  return packed;
}

template <class Value>
std::string bytes_of(const std::vector<double>& values, bool big_endian = false) {
  std::string bytes;
  for (const double value : values) {
    auto one = std::bit_cast<std::array<char, sizeof(Value)>>(static_cast<Value>(value));
    if (big_endian) std::ranges::reverse(one);
    bytes.append(one.begin(), one.end());
  }
  return bytes;
}

inline std::string idx(char type, const std::vector<double>& sizes, const std::string& values) {
  return std::string{0, 0, type, static_cast<char>(sizes.size())} +
         bytes_of<std::uint32_t>(sizes, true) + values;
}

// `shape` is as Python writes it, without the brackets.
inline std::string npy(std::string_view type, std::string_view shape, const std::string& values,
                       bool fortran_order = false) {
  const std::string fields =
      fmt::format("{{'descr': '{}', 'fortran_order': {}, 'shape': ({}), }}\n", type,
                  fortran_order ? "True" : "False", shape);
  return std::string("\x93NUMPY\x01\x00", 8) +
         bytes_of<std::uint16_t>({static_cast<double>(fields.size())}) + fields + values;
}

// Reads the file "f", beside the file of labels "l" if there is one.
inline RawTable read_bytes(std::string_view bytes, const ColumnChoice& choice = {},
                           std::string_view labels = {}) {
  InputFile data = InputFile::in_memory("f", bytes);
  InputFile apart = InputFile::in_memory("l", labels);
  return read_table(data, labels.empty() ? nullptr : &apart, choice);
}

inline std::string refusal_of(std::string_view bytes, const ColumnChoice& choice = {},
                              std::string_view labels = {}) {
  try {
    read_bytes(bytes, choice, labels);
  } catch (const InputError& error) {
    return error.what();
  }
  return "no refusal";
}

inline Strings names_of(const RawTable& table) {
  Strings names;
  for (const TableColumn& column : table.columns.features) names.push_back(column.name);
  return names;
}

// As "1,red,?,yes/2,blue,3,no", with the target last.
inline std::string cells_of(const RawTable& table) {
  std::string text;
  for (std::size_t row = 0; row < table.rows(); ++row) {
    if (row > 0) text += '/';
    for (std::size_t i = 0; i < table.columns.features.size(); ++i) {
      const TableColumn& column = table.columns.features[i];
      const double value = table.feature(row, i);
      if (std::isnan(value)) {
        text += "?,";
      } else if (column.is_text()) {
        text += fmt::format("{},", column.words.at(static_cast<std::size_t>(value)));
      } else {
        text += fmt::format("{},", value);
      }
    }
    text += table.targets[row];
  }
  return text;
}

}  // namespace shoal::testing
