// The last step from a row to a model's inputs: centring, and principal components
// (docs/methods/inputs.md).
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace shoal {

inline constexpr std::size_t kMostComponents = 1000;

struct Components {
  std::vector<float> centre;      // empty if rows stay as they are
  std::vector<float> directions;  // one after the other, or none to keep every feature
  float scale = 1;                // which gives the prior rows' inputs a mean square of 1

  [[nodiscard]] std::size_t outputs() const {
    return directions.empty() ? centre.size() : directions.size() / centre.size();
  }

  [[nodiscard]] std::vector<float> apply(std::span<const float> rows) const;
};

// More prior rows of this width would take too long, and add little.
std::size_t most_rows_for_components(std::size_t width);

// `count` is below the number of rows, and at most their width.
Components learn_components(std::span<const float> rows, std::size_t width,
                            std::optional<std::uint64_t> count, double whiten);

}  // namespace shoal
