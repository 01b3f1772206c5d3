#include "flow/time_panels.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

namespace shoal::flow {
namespace {

// Gauss and Legendre's, on [-1, 1].
constexpr std::array kNodes{-0.906179845938664, -0.5384693101056831, 0.0, 0.5384693101056831,
                            0.906179845938664};
constexpr double kFirstPanel = 1.0 / 256;

}  // namespace

TimePanels::TimePanels(double last_time) {
  double start = 0;
  while (start < last_time) {
    // Early curves go as t ln t. Later ones have no feature narrower than the clock's deviation.
    const double width = std::max(kFirstPanel, std::min(2 * start, std::sqrt(start)));
    ends_.push_back(start + 1.1 * width < last_time ? start + width : last_time);
    for (const double node : kNodes) {
      nodes_.push_back(std::lerp(start, ends_.back(), (node + 1) / 2));
    }
    start = ends_.back();
  }
}

std::function<double(double)> TimePanels::curve(std::vector<double> values) const {
  return [this, values = std::move(values)](double time) {
    const std::size_t panel =
        std::lower_bound(ends_.begin(), ends_.end() - 1, time) - ends_.begin();
    const double start = panel == 0 ? 0 : ends_[panel - 1];
    const double x = 2 * (time - start) / (ends_[panel] - start) - 1;
    double sum = 0;
    for (std::size_t i = 0; i < kNodes.size(); ++i) {
      double term = values[panel * kNodes.size() + i];
      for (const double other : kNodes) {
        if (other != kNodes.at(i)) term *= (x - other) / (kNodes.at(i) - other);
      }
      sum += term;
    }
    return sum;
  };
}

}  // namespace shoal::flow
