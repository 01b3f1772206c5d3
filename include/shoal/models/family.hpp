// What a model asks of its team, which decides the teams that a back end gives it.
#pragma once

#include <cstdint>

namespace shoal {

enum class Family : std::uint8_t {
  kScore,       // the product of each row with the weights
  kLayered,     // matrix products over a tile of rows
  kPerExample,  // nothing: it is plain code for one row at a time
};

}  // namespace shoal
