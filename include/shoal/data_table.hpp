// A table in memory, as named and typed columns.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <variant>
#include <vector>

namespace shoal {

// Cells in the caller's memory, which must outlast the calls that read them.
template <class Cell>
struct Borrowed {
  const Cell* first = nullptr;
  std::size_t count = 0;
  std::ptrdiff_t stride = 1;

  [[nodiscard]] std::size_t size() const { return count; }
  Cell operator[](std::size_t row) const {
    return first[static_cast<std::ptrdiff_t>(row) * stride];
  }
};

struct DataColumn {
  // Quantities, with NaN for a missing one.
  using Numbers = std::vector<double>;
  // Categories, ids or dates, with "" or "NA" for a missing one. Codes such as "0117" stay words.
  using Words = std::vector<std::string>;
  // Places in a list of words, with -1 for a missing one. "NA" is a word like any other.
  struct Coded {
    Borrowed<std::int64_t> codes;
    Words words;

    [[nodiscard]] std::size_t size() const { return codes.size(); }
    std::string operator[](std::size_t row) const {
      return codes[row] < 0 ? "" : words.at(static_cast<std::size_t>(codes[row]));
    }
  };

  std::string name;  // if all are empty, the columns go by their numbers
  std::variant<Numbers, Words, Coded, Borrowed<double>, Borrowed<float>, Borrowed<std::uint8_t>>
      cells;
};

using DataTable = std::vector<DataColumn>;

// Compressed sparse rows in the caller's memory. They are read as LIBSVM text whose indices are one
// higher.
struct SparseTable {
  std::span<const std::int64_t> starts;   // of each row, and then the end of the last
  std::span<const std::int32_t> indices;  // rising within a row
  std::span<const double> values;
  DataColumn labels;  // with no cells if there are none
};

}  // namespace shoal
