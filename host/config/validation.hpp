// Throws InputError for a value out of range or two options in conflict. It needs no data.
#pragma once

#include "config/settings.hpp"

namespace shoal {

void validate(const Settings& settings);
void validate(const DeviceSettings& settings);
// For a table in memory.
void refuse_options_of_files(const Settings& settings);

// Which options go with which algorithm.

// Throws InputError, with the reason, for a combination that no theorem covers.
void require_theorem_for(const Settings& settings);

}  // namespace shoal
