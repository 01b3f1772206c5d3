// Throws InputError for a value out of range or two options in conflict. It needs no data.
#pragma once

#include "run/settings.hpp"

namespace shoal {

void validate(const Settings& settings);
void validate(const DeviceSettings& settings);

}  // namespace shoal
