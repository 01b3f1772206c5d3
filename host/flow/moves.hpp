// Where the training step takes a point before any noise is added.
#pragma once

#include <cstdint>
#include <vector>

#include "config/step.hpp"
#include "flow/grid.hpp"
#include "shoal/backend/problem.hpp"

namespace shoal::flow {

// The problem must outlive it.
class Moves {
 public:
  Moves(const Problem& problem, const Step& step);

  // Equally likely moves: one for a full batch, and otherwise one for each training row.
  [[nodiscard]] std::uint32_t count() const;
  // A step is the mean of so many of them, drawn with replacement.
  [[nodiscard]] std::uint32_t draws() const { return setup_.batch == kAllRows ? 1 : setup_.batch; }

  // (1 - gamma) x - eta g, with g clipped.
  [[nodiscard]] Point end_of(std::uint32_t move, const Point& x) const;
  [[nodiscard]] std::vector<Point> ends_from(const Point& x) const;

 private:
  [[nodiscard]] Point row_gradient(std::uint32_t row, const Point& x) const;

  Models::Any model_;
  Setup setup_;
  double gamma_;
  double eta_;
};

}  // namespace shoal::flow
