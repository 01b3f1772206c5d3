// Times at which to measure a Poissonized curve so that it is known in between, whichever times the
// user has asked for.
#pragma once

#include <functional>
#include <vector>

namespace shoal::flow {

class TimePanels {
 public:
  explicit TimePanels(double last_time);

  // Rising, and all inside the panels: at t = 0 a narrow start can make a curve all but infinite.
  [[nodiscard]] const std::vector<double>& nodes() const { return nodes_; }

  // The curve through these values at the nodes, a polynomial on each panel. It refers to this.
  [[nodiscard]] std::function<double(double)> curve(std::vector<double> values) const;

 private:
  std::vector<double> ends_;
  std::vector<double> nodes_;
};

}  // namespace shoal::flow
