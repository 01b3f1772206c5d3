// Tells a person how a file was read and encoded.
#pragma once

#include <span>
#include <string>

#include "data/dataset.hpp"

namespace shoal {

// Indented lines: the columns that were encoded, filled in, compressed or found constant, and the
// rows of each class.
std::string describe_reading(const Dataset& data);

// Indented lines: the cells that were missing, or had a word with no category.
std::string describe_gaps(const Encoding& encoding, std::span<const Gaps> gaps);

}  // namespace shoal
