#include "cpu/fused_worker.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>
#include <string>
#include <utility>

#include "cpu/core_team.hpp"
#include "cpu/density_buffer.hpp"
#include "cpu/wide_team.hpp"
#include "shoal/backend/bytes.hpp"

namespace shoal::cpu {
namespace {

constexpr double kSortingWorkPerTime = 64;

std::uint32_t chains_at_once(const Target& target, const Problem& problem) {
  return problem.family() == Family::kScore ? target.lanes : 1;
}

std::size_t workspace_floats(const Target& target, const Problem& problem) {
  if (problem.family() != Family::kScore) return core_workspace_floats(problem.host_setup());
  return std::size_t{target.lanes} * kWideTeamVectors * row_stride(problem.dimension);
}

// Writes the chains' numbers in the order of their steps, ties as they come. Clocks differ by about
// the root of their mean, so counting beats comparing.
void sort_by_steps(std::uint64_t first_chain, std::span<const std::uint32_t> steps,
                   std::span<std::uint64_t> chains) {
  const auto [fewest, most] = std::ranges::minmax(steps);
  std::vector<std::size_t> places(std::size_t{most - fewest} + 1);
  for (const std::uint32_t own : steps) ++places[own - fewest];
  std::exclusive_scan(places.begin(), places.end(), places.begin(), std::size_t{0});
  for (std::size_t i = 0; i < steps.size(); ++i)
    chains[places[steps[i] - fewest]++] = first_chain + i;
}

class FusedWorker final : public Worker, Pausable {
 public:
  FusedWorker(const Target& target, const Problem& problem, unsigned threads)
      : target_(&target),
        problem_(&problem),
        model_(Models::make(problem.model)),
        algorithm_(Algorithms::make(problem.step)),
        lanes_(chains_at_once(target, problem)),
        threads_(threads),
        weights_(lanes_ * Records::weights_per_chain(problem.weight_slots(), problem.dimension)),
        values_(lanes_ * Records::values_per_chain(problem.times())),
        counts_(lanes_ * Records::counts_per_chain(problem.times())),
        workspace_(workspace_floats(target, problem)),
        densities_(target, *problem.densities) {}

  Tally run(const Block& block, ProgressCallback& callback) override {
    begin(block.snapshot);
    PackJob job = job_for(callback);
    const auto chains = running_order(block, job.setup);
    const auto live_lanes = [&] {
      return static_cast<std::uint32_t>(std::min<std::uint64_t>(lanes_, block.chains - done_));
    };
    const double walked = pause_.step == 0 ? 0 : 1.0 * pause_.step / pause_.last;
    for (double unreported = static_cast<double>(done_) + walked * live_lanes();
         done_ < block.chains; done_ += lanes_) {
      callback.report(std::exchange(unreported, 0), this);
      job.chains = &chains[done_];
      job.live_lanes = live_lanes();
      target_->run_pack(job);
      densities_.add(job.records, job.live_lanes);
      for (std::uint32_t lane = 0; block.samples != nullptr && lane < job.live_lanes; ++lane) {
        block.part(job.chains[lane] - block.first_chain, 1, problem_->dimension)
            .keep_samples(job.records.from_chain(lane), problem_->times());
      }
    }
    tally_.densities = densities_.finish();
    return std::move(tally_);
  }

 private:
  // A change to what this holds, or to the running order, needs a new label.
  template <class Archive>
  void state(Archive&& archive) {
    archive(done_, tally_, densities_, pause_.step, pause_.last, pause_.ledger, pause_.words);
    if (pause_.step > 0) archive(weights_, values_, counts_);
  }

  [[nodiscard]] std::size_t snapshot_bytes() const override {
    return fused_bytes(*target_, *problem_);
  }

  [[nodiscard]] std::string snapshot() override {
    std::string bytes = fused_label(*target_);
    state([&](const auto&... parts) { bytes += encode(parts...); });
    return bytes;
  }

  void begin(std::string_view snapshot) {
    done_ = 0;
    tally_ = Tally(problem_->times());
    pause_ = {};
    densities_.begin();
    const std::string label = fused_label(*target_);
    if (snapshot.starts_with(label)) state(Decoder(snapshot.substr(label.size())));
  }

  PackJob job_for(ProgressCallback& callback) {
    return {.model = &model_,
            .algorithm = &algorithm_,
            .setup = problem_->host_setup(),
            .records = {.weights = weights_.data(),
                        .values = values_.data(),
                        .counts = counts_.data(),
                        .chains = lanes_,
                        .dimension = problem_->dimension,
                        .weight_stride = lanes_,
                        .chain_stride = 1},
            .workspace = workspace_.data(),
            .threads = threads_,
            .callback = &callback,
            .block = this,
            .pause = &pause_,
            .steps_per_report = steps_per_report(*problem_),
            .tally = tally_.data()};
  }

  // A pack runs until its slowest clock stops, so chains with like clocks should share one. The
  // last chain repeats to fill the last pack.
  [[nodiscard]] std::vector<std::uint64_t> running_order(const Block& block,
                                                         const Setup& setup) const {
    const std::size_t lanes = lanes_;
    const std::size_t padded = (block.chains + lanes - 1) / lanes * lanes;
    std::vector<std::uint64_t> chains(padded);
    std::iota(chains.begin(), chains.end(), block.first_chain);
    const double idle_work = std::sqrt(problem_->clock.mean_steps) * problem_->work_per_step();
    if (lanes > 1 && idle_work > kSortingWorkPerTime * problem_->times()) {
      std::vector<std::uint32_t> steps(padded);
      for (std::size_t i = 0; i < padded; i += lanes) {
        target_->count_steps(setup, &chains[i], &steps[i]);
      }
      sort_by_steps(block.first_chain, std::span(steps).first(block.chains), chains);
    }
    std::ranges::fill(std::span(chains).subspan(block.chains), chains[block.chains - 1]);
    return chains;
  }

  const Target* target_;
  const Problem* problem_;
  Models::Any model_;
  Algorithms::Any algorithm_;
  std::uint32_t lanes_;
  unsigned threads_;
  AlignedVector<float> weights_;
  AlignedVector<float> values_;
  AlignedVector<std::uint32_t> counts_;
  AlignedVector<float> workspace_;
  DensityBuffer densities_;
  std::uint64_t done_ = 0;  // chains of the running order
  Tally tally_;
  PackPause pause_;
};

}  // namespace

std::string fused_label(const Target& target) {
  return encode(std::string("cpu 1 ") + target.name);
}

std::size_t fused_bytes(const Target& target, const Problem& problem) {
  return chains_at_once(target, problem) *
             Records::bytes_per_chain(problem.weight_slots(), problem.dimension) +
         workspace_floats(target, problem) * sizeof(float) + 2 * problem.densities->tally_bytes();
}

std::unique_ptr<Worker> make_fused_worker(const Target& target, const Problem& problem,
                                          unsigned threads) {
  return std::make_unique<FusedWorker>(target, problem, threads);
}

}  // namespace shoal::cpu
