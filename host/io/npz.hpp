// NumPy's .npz format: named arrays in a zip archive.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "shoal/outcomes.hpp"

namespace shoal {

// The same arrays give the same bytes.
std::string to_npz(const std::vector<NamedArray>& arrays);

// Throws InputError, naming `source`, unless all are whole arrays of numbers.
std::vector<NamedArray> from_npz(std::string_view bytes, const std::string& source);

}  // namespace shoal
