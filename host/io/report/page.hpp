// The files of page/, joined into one document and compiled in.
#pragma once

#include <string_view>

namespace shoal {

// It holds {{fallback}} and, later, {{data}}.
std::string_view page_template();

}  // namespace shoal
