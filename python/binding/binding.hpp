// The parts of shoal._core. They know only the public library.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "shoal/shoal.hpp"

namespace shoal::python {

namespace nb = nanobind;

void bind_tables(nb::class_<Options>& options);
void bind_model(nb::class_<Options>& options);

}  // namespace shoal::python
