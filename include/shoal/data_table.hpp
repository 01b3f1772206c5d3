// A table in memory, as named and typed columns.
#pragma once

#include <string>
#include <variant>
#include <vector>

namespace shoal {

struct DataColumn {
  // Quantities, with NaN for a missing one.
  using Numbers = std::vector<double>;
  // Categories, ids or dates, with "" or "NA" for a missing one. Codes such as "0117" stay words.
  using Words = std::vector<std::string>;

  std::string name;  // if all are empty, the columns go by their numbers
  std::variant<Numbers, Words> cells;
};

using DataTable = std::vector<DataColumn>;

}  // namespace shoal
