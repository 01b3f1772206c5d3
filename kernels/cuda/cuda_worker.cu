// A snapshot of another back end or layout cannot be read, so its block starts again.
#include "cuda/cuda_worker.hpp"

#include <thrust/fill.h>
#include <thrust/system_error.h>

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "cuda/lock_step.hpp"
#include "cuda/wave_memory.hpp"
#include "platform.hpp"
#include "shoal/backend/bytes.hpp"

namespace shoal::cuda {
namespace {

// What a block has to show so far. All but the last of its waves are whole units.
struct BlockState {
  std::uint64_t done = 0;  // chains, which the tally and the densities hold
  std::vector<TimeTally> tally;
  std::vector<std::uint32_t> cell_counts;
  std::vector<double> moment_sums;
  std::vector<PausedWave> paused;  // the chains that follow those, the last first
};

template <class Archive>
void serialize(Archive& archive, BlockState& state) {
  archive(state.done, state.tally, state.cell_counts, state.moment_sums, state.paused);
}

template <class Work>
auto with_system_errors(const Work& work) {
  try {
    return work();
  } catch (const thrust::system_error& error) {
    throw SystemError(std::string("CUDA failed: ") + error.what(),
                      "Check the GPU with nvidia-smi, or use --device cpu");
  }
}

class CudaWorker final : public Worker, Pausable {
 public:
  CudaWorker(unsigned gpu, const Problem& problem, const Limits& limits, unsigned workers)
      : gpu_(gpu),
        problem_(&problem),
        launcher_(&launcher_of(problem)),
        sizes_(worker_sizes(problem, limits, card_sizes())),
        shape_(wave_shape(problem, sizes_.layout)),
        largest_snapshot_(limits.largest_snapshot),
        wave_units_(sizes_.wave_units(std::min(free_device_bytes(), limits.most_bytes) / workers)),
        tables_(gpu),
        setup_(problem.setup([this](const auto& table) { return tables_.upload(table); })),
        grid_(problem.densities->view([this](const auto& table) { return tables_.upload(table); })),
        cell_counts_(zeros<std::uint32_t>(gpu, grid_.times * grid_.cells())),
        moment_sums_(zeros<double>(gpu, grid_.times * grid_.sums())) {}

  // The callback takes its snapshots within this call.
  Tally run(const Block& block, ProgressCallback& callback) override {
    return with_system_errors([&] { return run_block(block, callback); });
  }

 private:
  Tally run_block(const Block& block, ProgressCallback& callback) {
    choose_device(gpu_);
    begin(block);
    callback.report(static_cast<double>(state_.done));
    while (state_.done < block.chains) {
      const Wave wave = next_wave(block);
      walk(wave, callback);
      measure(wave, callback);
      add_up(wave, block.part(state_.done, wave.records.chains, problem_->dimension));
      state_.done += std::exchange(running_, {}).chains;
      if (state_.done < block.chains) callback.report(0, this);
    }
    download_densities();
    Tally tally(state_.tally.begin(), state_.tally.end());
    tally.densities = {{state_.cell_counts.begin(), state_.cell_counts.end()},
                       std::move(state_.moment_sums)};
    return tally;
  }

  // A change to BlockState, or to what the kernels keep between launches, needs a new number.
  [[nodiscard]] std::string label_of(const Block& block, std::uint32_t unit_chains) const {
    return "cuda 1 " +
           encode(block.first_chain, block.chains, unit_chains, sizes_.layout.threads_per_chain);
  }

  void begin(const Block& block) {
    label_ = label_of(block, sizes_.unit_chains);
    running_ = {};
    in_lock_step_ = sizes_.in_lock_step(block.chains);
    if (auto saved = read_snapshot(block)) {
      state_ = std::move(*saved);
      thrust::copy(state_.cell_counts.begin(), state_.cell_counts.end(), cell_counts_.begin());
      thrust::copy(state_.moment_sums.begin(), state_.moment_sums.end(), moment_sums_.begin());
    } else {
      state_ = {.tally = std::vector<TimeTally>(problem_->times())};
      thrust::fill(cell_counts_.begin(), cell_counts_.end(), 0);
      thrust::fill(moment_sums_.begin(), moment_sums_.end(), 0);
    }
  }

  [[nodiscard]] std::optional<BlockState> read_snapshot(const Block& block) const {
    // Other units change only roundings.
    bool is_ours = false;
    for (std::uint32_t unit = 1; unit <= kLargestUnit; unit *= 2) {
      is_ours = is_ours || block.snapshot.starts_with(encode(label_of(block, unit)));
    }
    if (!is_ours) return std::nullopt;
    std::string label;
    BlockState saved;
    try {
      Decoder{block.snapshot}(label, saved);
    } catch (const SystemError&) {
      return std::nullopt;
    }
    std::uint64_t chains = saved.done;
    for (const PausedWave& wave : saved.paused) {
      if (!wave.has_shape(shape_)) return std::nullopt;
      chains += wave.progress.chains;
    }
    const bool fits = chains <= block.chains && saved.tally.size() == problem_->times() &&
                      saved.cell_counts.size() == cell_counts_.size() &&
                      saved.moment_sums.size() == moment_sums_.size();
    return fits ? std::optional(std::move(saved)) : std::nullopt;
  }

  [[nodiscard]] std::size_t paused_bytes() const {
    std::size_t chains = running_.chains;
    for (const PausedWave& wave : state_.paused) chains += wave.progress.chains;
    return chains * sizes_.saved_bytes;
  }

  [[nodiscard]] bool saves_paused() const { return paused_bytes() <= largest_snapshot_; }

  [[nodiscard]] std::size_t snapshot_bytes() const override {
    return problem_->densities->tally_bytes() + problem_->times() * sizeof(TimeTally) +
           (saves_paused() ? paused_bytes() : 0);
  }

  [[nodiscard]] std::string snapshot() override {
    choose_device(gpu_);
    download_densities();
    BlockState saved{state_.done, state_.tally, state_.cell_counts, state_.moment_sums};
    if (saves_paused()) {
      saved.paused = state_.paused;
      if (running_.chains > 0) saved.paused.push_back(memory_->pause(running_));
    }
    return encode(label_, saved);
  }

  void download_densities() {
    state_.cell_counts = download(raw(cell_counts_), cell_counts_.size());
    state_.moment_sums = download(raw(moment_sums_), moment_sums_.size());
  }

  void release_memory() {
    lock_step_.reset();
    memory_.reset();
  }

  // Returns how many of the wanted chains fit. Another program may have taken what was free.
  std::uint32_t make_room(std::uint64_t wanted) {
    while (true) {
      const auto chains = static_cast<std::uint32_t>(
          std::min(wanted, std::uint64_t{wave_units_} * sizes_.unit_chains));
      try {
        if (!memory_ || chains > memory_->capacity()) {
          release_memory();  // first, to keep the peak low
          memory_ = std::make_unique<WaveMemory>(gpu_, *problem_, sizes_, chains);
        }
        if (in_lock_step_.any() && !lock_step_) {
          lock_step_ =
              std::make_unique<LockStep>(gpu_, *problem_, sizes_, setup_, memory_->capacity());
        }
        return chains;
      } catch (const OutOfDeviceMemory&) {
        const bool held_more = memory_ && memory_->capacity() > chains;
        release_memory();
        if (held_more) continue;
        if (chains <= sizes_.unit_chains) throw;
        wave_units_ = static_cast<std::uint32_t>(groups_of(sizes_.unit_chains, chains) / 2);
      }
    }
  }

  Wave next_wave(const Block& block) {
    const bool resumes = !state_.paused.empty();
    const std::uint32_t chains =
        make_room(resumes ? state_.paused.back().progress.chains : block.chains - state_.done);
    const Wave wave = memory_->lay_out(setup_, block.first_chain + state_.done, chains);
    if (resumes) {
      resume(chains);
    } else {
      start(wave);
    }
    return wave;
  }

  void start(const Wave& wave) {
    const std::uint32_t chains = wave.records.chains;
    if (in_lock_step_.steps) {
      lock_step_->launch(wave, Start{}, {});
    } else {
      launcher_->launch(*problem_, wave, Start{});
    }
    // Not thrust::reduce, which throws from a destructor if the card has failed meanwhile.
    const auto stops = download(wave.records.stop(problem_->times() - 1), chains);
    running_ = {.chains = chains, .last_step = std::ranges::max(stops)};
  }

  // A wave that paused when more memory was free goes on as several.
  void resume(std::uint32_t chains) {
    if (const std::uint32_t all = state_.paused.back().progress.chains; all > chains) {
      const PausedWave whole = std::move(state_.paused.back());
      state_.paused.pop_back();
      for (std::uint32_t part = (all - 1) / chains + 1; part-- > 0;) {
        state_.paused.push_back(
            whole.part(shape_, part * chains, std::min(chains, all - part * chains)));
      }
    }
    memory_->restore(state_.paused.back());
    running_ = state_.paused.back().progress;
    state_.paused.pop_back();
  }

  void launch_pass(Wave wave, const Pass& pass, double chain_work, bool in_lock_step,
                   ProgressCallback& callback) {
    if (in_lock_step) return lock_step_->launch(wave, pass, [&] { callback.report(0, this); });
    wave.loads = wave.records.chains * chain_work / sizes_.launch_work();
    launcher_->launch(*problem_, wave, pass);
  }

  void walk(const Wave& wave, ProgressCallback& callback) {
    double unreported = running_.step == 0 ? 0 : 1.0 * running_.step / running_.last_step;
    const std::uint32_t at_once =
        sizes_.at_once(running_.chains, sizes_.step_work, in_lock_step_.steps);
    for_each_stretch(running_.step, running_.last_step, at_once,
                     [&](std::uint32_t begin, std::uint32_t end, double share) {
                       launch_pass(wave, Advance{begin, end}, (end - begin) * sizes_.step_work,
                                   in_lock_step_.steps, callback);
                       finish_launches();
                       running_.step = end;
                       callback.report(running_.chains * (share + std::exchange(unreported, 0)),
                                       this);
                     });
  }

  void measure(const Wave& wave, ProgressCallback& callback) {
    const std::uint32_t at_once =
        sizes_.at_once(running_.chains, sizes_.measure_work, in_lock_step_.measures);
    while (running_.measured < problem_->times()) {
      launch_pass(wave, Measure{running_.measured}, sizes_.measure_work, in_lock_step_.measures,
                  callback);
      if (++running_.measured % at_once != 0) continue;
      finish_launches();
      callback.report(0, this);
    }
  }

  void add_up(const Wave& wave, const Block& part) {
    const std::uint32_t times = problem_->times();
    Records records = wave.records;
    tally_densities({.grid = grid_,
                     .records = records,
                     .chunk_chains = sizes_.chunk_chains,
                     .chunk_sums = raw(memory_->chunk_sums),
                     .counts = raw(cell_counts_),
                     .sums = raw(moment_sums_)},
                    sizes_.launch_work());
    tally_units(records, times, sizes_.unit_chains, raw(memory_->tallies));
    const auto tallies =
        download(raw(memory_->tallies), groups_of(sizes_.unit_chains, records.chains) * times);
    for (std::size_t i = 0; i < tallies.size(); ++i) state_.tally[i % times].merge(tallies[i]);
    if (part.samples == nullptr) return;
    auto weights =
        download(records.weights, std::size_t{times} * records.dimension * records.chains);
    records.weights = weights.data();
    auto values = download(records.values, Records::values_per_chain(times) * records.chains);
    records.values = values.data();
    part.keep_samples(records, times);
  }

  unsigned gpu_;
  const Problem* problem_;
  const Launcher* launcher_;
  Sizes sizes_;
  WaveShape shape_;
  std::size_t largest_snapshot_;
  std::uint32_t wave_units_;
  DeviceTables tables_;
  Setup setup_;  // these two point into tables_
  DensityGrid grid_;
  DeviceVector<std::uint32_t> cell_counts_;  // these two are a block's, and newer than state_'s
  DeviceVector<double> moment_sums_;
  std::unique_ptr<WaveMemory> memory_;
  std::unique_ptr<LockStep> lock_step_;  // once a block has needed it
  InLockStep in_lock_step_;
  std::string label_;
  BlockState state_;
  WaveProgress running_;  // of the wave on the device, or with no chains
};

}  // namespace

Sizes worker_sizes(const Problem& problem, const Limits& limits, const CardSizes& card) {
  Sizes sizes(problem, limits, card);
  if (sizes.in_lock_step(1).any()) {
    sizes.table_bytes += static_cast<double>(LockStep::source_bytes(problem, sizes));
    sizes.unit_bytes += static_cast<double>(sizes.unit_chains * LockStep::chain_bytes(problem));
  }
  return sizes;
}

std::unique_ptr<Worker> make_cuda_worker(unsigned gpu, const Problem& problem, const Limits& limits,
                                         unsigned workers) {
  choose_device(gpu);
  return with_system_errors(
      [&] { return std::make_unique<CudaWorker>(gpu, problem, limits, workers); });
}

}  // namespace shoal::cuda
