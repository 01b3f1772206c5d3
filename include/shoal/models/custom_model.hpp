// A user's model as the compiled library sees it. The CPU calls it row by row, so its SIMD code
// needs no recompiling; the GPU gets kernels of the model's own.
#pragma once

#include <string_view>

#include "shoal/external_model.hpp"
#include "shoal/models/per_example.hpp"

namespace shoal {

namespace cuda {
struct Launcher;
}

struct CustomModel {
  ModelDescriptor descriptor = described("");  // its name is also the program's
  int (*parameters)(int features) = nullptr;
  float (*loss)(Weights, Features, float target) = nullptr;
  void (*add_gradient)(Weights, Features, float target, Gradient) = nullptr;
  float (*risk)(Weights, Features, float target) = nullptr;
  float (*predict)(Weights, Features) = nullptr;
  const cuda::Launcher* launcher = nullptr;  // null in a CPU-only build
  const ExternalModel* external = nullptr;   // in place of all those, for the lock-step engine

  static constexpr ModelDescriptor described(std::string_view name) {
    return {.name = name,
            .family = Family::kPerExample,
            .answer = Answer::kCustom,
            .hidden_layers = false,
            .convex = false,
            .least_squares = false,
            .synthetic_law = ""};
  }

  template <class Model>
  static CustomModel of(std::string_view name, const cuda::Launcher* launcher) {
    const auto parameters = [](int features) {
      if constexpr (requires { Model::parameters(features); }) {
        return static_cast<int>(Model::parameters(features));
      } else {
        return features;
      }
    };
    return {described(name), parameters,      &Model::loss, &Model::add_gradient,
            &Model::risk,    &Model::predict, launcher};
  }
};

using Custom = PerExample<CustomModel>;

}  // namespace shoal
