// The histograms of densities.npz at a few times, as `Densities` in page/types.d.ts.
#pragma once

#include <cstddef>
#include <span>
#include <string>

#include "io/npz.hpp"

namespace shoal {

// `best` is the index of a time that must be among them. Throws InputError, naming `file`, if the
// arrays do not fit the axes or the times.
std::string densities_json(std::span<const NamedArray> arrays, std::span<const std::string> axes,
                           std::span<const double> times, std::size_t best,
                           const std::string& file);

}  // namespace shoal
