// Cross-validation within the prior rows, which no bound counts.
#pragma once

#include <cstdint>
#include <vector>

#include "search/context.hpp"

namespace shoal::search {

inline constexpr std::uint32_t kFolds = 5;

// Sums over the rows of one class, or of all. Each draw has the weight 1.
struct Scores {
  double weight = 0;
  double risk = 0;
  double loss = 0;  // a smooth kin of the risk, which ranks models with less noise

  void operator+=(const Scores& other) {
    weight += other.weight;
    risk += other.risk;
    loss += other.loss;
  }
  [[nodiscard]] double mean(double Scores::* sum) const {
    return weight > 0 ? this->*sum / weight : 0;
  }
};

// By class under --balanced, and otherwise one each.
struct Validation {
  std::vector<Scores> unseen;
  std::vector<Scores> seen;  // on some of the rows that trained the model

  void operator+=(const Validation& other);
  // The mean over the classes.
  [[nodiscard]] double loss() const;
  // The hold-out bound, if it trained on so many draws, `growth` times its own, and were tested on
  // so many.
  [[nodiscard]] double forecast(double growth, double trained, double held_out, double delta) const;
};

// Trains without one fold of a plan's draws, and scores the model after each of these numbers of
// steps. Empty if it diverges.
std::vector<Validation> validate_on_fold(Context& context, const Backend& backend, const Plan& plan,
                                         const WarmStart& warm,
                                         const std::vector<std::uint64_t>& lengths,
                                         std::uint32_t fold);

}  // namespace shoal::search
