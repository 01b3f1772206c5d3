// Picks the back end that a run uses.
#pragma once

#include <memory>
#include <string>

#include "run/settings.hpp"
#include "shoal/backend/backend.hpp"

namespace shoal {

struct Device {
  std::unique_ptr<Backend> backend;
  std::unique_ptr<Backend> reference;  // the CPU, if `backend` is to be checked against it
  std::string why_no_gpu;              // if `auto` looked for one in vain
};

Device open_device(const DeviceSettings& settings);

}  // namespace shoal
