// A model with its options, as a user means them. Each model's make() takes what it needs of them.
#pragma once

#include <cstdint>

#include "shoal/chain/descriptor.hpp"
#include "shoal/chain/loss.hpp"

namespace shoal {

struct CustomModel;

enum class Activation : std::uint8_t { kRelu, kTanh };

struct ModelChoice {
  const ModelDescriptor* descriptor = nullptr;
  const CustomModel* custom = nullptr;
  float cap = 1;  // of a regression's risk
  Activation activation = Activation::kRelu;
  bool bias = true;
  bool counts_misses = false;  // whether a loss below the cap is no risk at all

  [[nodiscard]] Cap risk_cap() const { return {cap, counts_misses ? 0 : 1 / cap}; }
};

}  // namespace shoal
