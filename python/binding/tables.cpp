// Lends NumPy's arrays to the library. The Python side keeps them alive during a call.
#include "binding.hpp"

namespace shoal::python {
namespace {

using Cells = nb::ndarray<nb::ro, nb::ndim<1>, nb::device::cpu>;
template <class Cell>
using Packed = nb::ndarray<const Cell, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

// A name, and numbers, or else codes with their words.
using Column = std::tuple<std::string, Cells, std::optional<DataColumn::Words>>;

template <class Cell>
Borrowed<Cell> borrowed(const Cells& cells) {
  if (cells.dtype() != nb::dtype<Cell>()) throw nb::type_error("a column has an unknown type");
  return {static_cast<const Cell*>(cells.data()), cells.size(), cells.stride(0)};
}

DataColumn column_of(const Column& column) {
  const auto& [name, cells, words] = column;
  if (words) return {name, DataColumn::Coded{borrowed<std::int64_t>(cells), *words}};
  if (cells.dtype() == nb::dtype<float>()) return {name, borrowed<float>(cells)};
  if (cells.dtype() == nb::dtype<std::uint8_t>()) return {name, borrowed<std::uint8_t>(cells)};
  return {name, borrowed<double>(cells)};
}

void set_table(Options& options, const std::vector<Column>& columns) {
  DataTable table;
  for (const Column& column : columns) table.push_back(column_of(column));
  options.set_table(std::move(table));
}

void set_sparse(Options& options, const Packed<std::int64_t>& starts,
                const Packed<std::int32_t>& indices, const Packed<double>& values,
                const std::optional<Column>& labels) {
  options.set_sparse_table(SparseTable{{starts.data(), starts.size()},
                                       {indices.data(), indices.size()},
                                       {values.data(), values.size()},
                                       labels ? column_of(*labels) : DataColumn{}});
}

}  // namespace

void bind_tables(nb::class_<Options>& options) {
  // A converted array would be gone before the library reads it.
  options.def("set_table", set_table)
      .def("set_sparse", set_sparse, nb::arg().noconvert(), nb::arg().noconvert(),
           nb::arg().noconvert(), nb::arg().none());
}

}  // namespace shoal::python
