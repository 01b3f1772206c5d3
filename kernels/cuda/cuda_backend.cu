// Sizes and drives the kernels. Tests compile this same file for the stand-in grid.
#include "cuda/cuda_backend.hpp"

#include <thrust/system_error.h>

#include <algorithm>
#include <new>
#include <string>
#include <utility>
#include <variant>

#include "cuda/device_memory.hpp"
#include "cuda/kernels.hpp"
#include "platform.hpp"
#include "shoal/errors.hpp"

namespace shoal::cuda {
namespace {

// Fewer threads than this finish a step no sooner, since they leave the card idle.
constexpr double kBusyThreads = 1 << 16;

struct ReadLastStop {
  Records records;
  std::uint32_t last_time;
  SHOAL_INLINE std::uint32_t operator()(std::uint32_t chain) const {
    return *records.from_chain(chain).stop(last_time);
  }
};

struct Larger {
  SHOAL_INLINE std::uint32_t operator()(std::uint32_t a, std::uint32_t b) const {
    return a < b ? b : a;
  }
};

struct ReadTally {
  Records records;
  std::uint32_t time;
  SHOAL_INLINE TimeTally operator()(std::uint32_t chain) const {
    return TimeTally::of_chain(records.from_chain(chain), time);
  }
};

struct MergeTallies {
  SHOAL_INLINE TimeTally operator()(TimeTally a, const TimeTally& b) const {
    a.merge(b);
    return a;
  }
};

// Thrust checks the status of each call that it makes, and throws.
template <class Work>
auto translating_errors(const Work& work) {
  try {
    return work();
  } catch (const std::bad_alloc& error) {
    throw SystemError(std::string("the GPU's memory ran out (") + error.what() + ")",
                      "Free the GPU, report fewer times with --points, or use --device cpu");
  } catch (const thrust::system_error& error) {
    throw SystemError(std::string("CUDA failed: ") + error.what(),
                      "Check the GPU with nvidia-smi, or use --device cpu");
  }
}

class CudaWorker final : public Worker {
 public:
  CudaWorker(const Problem& problem, const Limits& limits)
      : problem_(&problem),
        limits_(limits),
        setup_(problem.setup([this](const auto& table) { return tables_.upload(table); })) {}

  Tally run(const Block& block, Pulse& pulse) override {
    const auto run_recipe = [&](const auto& model, const auto& algorithm) {
      return with_regime(problem_->dimension(), [&](auto regime) {
        return run_wave(lay_out(regime, model, algorithm, block), block, pulse);
      });
    };
    return translating_errors(
        [&] { return std::visit(run_recipe, problem_->model, problem_->algorithm); });
  }

 private:
  template <class Regime, class Model, class Algorithm>
  Wave<Regime, Recipe<Model, Algorithm>> lay_out(Regime /*regime*/, const Model& model,
                                                 const Algorithm& algorithm, const Block& block) {
    const auto chains = static_cast<std::uint32_t>(block.chains);
    const std::uint32_t padded = (chains + kWarpThreads - 1) / kWarpThreads * kWarpThreads;
    const std::uint32_t times = problem_->times();
    const std::uint32_t dimension = problem_->dimension();
    // Neighbouring threads should touch neighbouring weights: other chains', or their own chain's.
    constexpr bool kByChain = Regime::kThreadsPerChain == 1;
    const std::uint32_t held = kByChain ? padded : chains;
    const Records records{
        .weights = weights_.at_least(held * Records::weights_per_chain(times, dimension)),
        .values = values_.at_least(held * Records::values_per_chain(times)),
        .counts = counts_.at_least(held * Records::counts_per_chain(times)),
        .chains = held,
        .dimension = dimension,
        .weight_stride = kByChain ? held : 1,
        .chain_stride = kByChain ? 1 : dimension};
    return {.recipe = {model, algorithm, setup_},
            .records = records,
            .cursors = cursors_.at_least(chains),
            .workspace = workspace_.at_least(chains * Regime::global_floats(dimension)),
            .first_chain = block.first_chain,
            .chains = chains};
  }

  template <class Regime, class Recipe>
  Tally run_wave(const Wave<Regime, Recipe>& wave, const Block& block, Pulse& pulse) {
    using ThisWave = Wave<Regime, Recipe>;
    const std::uint32_t threads = wave.chains * Regime::kThreadsPerChain;
    const auto run_kernel = [&](const auto& kernel) {
      launch(kernel, (threads + kBlockThreads - 1) / kBlockThreads,
             shared_bytes<Regime>(problem_->dimension()));
    };
    const std::uint32_t times = problem_->times();

    run_kernel(StartKernel<ThisWave>{wave});
    const std::uint32_t last =
        reducer_.over_chains(wave.chains, ReadLastStop{wave.records, times - 1}, 0U, Larger{});
    const double busy_chains = std::max<double>(threads, kBusyThreads) / Regime::kThreadsPerChain;
    const auto steps_per_launch = static_cast<std::uint32_t>(
        std::clamp(limits_.launch_work / (busy_chains * problem_->work_per_step()), 1.0, 1e6));
    for_each_stretch(last, steps_per_launch,
                     [&](std::uint32_t begin, std::uint32_t end, double share) {
                       run_kernel(AdvanceKernel<ThisWave>{wave, begin, end});
                       pulse.beat(wave.chains * share);
                     });

    Tally tally(times);
    for (std::uint32_t time = 0; time < times; ++time) {
      run_kernel(MeasureKernel<ThisWave>{wave, time});
      tally[time] = reducer_.over_chains(wave.chains, ReadTally{wave.records, time}, TimeTally{},
                                         MergeTallies{});
      pulse.beat(0);
    }
    if (block.samples != nullptr) keep_samples(wave.records, block);
    return tally;
  }

  void keep_samples(Records records, const Block& block) const {
    auto weights =
        weights_.download(std::size_t{problem_->times()} * records.dimension * records.chains);
    records.weights = weights.data();
    block.keep_samples(records, problem_->times());
  }

  const Problem* problem_;
  Limits limits_;
  DeviceTables tables_;
  Setup setup_;  // points into tables_
  DeviceBuffer<float> weights_;
  DeviceBuffer<float> values_;
  DeviceBuffer<std::uint32_t> counts_;
  DeviceBuffer<Cursor<GpuLane>> cursors_;
  DeviceBuffer<float> workspace_;
  Reducer reducer_;
};

class CudaBackend final : public Backend {
 public:
  CudaBackend(DeviceInfo device, const Limits& limits)
      : device_(std::move(device)), limits_(limits) {}

  [[nodiscard]] DeviceInfo info() const override { return device_; }

  // A block is one wave.
  [[nodiscard]] std::uint64_t block_chains(const Problem& problem) const override {
    const std::uint32_t dimension = problem.dimension();
    const std::size_t workspace =
        with_regime(dimension, [&](auto regime) { return regime.global_floats(dimension); });
    const std::size_t bytes = Records::bytes_per_chain(problem.times(), dimension) +
                              sizeof(Cursor<GpuLane>) + workspace * sizeof(float);
    return std::clamp<std::uint64_t>(limits_.wave_bytes / bytes, 1, limits_.wave_chains);
  }

  [[nodiscard]] unsigned workers(const Problem& /*problem*/) const override { return 1; }

  [[nodiscard]] std::unique_ptr<Worker> make_worker(const Problem& problem) const override {
    return translating_errors([&] { return std::make_unique<CudaWorker>(problem, limits_); });
  }

 private:
  DeviceInfo device_;
  Limits limits_;
};

}  // namespace

bool is_built() { return true; }

std::unique_ptr<Backend> open_backend(const Limits& limits) {
  return std::make_unique<CudaBackend>(find_device(), limits);
}

}  // namespace shoal::cuda
