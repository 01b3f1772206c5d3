// Which options go with which algorithm.
#pragma once

#include "config/settings.hpp"

namespace shoal {

// Throws InputError, with the reason, for a combination that no theorem covers.
void require_theorem_for(const Settings& settings);

}  // namespace shoal
