// Checks this machine's back ends against exact values and against each other.
#include <fmt/core.h>

#include <cmath>
#include <vector>

#include "cpu/cpu_backend.hpp"
#include "engine/agreement.hpp"
#include "engine/pool.hpp"
#include "engine/simulate.hpp"
#include "stats/estimate.hpp"
#include "workflows/workflows.hpp"

namespace shoal {
namespace {

struct Check {
  std::string device;
  std::string name;
  std::optional<std::string> failure;
};

using CheckSink = std::function<void(const Check&)>;

using Failure = std::optional<std::string>;

// The third of the known answers that Philox's authors publish: digits of pi.
Failure check_philox(const cpu::Target& target) {
  const std::vector<Quad<std::uint32_t>> counters(
      target.lanes, {0x243F6A88U, 0x85A308D3U, 0x13198A2EU, 0x03707344U});
  std::vector<cpu::LaneProbe> results(target.lanes);
  target.probe(PhiloxKey::from_seed(0x299F31D0A4093822U), counters.data(), results.data());
  for (const auto& result : results) {
    if (result.philox != Quad<std::uint32_t>{0xD16CFE09U, 0x94FDCCEBU, 0x5001E420U, 0x24126EA1U}) {
      return fmt::format("the first word is {:#x}", result.philox[0]);
    }
  }
  return std::nullopt;
}

// Rows sqrt(d) e_i with targets sqrt(d) make F = |x - 1|^2 / 2.
RawTable bowl_table(std::uint32_t dimension) {
  RawTable table{.columns = Columns::numbered(dimension),
                 .features = std::vector<float>(std::size_t{dimension} * dimension),
                 .targets = std::vector(dimension, fmt::format("{}", std::sqrt(dimension))),
                 .lines = std::vector<std::size_t>(dimension)};
  for (std::size_t i = 0; i < dimension; ++i) {
    table.features[i * dimension + i] = std::sqrt(static_cast<float>(dimension));
  }
  return table;
}

struct BowlMeans {
  double grad_sq = 0;
  double kl_sgld = 0;
};

// In the bowl every coordinate stays Gaussian, so the means follow a recursion over the steps.
BowlMeans exact_bowl_means(const Step& step, double dimension, double time) {
  const double rho = 1 - step.gamma;
  const double slope = rho - step.eta;
  double mean = 0;
  double variance = std::pow(step.prior_std, 2);
  double bound = 0;
  double probability = std::exp(-time);
  BowlMeans exact;
  for (int k = 0; k < 100; ++k) {
    const double grad_sq = dimension * (variance + std::pow(mean - 1, 2));
    exact.grad_sq += probability * grad_sq;
    exact.kl_sgld += probability * bound;
    bound = rho * bound + (1 + rho) * grad_sq * std::pow(step.eta / step.sigma, 2) / 2;
    mean = slope * mean + step.eta;
    variance = slope * slope * variance + step.sigma * step.sigma;
    probability *= time / (k + 1);
  }
  return exact;
}

Failure check_bowl(const Backend& backend, std::uint32_t dimension) {
  constexpr double kTime = 8;
  constexpr double kStandardErrors = 5;
  const Settings settings{
      .preparation = {.prior_fraction = 0, .test_fraction = 0, .standardize = false, .bias = false},
      .model = "linear",
      .step = {.eta = 0.2, .sigma = 0.4, .lambda = 0.5},
      .batch = kAllRows,
      .chains = 200'000 / dimension,
      .times = {kTime}};
  const Plan plan = make_plan(settings, bowl_table(dimension));
  const TimeTally tally = simulate(backend, plan.problem, {0, plan.chains}).back();
  const BowlMeans exact = exact_bowl_means(plan.step(), dimension, kTime);
  for (const auto& [quantity, wanted] : {std::pair{Quantity::kGradSq, exact.grad_sq},
                                         std::pair{Quantity::kKlTheorem, exact.kl_sgld}}) {
    const Estimate got = estimate(tally, quantity);
    if (std::abs(got.mean - wanted) <= kStandardErrors * got.standard_error) continue;
    return fmt::format("{:g} +- {:g} should be {:g}", got.mean, got.standard_error, wanted);
  }
  return std::nullopt;
}

// One size for each way that a back end holds a chain.
std::vector<KernelChoice> sizes_of(const std::string& model) {
  if (model_named(model).hidden_layers) {
    return {{.model = model,
             .width = 3,
             .classes = 2,
             .hidden = {3},
             .activation = Activation::kRelu,
             .bias = true},
            {.model = model, .width = 37, .classes = 5, .hidden = {33, 9}, .bias = true},
            {.model = model, .width = 101, .hidden = {70}, .grouped = true}};
  }
  std::vector<KernelChoice> sizes;
  for (const std::uint32_t width : {2U, 3U, 7U, 13U, 31U, 70U, 1601U})
    sizes.push_back({.model = model, .width = width, .grouped = width == 3 || width == 70});
  return sizes;
}

Failure check_agreement(const Backend& backend, const Backend& reference,
                        const std::string& model) {
  for (KernelChoice size : sizes_of(model)) {
    std::vector<KernelChoice> choices = with_other_algorithms(size);
    for (const std::uint32_t batch : {kAllRows, 1U, 9U}) {
      size.batch = batch;
      size.clips = size.centred = batch == 9;
      size.ledger_batches = batch == 9 ? 4 : 1;
      choices.push_back(size);
    }
    // The algorithms share their gradient source, so in lock step the sizes share the algorithms.
    for (std::size_t i = size.width % 3, fused = choices.size(); i < fused; i += 3) {
      choices.push_back(choices[i]);
      choices.back().engine = EngineChoice::kLockStep;
      choices.back().sparse = i % 2 == 1;
    }
    for (const KernelChoice& choice : choices) {
      const Problem problem = probe_problem(choice);
      const std::uint64_t chains = problem.dimension > 1000 ? 5 : 37;
      if (const auto mismatch = find_lasting_mismatch(backend, reference, problem, chains)) {
        return fmt::format("for {} with {} parameters in the {} engine, {}", choice.algorithm,
                           problem.dimension,
                           kEngineNames.at(static_cast<std::size_t>(choice.engine)), *mismatch);
      }
    }
  }
  return std::nullopt;
}

void check_backend(const Backend& backend, const CheckSink& sink) {
  const std::string device = backend.info().name;
  for (const std::uint32_t dimension : {2U, 40U}) {
    sink({device, fmt::format("least squares in {} dimensions meets its exact means", dimension),
          check_bowl(backend, dimension)});
  }
  const auto reference =
      cpu::open_backend(*cpu::supported_targets().back(), cpu::available_threads());
  if (reference->info().name == device) return;
  for (const ModelDescriptor& model : Models::kDescriptors) {
    sink({device, fmt::format("{} chains agree with the portable code", model.name),
          check_agreement(backend, *reference, std::string(model.name))});
  }
}

}  // namespace

bool workflows::selftest(const Call& call) {
  const Device device = open_device(call.request().settings.device);  // of this rank alone
  call.warn(device.warnings);
  int passed = 0;
  int failed = 0;
  const CheckSink sink = [&](const Check& check) {
    ++(check.failure ? failed : passed);
    call.say(fmt::format("{:<6} {}: {}{}\n", check.failure ? "FAILED" : "ok", check.device,
                         check.name, check.failure ? ": " + *check.failure : ""));
  };
  for (const cpu::Target* target : cpu::supported_targets()) {
    const auto backend = cpu::open_backend(*target, cpu::available_threads());
    sink({backend->info().name, "Philox gives its known answer", check_philox(*target)});
    check_backend(*backend, sink);
  }
  if (device.reference) {
    for (const Backend* gpu : members_of(*device.backend)) check_backend(*gpu, sink);
  } else {
    call.say(fmt::format("No GPU was checked{}.\n",
                         device.why_no_gpu.empty() ? "" : ": " + device.why_no_gpu));
  }
  call.say(fmt::format("{} passed, {} failed\n", passed, failed));
  return failed == 0;
}

}  // namespace shoal
