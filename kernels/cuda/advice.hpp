// What to do when the driver or a card does not suit this build, by NVIDIA's guide "CUDA
// Compatibility". Versions are in CUDA's form, 1000 major + 10 minor.
#pragma once

#include <string>

#include "cuda/cuda_backend.hpp"
#include "shoal/errors.hpp"

namespace shoal::cuda {

struct Versions {
  int toolkit = 0;  // that made this build
  int driver = 0;   // the newest CUDA that it supports
};

inline std::string cuda_name(int version) {
  return "CUDA " + std::to_string(version / 1000) + "." + std::to_string(version % 1000 / 10);
}

// A card's own code runs on any driver of the toolkit's major version, or of a later one.
inline void require_driver(Versions versions) {
  if (versions.driver == 0) {
    throw NoGpu("no NVIDIA driver is installed", "Install one, or use --device cpu");
  }
  const int needed = versions.toolkit / 1000;
  const int supported = versions.driver / 1000;
  if (supported >= needed) return;
  std::string remedy = "Install a driver for CUDA " + std::to_string(needed);
  if (needed <= 13) remedy += needed == 12 ? " (525 or later)" : " (580 or later)";
  if (supported >= 12) remedy += ", build shoal with " + cuda_name(versions.driver);
  throw SystemError("the NVIDIA driver is for " + cuda_name(versions.driver) +
                        ", too old for a build with " + cuda_name(versions.toolkit),
                    remedy + ", or use --device cpu");
}

// For a card on which the kernels do not load. If the build has only PTX for it, the driver must
// compile that, and so be as recent as the toolkit.
inline std::string remedy_for_card(int architecture, Versions versions, bool ptx_is_too_new) {
  if (architecture < 75) return "shoal needs a GPU of sm_75 or later. Use --device cpu";
  const std::string rebuild = "with -DCMAKE_CUDA_ARCHITECTURES=" + std::to_string(architecture);
  if (!ptx_is_too_new) return "Build shoal " + rebuild + ", or use --device cpu";
  return "Install a driver for " + cuda_name(versions.toolkit) + " or later, or build shoal " +
         rebuild;
}

}  // namespace shoal::cuda
