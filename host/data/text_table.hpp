// Reads a table of text, however it was saved.
#pragma once

#include "data/lines.hpp"
#include "data/raw_table.hpp"

namespace shoal {

RawTable read_text_table(Lines& lines, const ColumnChoice& choice);

}  // namespace shoal
