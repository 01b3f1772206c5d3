// How a claim ends: what it averages over, and on what condition.
#pragma once

#include <string_view>

namespace shoal {

// Of rows that are neither grouped nor ordered.
inline constexpr std::string_view kPlainScope =
    "on unseen rows, if those and the table's rows are independent draws from one source.";

// The condition on a model that the user has given weights, buffers or other constants.
inline constexpr std::string_view kIfGivenValuesSawNoRow =
    "if no certified row has shaped the weights or constants that the model was given";

}  // namespace shoal
