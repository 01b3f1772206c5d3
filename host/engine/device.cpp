#include "engine/device.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <future>
#include <numeric>
#include <thread>
#include <utility>
#include <vector>

#include "config/validation.hpp"
#include "cpu/cpu_backend.hpp"
#include "cuda/cuda_backend.hpp"
#include "data/text.hpp"
#include "engine/pool.hpp"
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

unsigned default_threads(std::optional<MachineShare> share) {
  // A launcher may have bound the rank to its own cores, or left all ranks on the same ones.
  const unsigned fair = std::thread::hardware_concurrency() / share.value_or(MachineShare{}).ranks;
  return std::clamp(fair, 1U, cpu::available_threads());
}

// A card that does not open goes into `left_out`, unless --gpus asked for it or no other opens.
std::unique_ptr<Backend> open_gpus(std::vector<std::uint64_t> gpus,
                                   std::optional<MachineShare> share,
                                   std::vector<std::string>& left_out) {
  const unsigned visible = cuda::gpu_count();
  for (const std::uint64_t gpu : gpus) {
    if (gpu < visible) continue;
    throw InputError(
        fmt::format("--gpus names GPU {}, and {} visible", gpu,
                    visible == 1 ? "only GPU 0 is" : fmt::format("GPUs 0 to {} are", visible - 1)),
        "Count among those that CUDA_VISIBLE_DEVICES leaves");
  }
  const bool named = !gpus.empty();
  if (!named) {
    gpus.resize(visible);
    std::iota(gpus.begin(), gpus.end(), 0);
  }
  // A rank takes its own card, or else the next that opens.
  if (share) {
    const auto own = static_cast<std::ptrdiff_t>(share->index % gpus.size());
    std::ranges::rotate(gpus, gpus.begin() + own);
  }
  // Each takes some tenths of a second, so they open side by side.
  std::vector<std::future<std::unique_ptr<Backend>>> opening;
  opening.reserve(gpus.size());
  for (const std::uint64_t gpu : gpus) {
    opening.push_back(std::async(share ? std::launch::deferred : std::launch::async, [gpu] {
      return cuda::open_backend({}, static_cast<unsigned>(gpu));
    }));
  }
  std::vector<std::shared_ptr<const Backend>> members;
  for (auto next = opening.begin(); const std::uint64_t gpu : gpus) {
    try {
      auto opened = (next++)->get();
      if (share) return opened;
      members.push_back(std::move(opened));
    } catch (const SystemError& error) {
      if (named || (gpu == gpus.back() && members.empty())) throw;
      left_out.push_back(fmt::format("GPU {} is left out: {}.", gpu, error.problem()));
    }
  }
  return std::make_unique<Pool>(std::move(members));
}

}  // namespace

Device open_device(const DeviceSettings& settings, std::optional<MachineShare> share) {
  validate(settings);
  const auto threads = static_cast<unsigned>(settings.threads.value_or(default_threads(share)));
  const cpu::Target& target = choose_target(settings.simd);
  Device device{.backend = cpu::open_backend(target, threads), .arithmetic = target.name};
  if (settings.kind == DeviceKind::kCpu) return device;
  try {
    device.reference =
        std::exchange(device.backend, open_gpus(settings.gpus, share, device.warnings));
    device.arithmetic = members_of(*device.backend).front()->info().name;
  } catch (const SystemError& error) {
    if (settings.kind == DeviceKind::kCuda || !settings.gpus.empty()) {
      throw SystemError(
          fmt::format("{} found no GPU to use: {}",
                      settings.gpus.empty() ? "--device cuda" : "--gpus", error.problem()),
          error.remedy());
    }
    device.why_no_gpu = error.problem();
    // Without a GPU the CPU is no surprise. With one that cannot be used, the user needs the
    // remedy.
    if (dynamic_cast<const cuda::NoGpu*>(&error) == nullptr) {
      device.warnings.push_back(fmt::format("no GPU is used: {}", error.what()));
    }
  }
  return device;
}

}  // namespace shoal
