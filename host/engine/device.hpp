// Picks the back end that a run uses.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "config/settings.hpp"
#include "shoal/backend/backend.hpp"

namespace shoal {

class Journal;

struct Device {
  std::unique_ptr<Backend> backend;
  std::unique_ptr<Backend> reference;  // the CPU, if `backend` is to be checked against it
  std::string why_no_gpu;              // if `auto` looked for one in vain
  std::string arithmetic;             // the instruction set or the card, which decide the roundings
  Journal* journal = nullptr;         // null for no checkpoints
  std::vector<std::string> warnings;  // of GPUs that are there and cannot be used
};

// A rank among those of its machine.
struct MachineShare {
  unsigned index = 0;
  unsigned ranks = 1;
};

// With a share, one GPU or a part of the cores. Otherwise all of them.
Device open_device(const DeviceSettings& settings, std::optional<MachineShare> share = {});

}  // namespace shoal
