// The table that the demo runs on, compiled in from examples/data/wdbc.csv.
#pragma once

#include <string_view>

namespace shoal {

inline constexpr std::string_view kExampleName = "the embedded wdbc.csv";
inline constexpr std::string_view kExampleCredit =
    "Breast Cancer Wisconsin (Diagnostic), by W. Wolberg, O. Mangasarian and N. Street; UCI, "
    "CC BY 4.0";

std::string_view example_csv();

}  // namespace shoal
