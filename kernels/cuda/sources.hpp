// The GPU's gradient sources. A request has at most a unit of chains, and its gradients are
// writable to a whole quad.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>

#include "cuda/sizes.hpp"
#include "shoal/backend/gradient_source.hpp"

namespace shoal::cuda {

struct SourceSetup {
  unsigned gpu = 0;
  const Problem* problem = nullptr;
  const Sizes* sizes = nullptr;
  Setup setup;  // on the device
  // Called with the work of each few launches, so that the host can look in during a long request.
  std::function<void(double work)> launched;
};

// The fused engine's teams, each with a part of one chain's rows. It serves every model.
std::unique_ptr<GradientSource> make_team_source(const SourceSetup& setup);
std::size_t team_source_bytes(const Problem& problem, const Sizes& sizes);

std::unique_ptr<GradientSource> make_external_source(const SourceSetup& setup);

// Batched products, for a network. Null if cuBLAS is absent.
std::unique_ptr<GradientSource> make_blas_source(const SourceSetup& setup);
std::size_t blas_source_bytes(const Problem& problem, const Sizes& sizes);

}  // namespace shoal::cuda
