// What the lock-step engine knows of a model and its rows (docs/development/lock-step.md).
#pragma once

#include <cstddef>
#include <cstdint>

#include "shoal/chain/loss.hpp"
#include "shoal/chain/setup.hpp"

namespace shoal {

// Sums over rows, for several chains at once. Every pointer is to the memory of the chains' device.
struct GradientRequest {
  std::uint32_t chains = 0;
  // The models' own weights, with any centre and scale applied. Chain c's start at c * stride.
  const float* weights = nullptr;
  std::size_t stride = 0;
  // With `listed`, chain c has rows.count rows of its own, whose numbers start at c * list_stride.
  RowRange rows;
  const std::uint32_t* listed = nullptr;
  std::size_t list_stride = 0;
  // Null where it is not wanted. A request is for losses and risks, or for gradients, which over a
  // range of rows may come with the losses.
  float* gradients = nullptr;  // chain c's start at c * gradient_stride
  std::size_t gradient_stride = 0;
  float* losses = nullptr;  // one for each chain
  float* risks = nullptr;
  // Whether the gradients may come from products of lower precision. The other sums never may.
  bool may_round = false;

  // Some of its chains.
  [[nodiscard]] SHOAL_INLINE GradientRequest of_chains(std::uint32_t first,
                                                       std::uint32_t count) const {
    const auto from = [](auto* values, std::size_t skipped) {
      return values == nullptr ? nullptr : values + skipped;
    };
    GradientRequest part = *this;
    part.chains = count;
    part.weights += first * stride;
    part.listed = from(listed, first * list_stride);
    part.gradients = from(gradients, first * gradient_stride);
    part.losses = from(losses, first);
    part.risks = from(risks, first);
    return part;
  }

  // Up to `most` of its rows, after the first `skipped`.
  [[nodiscard]] SHOAL_INLINE GradientRequest of_rows(std::uint32_t skipped,
                                                     std::uint32_t most) const {
    GradientRequest part = *this;
    part.rows = {rows.first + skipped, rows.count - skipped < most ? rows.count - skipped : most};
    if (listed != nullptr) part.listed += skipped;
    return part;
  }
};

class GradientSource {
 public:
  virtual ~GradientSource() = default;
  // The same request must always get the same bits. On a GPU the work need only be in the calling
  // thread's stream when this returns.
  virtual void evaluate(const GradientRequest& request) = 0;
};

// Answers the first chain's request with one of the built-in teams, whose vectors hold its weights
// and take its gradient.
template <class Team, class Model>
SHOAL_INLINE ScoreSums<float> sum_requested(const Team& team, const Model& model,
                                            const Setup& setup, const GradientRequest& request,
                                            const typename Team::Vector& weights,
                                            typename Team::Vector& gradient) {
  const ListedRows listed{request.listed, request.rows.count};
  const bool is_listed = request.listed != nullptr;
  if (request.gradients == nullptr) {
    return is_listed ? model.sum_scores(team, setup, listed, weights)
                     : model.sum_scores(team, setup, request.rows, weights);
  }
  constexpr Losses kSkipped = Losses::kSkipped;
  if (is_listed) {
    model.template sum_gradients<kSkipped>(team, setup, listed, weights, gradient);
  } else if (request.losses == nullptr) {
    model.template sum_gradients<kSkipped>(team, setup, request.rows, weights, gradient);
  } else {
    return {{model.template sum_gradients<Losses::kSummed>(team, setup, request.rows, weights,
                                                           gradient)}};
  }
  return {};
}

}  // namespace shoal
