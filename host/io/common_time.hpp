// The time at which runs are compared. Their best times will not do: a run that learns too little
// to pay for it is best at t = 0, untrained.
#pragma once

#include <algorithm>
#include <optional>
#include <vector>

namespace shoal {

class CommonTime {
 public:
  // A run's reported times, in order.
  void add(const std::vector<double>& times) {
    if (!shared_) shared_ = times;
    std::erase_if(*shared_, [&](double time) { return !std::ranges::binary_search(times, time); });
  }

  // The last that every run reports, unless that is the start.
  [[nodiscard]] std::optional<double> last() const {
    if (!shared_ || shared_->empty() || shared_->back() == 0) return std::nullopt;
    return shared_->back();
  }

 private:
  std::optional<std::vector<double>> shared_;
};

}  // namespace shoal
