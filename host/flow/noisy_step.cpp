// A noisy step, as the law of its end from each node. Nodes that no mass reaches cost nothing.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "cpu/memory.hpp"
#include "flow/grid_memory.hpp"
#include "flow/noise.hpp"
#include "flow/training_step.hpp"
#include "shoal/errors.hpp"

namespace shoal::flow {
namespace {

constexpr double kNegligibleMass = 1e-22;
// So much may be dropped, as lost mass, at a node whose step would take too long to work out.
constexpr double kDroppableMass = 1e-9;

using Strips = std::array<Strip, kMostParameters>;

// The even mixture of laws with independent coordinates.
Patch mixture_of(const std::vector<Strips>& parts, std::size_t count) {
  if (parts.empty()) return {};
  Patch patch;
  for (std::size_t axis = 0; axis < kMostParameters; ++axis) {
    std::size_t first = parts[0].at(axis).first;
    std::size_t end = first;
    for (const Strips& part : parts) {
      first = std::min(first, part.at(axis).first);
      end = std::max(end, part.at(axis).first + part.at(axis).values.size());
    }
    patch.first.at(axis) = first;
    patch.size.at(axis) = end - first;
  }
  patch.values.resize(patch.size[0] * patch.size[1]);
  for (const auto& [along, across] : parts) {
    for (std::size_t i = 0; i < along.values.size(); ++i) {
      const std::size_t row = along.first - patch.first[0] + i;
      add_scaled(&patch.values[row * patch.size[1] + across.first - patch.first[1]],
                 along.values[i] / static_cast<double>(count), across.values);
    }
  }
  return patch;
}

class NoisyTraining final : public TrainingStep {
 public:
  NoisyTraining(const FlowPlan& plan, const Grid& grid, const Moves& moves, const PriorStep& prior,
                const Poll& poll)
      : step_(plan.run.step()),
        laplace_(plan.has_laplace_noise()),
        grid_(grid),
        moves_(moves),
        prior_(prior),
        poll_(poll),
        from_(grid.nodes()) {}

  Field after(const Field& law) override {
    Field result(grid_.nodes());
    for_each_source(law, [&](double mass, const Source& source) {
      const auto& [first, size, values] = source.ends;
      if (values.empty()) return;
      // Rows that span the grid, as those of a line do, follow each other in memory.
      const std::size_t run = size[1] == grid_.stride(0) ? values.size() : size[1];
      double* to = &result[first[0] * grid_.stride(0) + first[1]];
      for (std::size_t row = 0; row * run < values.size(); ++row) {
        add_scaled(to + row * grid_.stride(0), mass, {&values[row * run], run});
      }
    });
    if (laplace_) add_laplace_noise(grid_, step_.sigma, result);
    result.push_back(0);
    return result;
  }

  double step_kl(const Field& law) override {
    double sum = 0;
    for_each_source(law, [&](double mass, const Source& source) { sum += mass * source.kl; });
    return sum;
  }

 private:
  struct Source {
    Patch ends;  // before the noise, if that is Laplace's
    double kl = 0;
    enum class State : std::uint8_t { kUnknown, kKnown, kTooCostly } state = State::kUnknown;
  };

  template <class Visit>
  void for_each_source(const Field& law, const Visit& visit) {
    const Field masses = grid_.node_masses(law);
    for (std::size_t node = 0; node < masses.size(); ++node) {
      if (masses[node] < kNegligibleMass) continue;
      Source& source = from_[node];
      if (source.state == Source::State::kUnknown) source = work_out(node);
      if (source.state == Source::State::kTooCostly && masses[node] > kDroppableMass) {
        throw InputError(
            fmt::format("the noise of --batch {} dwarfs the step's own, {:g}, where the chains go, "
                        "and its law would take too long to work out",
                        moves_.draws(), step_.sigma),
            "Give --batch full or --batch 1, lower --eta, or narrow the start");
      }
      visit(masses[node], source);
    }
  }

  Source work_out(std::size_t node) {
    poll_(grid_.share_before(node));
    const Point x = grid_.point(node);
    const std::vector<Point> ends = moves_.ends_from(x);
    auto law =
        moves_.draws() == 1 ? one_draw(ends) : batch_law(grid_, ends, moves_.draws(), step_.sigma);
    if (!law) return {.state = Source::State::kTooCostly};
    stored_bytes_ += static_cast<double>(law->values.size() * sizeof(double));
    require_grid_memory(stored_bytes_, free_bytes_, "the training step");
    const double kl = laplace_ ? laplace_kl(x, ends) : prior_.kl_of(*law, node);
    return {std::move(*law), kl, Source::State::kKnown};
  }

  [[nodiscard]] Patch one_draw(const std::vector<Point>& ends) const {
    std::vector<Strips> parts;
    for (const Point& end : ends) {
      Strips part{Strip{}, Strip{0, {1.0}}};
      for (std::size_t i = 0; i < grid_.dimension; ++i) {
        const Axis& axis = grid_.axes.at(i);
        part.at(i) = laplace_ ? point_strip(axis, end.at(i))
                              : normal_strip(axis, end.at(i), step_.sigma, kNormalBulk);
      }
      if (!part[0].values.empty() && !part[1].values.empty()) parts.push_back(std::move(part));
    }
    return mixture_of(parts, ends.size());
  }

  // Exact for one move. For several, the mean of theirs bounds that of their mixture.
  [[nodiscard]] double laplace_kl(const Point& x, const std::vector<Point>& ends) const {
    double sum = 0;
    for (const Point& end : ends) {
      for (std::size_t i = 0; i < grid_.dimension; ++i) {
        const double shift = std::abs(end.at(i) - (1 - step_.gamma) * x.at(i)) / step_.sigma;
        sum += shift + std::expm1(-shift);
      }
    }
    return sum / static_cast<double>(ends.size());
  }

  Step step_;
  bool laplace_;
  const Grid& grid_;
  const Moves& moves_;
  const PriorStep& prior_;
  const Poll& poll_;
  std::vector<Source> from_;
  double free_bytes_ = cpu::free_memory();
  double stored_bytes_ = 0;
};

}  // namespace

std::unique_ptr<TrainingStep> make_noisy_step(const FlowPlan& plan, const Grid& grid,
                                              const Moves& moves, const PriorStep& prior,
                                              const Poll& poll) {
  return std::make_unique<NoisyTraining>(plan, grid, moves, prior, poll);
}

}  // namespace shoal::flow
