#include "run/device.hpp"

#include <fmt/core.h>

#include <utility>
#include <vector>

#include "cpu/cpu_backend.hpp"
#include "cuda/cuda_backend.hpp"
#include "data/text.hpp"
#include "run/validation.hpp"
#include "shoal/errors.hpp"

namespace shoal {
namespace {

const cpu::Target& choose_target(const std::optional<std::string>& wanted) {
  std::vector<std::string> names;
  for (const cpu::Target* target : cpu::supported_targets()) {
    if (!wanted || *wanted == target->name) return *target;
    names.emplace_back(target->name);
  }
  throw InputError(
      fmt::format("--simd is {}, which this CPU does not offer", in_quotes(wanted.value_or(""))),
      "Give it one of " + quoted_list(names));
}

}  // namespace

Device open_device(const DeviceSettings& settings) {
  validate(settings);
  const auto threads = static_cast<unsigned>(settings.threads.value_or(cpu::available_threads()));
  Device device{.backend = cpu::open_backend(choose_target(settings.simd), threads)};
  if (settings.kind == DeviceKind::kCpu) return device;
  try {
    device.reference = std::exchange(device.backend, cuda::open_backend());
  } catch (const SystemError& error) {
    if (settings.kind == DeviceKind::kCuda) {
      throw SystemError("--device cuda found no GPU to use: " + error.problem(), error.remedy());
    }
    device.why_no_gpu = error.problem();
  }
  return device;
}

}  // namespace shoal
