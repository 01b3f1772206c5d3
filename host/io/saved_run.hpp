// Reads back, from a run's folder, its kept models at one time and all that is needed to apply
// them.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "config/settings.hpp"
#include "data/dataset.hpp"

namespace shoal {

struct SavedRun {
  const ModelDescriptor* model = nullptr;
  Settings settings;  // those that shape the model, and delta
  Dataset data;       // without its rows
  std::vector<Layer> layers;
  std::uint32_t dimension = 0;
  double time = 0;
  std::optional<double> certificate_kept;  // plain SGD has none
  std::vector<Finding> findings;
  std::vector<std::string> card;
  std::optional<double> card_tolerance;
  std::vector<float> weights;  // by model and parameter

  [[nodiscard]] std::size_t models() const { return weights.size() / dimension; }
};

// At the run's best time unless another is given. `custom` is this program's own model, if it has
// one.
SavedRun load_run(const std::filesystem::path& folder, std::optional<double> time,
                  const CustomModel* custom);

}  // namespace shoal
