// Hands another format's cells to the reader of text tables, which finds the header, the ids and
// the labels for every format alike.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "data/raw_table.hpp"

namespace shoal {

// Line ends become spaces, so that a row stays one line.
void append_quoted(std::string& csv, std::string_view cell);

// `add_line` appends a line of comma-separated UTF-8 without its end, or returns false after the
// last. Messages count these lines. The table's format is left without the separator.
RawTable read_made_csv(std::string name, const std::function<bool(std::string&)>& add_line,
                       ColumnChoice choice);

}  // namespace shoal
