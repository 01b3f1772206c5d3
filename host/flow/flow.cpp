#include "flow/flow.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <optional>

#include "base/stopwatch.hpp"
#include "cpu/memory.hpp"
#include "engine/device.hpp"
#include "engine/warm_start.hpp"
#include "flow/choose_grid.hpp"
#include "flow/flow_curves.hpp"
#include "flow/grid_memory.hpp"
#include "flow/poisson_mixer.hpp"
#include "flow/time_panels.hpp"
#include "plan/model_plan.hpp"
#include "shoal/errors.hpp"

namespace shoal::flow {
namespace {

constexpr double kLeastPosteriorWeight = 1e-22;
// At t = 0 a point start has no density, and the terms of the rate are limits from this side.
constexpr double kFirstInstant = 1e-12;

// The reported times, the panels' nodes and 0, each once.
std::vector<double> measured_times(const FlowPlan& plan, const TimePanels& panels) {
  std::vector<double> times{0};
  std::ranges::merge(plan.run.times, panels.nodes(), std::back_inserter(times));
  times.erase(std::unique(times.begin(), times.end()), times.end());
  return times;
}

void require_room_for_laws(const FlowPlan& plan, const Grid& grid, std::size_t measured) {
  constexpr double kMostOpenTimes = 500;   // beside the reported ones
  constexpr double kCopiesOfReported = 6;  // two laws, and twice more on their way to the file
  const double laws = kCopiesOfReported * static_cast<double>(plan.run.times.size()) +
                      std::min(2 * static_cast<double>(measured), kMostOpenTimes);
  require_grid_memory(laws * static_cast<double>(grid.nodes() * sizeof(double)), cpu::free_memory(),
                      "the densities");
}

double roughness_of(const Grid& grid, const Field& law) {
  Point sums{};
  for (std::size_t axis = 0; axis < grid.dimension; ++axis) {
    const std::size_t stride = grid.stride(axis);
    for (std::size_t node = 0; node < grid.nodes(); ++node) {
      const std::size_t index = grid.index(node, axis);
      if (index == 0 || index + 1 == grid.axes.at(axis).count) continue;
      sums.at(axis) += std::abs(law[node - stride] - 2 * law[node] + law[node + stride]);
    }
  }
  return std::max(sums[0], sums[1]);
}

double edge_height_of(const Grid& grid, const Field& law) {
  double edge = 0;
  for (std::size_t node = 0; node < grid.nodes(); ++node) {
    if (grid.is_edge(node)) edge = std::max(edge, law[node]);
  }
  return edge / std::max(std::ranges::max(law), kLeastMass);
}

Moment describe_laws(const FlowPlan& plan, const Grid& grid, const Laws& laws,
                     double earlier_edge_height) {
  Moment moment{.lost_mass = 1 - total(laws.posterior),
                .prior_lost_mass = 1 - total(laws.prior),
                .edge_height = std::max(earlier_edge_height, edge_height_of(grid, laws.posterior)),
                .roughness = roughness_of(grid, laws.posterior)};
  if (moment.holds_its_mass() && why_no_smoothness(plan).empty()) {
    const std::vector<double>& given = wasserstein_constants(plan.run.settings);
    moment.smoothness = smoothness_of(grid, laws, moment.edge_height,
                                      given.empty() ? std::nullopt : std::optional(given[0]));
  }
  return moment;
}

// Keeps the laws at the reported times in `result`, and tells `reached` of each time.
std::vector<Moment> follow_laws(const FlowPlan& plan, const Problem& problem,
                                const std::vector<double>& times, const Poll& poll,
                                const std::function<void(double)>& reached, FlowResult& result) {
  const Grid& grid = result.grid;
  const Moves moves(problem, plan.run.step());
  const PriorStep prior_step(plan, grid, poll);
  const auto training = plan.run.step().noise()
                            ? make_noisy_step(plan, grid, moves, prior_step, poll)
                            : make_plain_step(plan, grid, moves, poll);
  const bool point_start = plan.run.step().init_std == 0;
  std::vector<double> instants = times;
  for (double& time : instants) time = std::max(time, point_start ? kFirstInstant : 0);

  const auto polled = [&](auto& step) {
    return [&](const Field& law) {
      poll();
      return step.after(law);
    };
  };
  PoissonMixer posterior(start_law(plan, grid), polled(*training), instants, kLeastPosteriorWeight);
  const Field first_prior = first_prior_law(plan, grid);
  std::optional<PoissonMixer> moving;
  if (plan.prior == FlowPrior::kMoving) {
    moving.emplace(first_prior, polled(prior_step), instants, kLeastMass);
  }

  std::vector<Moment> moments;
  for (const double time : times) {
    Laws laws{posterior.next(), moving ? moving->next() : first_prior};
    const double edge_height = moments.empty() ? 0 : moments.back().edge_height;
    Moment& moment = moments.emplace_back(describe_laws(plan, grid, laws, edge_height));
    moment.time = time;
    if (moment.holds_its_mass()) {
      moment.terms = entropy_terms(laws, *training, prior_step, moving.has_value());
    }
    if (point_start && time == 0) moment.terms.kl = 0;
    if (std::ranges::binary_search(plan.run.times, time)) result.laws.push_back(std::move(laws));
    reached(time);
  }
  return moments;
}

}  // namespace

FlowResult solve_flow(const FlowPlan& plan, const FlowProgress& progress) {
  const Stopwatch stopwatch;
  Phase phase = Phase::kTabulating;
  double done = 0;
  const auto goes_on = [&](double /*chains_done*/) { return !progress || progress(phase, done); };
  const Poll poll{[&](double tabulated) {
    if (phase == Phase::kTabulating) done = std::max(done, tabulated);
    if (!goes_on(0)) throw Interrupted();
  }};
  const auto reached = [&](double time) {
    phase = Phase::kStepping;
    done = time > 0 ? time / plan.run.times.back() : 0;
    poll();
  };

  FlowResult result;
  const Device cpu = open_device({.kind = DeviceKind::kCpu});
  Problem problem = plan.run.problem;
  if (const auto& warm = plan.run.warm) {
    const std::vector<float> centre = train_centre(*cpu.backend, plan.run, *warm, goes_on);
    problem.reparameterization = centred_on(problem, centre);
    std::ranges::copy(centre, result.centre.begin());
  }
  result.grid = choose_grid(plan, problem, *cpu.backend, poll);

  const TimePanels panels(plan.run.times.back());
  const std::vector<double> times = measured_times(plan, panels);
  require_room_for_laws(plan, result.grid, times.size());
  const std::vector<Moment> moments = follow_laws(plan, problem, times, poll, reached, result);

  result.curves = flow_curves(plan, panels, moments);
  result.warnings = grid_warnings(plan, result.grid, moments);
  result.smoothness = smoothness_until(moments, times.back());
  result.theorem14 = judge_theorem14(plan, result.smoothness);
  result.proposition13 = judge_proposition13(plan, result.smoothness);
  result.seconds = stopwatch.seconds();
  return result;
}

}  // namespace shoal::flow
