// A step without noise, which carries a density along: u'(y) = u(x) / det(dy/dx), where x moves to
// y. The logarithm of u is interpolated by cubics, which keeps its tails and is exact for a normal.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "cpu/memory.hpp"
#include "flow/grid_memory.hpp"
#include "flow/training_step.hpp"
#include "shoal/errors.hpp"

namespace shoal::flow {
namespace {

struct Jacobian {
  std::array<Point, kMostParameters> columns{Point{1, 0}, Point{0, 1}};

  [[nodiscard]] double determinant() const {
    return columns[0][0] * columns[1][1] - columns[1][0] * columns[0][1];
  }
  // The trace tells a step that overshoots in both directions from one that does in none.
  [[nodiscard]] bool keeps_order() const {
    return determinant() > 0 && columns[0][0] + columns[1][1] > 0;
  }
  [[nodiscard]] Point solve(const Point& y) const {
    return {(columns[1][1] * y[0] - columns[1][0] * y[1]) / determinant(),
            (columns[0][0] * y[1] - columns[0][1] * y[0]) / determinant()};
  }
};

// Interpolation along one axis, through four nodes or through the only one.
struct Stencil {
  std::size_t first = 0;
  std::size_t size = 1;
  std::array<double, 4> cubic{1};
  double offset = 0;  // from the first node, in spacings

  Stencil(const Axis& axis, double index) {
    if (axis.count == 1) return;
    const double start =
        std::clamp(std::floor(index) - 1, 0.0, static_cast<double>(axis.count - cubic.size()));
    const double s = offset = index - start;
    first = static_cast<std::size_t>(start);
    size = cubic.size();
    cubic = {-(s - 1) * (s - 2) * (s - 3) / 6, s * (s - 2) * (s - 3) / 2,
             -s * (s - 1) * (s - 3) / 2, s * (s - 1) * (s - 2) / 6};
  }
  [[nodiscard]] double linear(std::size_t i) const {
    return std::max(0.0, 1 - std::abs(offset - static_cast<double>(i)));
  }
};

class PlainTraining final : public TrainingStep {
 public:
  PlainTraining(const FlowPlan& plan, const Grid& grid, const Moves& moves, const Poll& poll)
      : grid_(grid), moves_(moves), poll_(poll), probe_(kProbeShare * plan.run.step().init_std) {
    require_grid_memory(static_cast<double>(grid.nodes() * moves.count() * sizeof(Arrival)),
                        cpu::free_memory(), "the training step");
    require_order_kept(start_law(plan, grid));
    arrivals_.reserve(grid.nodes() * moves.count());
    for (std::size_t node = 0; node < grid.nodes(); ++node) {
      poll(grid.share_before(node));
      for (std::uint32_t move = 0; move < moves.count(); ++move) add_arrival(node, move);
    }
  }

  Field after(const Field& law) override {
    poll_();
    Field logs(law.size());
    std::ranges::transform(law, logs.begin(), [](double mass) { return std::log(mass); });
    Field result(law.size());
    for (const Arrival& arrival : arrivals_) {
      result[arrival.node] += arrival.weight * mass_at(arrival.from, law, logs);
    }
    return result;
  }

  double step_kl(const Field& /*law*/) override { return kNoValue; }

 private:
  // Of the start's width: long enough for differences of a float32 gradient.
  static constexpr double kProbeShare = 0.01;

  struct Arrival {
    std::size_t node;
    Point from;  // as indices
    double weight;
  };

  [[nodiscard]] Jacobian jacobian_at(std::uint32_t move, const Point& x) const {
    Jacobian jacobian;
    for (std::size_t axis = 0; axis < grid_.dimension; ++axis) {
      const auto end_at = [&](double shift) {
        Point near = x;
        near.at(axis) += shift;
        return moves_.end_of(move, near);
      };
      const Point above = end_at(probe_);
      const Point below = end_at(-probe_);
      jacobian.columns.at(axis) = {(above[0] - below[0]) / (2 * probe_),
                                   (above[1] - below[1]) / (2 * probe_)};
    }
    return jacobian;
  }

  void require_order_kept(const Field& start) const {
    constexpr double kMostFolded = 1e-5;
    constexpr double kUnoccupied = 1e-12;
    double folded = 0;
    for (std::size_t node = 0; node < grid_.nodes(); ++node) {
      poll_();
      for (std::uint32_t move = 0; start[node] > kUnoccupied && move < moves_.count(); ++move) {
        if (!jacobian_at(move, grid_.point(node)).keeps_order()) {
          folded += start[node] / moves_.count();
        }
      }
    }
    if (folded <= kMostFolded) return;
    throw InputError(fmt::format("plain SGD's step overshoots for a share {:.2g} of the chains, "
                                 "and the flow follows only a step that keeps points in order",
                                 folded),
                     "Lower --eta or --init-std, or use --algorithm sgld");
  }

  // By Newton's method. A node that nothing on the grid moves to gets no mass.
  void add_arrival(std::size_t node, std::uint32_t move) {
    constexpr int kMostIterations = 30;
    constexpr double kTolerance = 1e-3;  // of the probe, which the last correction then squares
    const Point y = grid_.point(node);
    Point x = y;
    for (int iteration = 0; iteration < kMostIterations; ++iteration) {
      const Jacobian jacobian = jacobian_at(move, x);
      if (!jacobian.keeps_order()) return;
      const Point end = moves_.end_of(move, x);
      const Point change = jacobian.solve({y[0] - end[0], y[1] - end[1]});
      x = {x[0] + change[0], x[1] + change[1]};
      if (std::hypot(change[0], change[1]) > kTolerance * probe_) continue;
      const Point from{grid_.axes[0].index_of(x[0]), grid_.axes[1].index_of(x[1])};
      const auto inside = [&](std::size_t axis) {
        return from.at(axis) >= 0 &&
               from.at(axis) <= static_cast<double>(grid_.axes.at(axis).count - 1);
      };
      if (!inside(0) || !inside(1)) return;
      arrivals_.push_back({node, from, 1 / (jacobian_at(move, x).determinant() * moves_.count())});
      return;
    }
  }

  [[nodiscard]] double mass_at(const Point& index, const Field& masses, const Field& logs) const {
    // No peak that the grid resolves rises further above its nodes.
    constexpr double kMostOvershoot = 0.25;
    const Stencil along(grid_.axes[0], index[0]);
    const Stencil across(grid_.axes[1], index[1]);
    double cubic = 0;
    double linear = 0;
    double highest = -std::numeric_limits<double>::infinity();
    for (std::size_t i = 0; i < along.size; ++i) {
      for (std::size_t j = 0; j < across.size; ++j) {
        const std::size_t node = (along.first + i) * grid_.stride(0) + across.first + j;
        cubic += along.cubic[i] * across.cubic[j] * logs[node];
        linear += along.linear(i) * across.linear(j) * masses[node];
        highest = std::max(highest, logs[node]);
      }
    }
    // Beside a node without mass there is no logarithm.
    return std::isfinite(cubic) ? std::exp(std::min(cubic, highest + kMostOvershoot)) : linear;
  }

  const Grid& grid_;
  const Moves& moves_;
  const Poll& poll_;
  double probe_;
  std::vector<Arrival> arrivals_;
};

}  // namespace

std::unique_ptr<TrainingStep> make_plain_step(const FlowPlan& plan, const Grid& grid,
                                              const Moves& moves, const Poll& poll) {
  return std::make_unique<PlainTraining>(plan, grid, moves, poll);
}

}  // namespace shoal::flow
