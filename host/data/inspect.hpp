// Looks for what undermines the guarantee or the model. It only warns, and changes nothing.
#pragma once

#include <string>
#include <vector>

#include "data/raw_table.hpp"

namespace shoal {

// Warnings of many duplicate rows, and of columns that look like ids or dates.
std::vector<std::string> inspect(const RawTable& table);

}  // namespace shoal
