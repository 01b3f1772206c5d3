#include "cpu/lock_step_worker.hpp"

#include <algorithm>
#include <bit>
#include <tuple>
#include <utility>
#include <vector>

#include "cpu/core_team.hpp"
#include "cpu/density_buffer.hpp"
#include "cpu/row_parts.hpp"
#include "cpu/score_tiles.hpp"
#include "shoal/backend/bytes.hpp"
#include "shoal/backend/external_source.hpp"
#include "shoal/lock_step/script.hpp"

namespace shoal {

template <class Archive>
void serialize(Archive& archive, Cursor<OneLane>& cursor) {
  for (auto* sum : {&cursor.ledger.theorem, &cursor.ledger.statistic, &cursor.ledger.path}) {
    archive(sum->value, sum->excess);
  }
  archive(cursor.ledger.loss, cursor.next_time, cursor.finite_steps);
}

namespace cpu {
namespace {

using lock_step::Act;

// Chains of one score fill the columns of a product together. A network fills them alone.
std::uint32_t group_chains(const Target& target, const Problem& problem) {
  if (problem.external() != nullptr) return external_chains(problem);
  if (problem.family() != Family::kScore || problem.batch != kAllRows ||
      problem.matrix->is_sparse()) {
    return 1;
  }
  return std::clamp<std::uint32_t>(2 * target.lanes, kMostScoreChains / 2, kMostScoreChains);
}

struct HostMemory {
  int gpu = -1;
  std::tuple<AlignedVector<float>, AlignedVector<std::uint32_t>> rooms;

  template <class Word>
  Word* room(std::size_t count) {
    auto& own = std::get<AlignedVector<Word>>(rooms);
    own.resize(std::max(own.size(), count));
    return own.data();
  }
  template <class Word>
  static void copy(WordRows<Word> to, WordRows<const Word> from, std::size_t rows,
                   std::size_t columns) {
    for (std::size_t row = 0; row < rows; ++row) {
      std::copy_n(from.first + row * from.stride, columns, to.first + row * to.stride);
    }
  }
  static void finish() {}
};

std::unique_ptr<GradientSource> source_for(const Target& target, const Problem& problem,
                                           unsigned threads) {
  if (problem.external() == nullptr) {
    return std::make_unique<RowParts>(target, problem, group_chains(target, problem), threads);
  }
  return std::make_unique<ExternalSource<HostMemory>>(problem, problem.host_setup(), HostMemory{});
}

class LockStepWorker final : public Worker, Pausable {
 public:
  LockStepWorker(const Target& target, const Problem& problem, unsigned threads)
      : target_(&target),
        problem_(&problem),
        algorithm_(Algorithms::make(problem.step)),
        setup_(problem.host_setup()),
        threads_(threads),
        capacity_(group_chains(target, problem)),
        writer_(problem, false),
        source_(source_for(target, problem, threads)),
        densities_(target, *problem.densities) {}

  Tally run(const Block& block, ProgressCallback& callback) override {
    begin(block.snapshot);
    for (auto unreported = static_cast<double>(done_); done_ < block.chains;) {
      const Block part = block.part(done_, capacity_, problem_->dimension);
      lay_out(part);
      if (step_ > 0) unreported += 1.0 * job_.group.chains * step_ / last_step();
      callback.report(std::exchange(unreported, 0), this);
      walk(callback);
      measure(callback);
      for (std::uint32_t chain = 0; chain < part.chains; ++chain) {
        densities_.add(job_.records.from_chain(chain), 1);
      }
      if (part.samples != nullptr) part.keep_samples(job_.records, problem_->times());
      done_ += part.chains;
    }
    tally_.densities = densities_.finish();
    return std::move(tally_);
  }

 private:
  // A change to what this holds needs a new label.
  template <class Archive>
  void state(Archive&& archive) {
    archive(done_, tally_, densities_, step_);
    if (step_ > 0) archive(weights_, values_, counts_, cursors_);
  }

  [[nodiscard]] std::size_t snapshot_bytes() const override {
    return job_.group.chains *
               Records::bytes_per_chain(problem_->weight_slots(), problem_->dimension) +
           2 * problem_->densities->tally_bytes();
  }

  [[nodiscard]] std::string snapshot() override {
    std::string bytes = lock_step_label(*target_);
    state([&](const auto&... parts) { bytes += encode(parts...); });
    return bytes;
  }

  void begin(std::string_view snapshot) {
    done_ = step_ = 0;
    tally_ = Tally(problem_->times());
    densities_.begin();
    const std::string label = lock_step_label(*target_);
    if (snapshot.starts_with(label)) state(Decoder(snapshot.substr(label.size())));
  }

  void lay_out(const Block& part) {
    const auto chains = static_cast<std::uint32_t>(part.chains);
    const std::uint32_t dimension = problem_->dimension;
    lock_step::Group group{.chains = chains,
                           .slots = lock_step::slots_of(*problem_),
                           .vector_floats = core_vector_floats(dimension),
                           .list_stride = lock_step::list_stride_of(*problem_)};
    const auto sized = [&](auto& array, std::size_t each) {
      array.resize(chains * each);
      return array.data();
    };
    group.vectors = sized(vectors_, group.stride());
    group.listed = sized(listed_, group.list_stride);
    job_ = {.algorithm = &algorithm_,
            .setup = &setup_,
            .records = {.weights = sized(weights_, Records::weights_per_chain(
                                                       problem_->weight_slots(), dimension)),
                        .values = sized(values_, Records::values_per_chain(problem_->times())),
                        .counts = sized(counts_, Records::counts_per_chain(problem_->times())),
                        .chains = chains,
                        .dimension = dimension,
                        .weight_stride = 1,
                        .chain_stride = dimension},
            .group = group,
            .cursors = sized(cursors_, 1),
            .first_chain = part.first_chain,
            .threads = threads_};
  }

  void play(Act act) {
    const lock_step::Script& script = writer_.script_of(act);
    tape_.resize(std::max(tape_.size(), std::size_t{script.sums} * job_.group.chains));
    job_.group.tape = tape_.data();
    job_.act = act;
    script.play(job_.group, *source_, [&](lock_step::Phase phase) {
      job_.phase = phase;
      target_->run_phase(job_);
    });
  }

  [[nodiscard]] std::uint32_t last_step() const {
    const std::uint32_t* stops = job_.records.stop(problem_->times() - 1);
    return *std::max_element(stops, stops + job_.group.chains);
  }

  void walk(ProgressCallback& callback) {
    const std::uint32_t chains = job_.group.chains;
    if (step_ == 0) play({Act::kStart});
    play({Act::kResume, step_});
    const std::uint32_t last = last_step();
    for_each_stretch(step_, last, steps_per_report(*problem_),
                     [&](std::uint32_t first, std::uint32_t end, double share) {
                       for (std::uint32_t step = first; step < end; ++step)
                         play({Act::kStep, step});
                       play({Act::kPause, end});
                       step_ = end < last ? end : 0;
                       callback.report(chains * share, step_ > 0 ? this : nullptr);
                     });
  }

  void measure(ProgressCallback& callback) {
    for (std::uint32_t time = 0; time < problem_->times(); ++time) {
      play({Act::kMeasure, time});
      for (std::uint32_t chain = 0; chain < job_.group.chains; ++chain) {
        tally_[time].merge(TimeTally::of_chain(job_.records.from_chain(chain), time));
      }
      callback.report(0);
    }
  }

  const Target* target_;
  const Problem* problem_;
  Algorithms::Any algorithm_;
  Setup setup_;
  unsigned threads_;
  std::uint32_t capacity_;
  lock_step::ScriptWriter writer_;
  std::unique_ptr<GradientSource> source_;
  PhaseJob job_;  // which points into the arrays below
  AlignedVector<float> vectors_;
  std::vector<float> tape_;
  std::vector<std::uint32_t> listed_;
  std::vector<float> weights_;
  std::vector<float> values_;
  std::vector<std::uint32_t> counts_;
  std::vector<Cursor<OneLane>> cursors_;
  DensityBuffer densities_;
  std::uint64_t done_ = 0;  // chains
  std::uint32_t step_ = 0;  // 0 unless a group is in mid-walk
  Tally tally_;
};

}  // namespace

std::uint32_t external_chains(const Problem& problem) {
  constexpr double kMostChains = 1024;
  constexpr double kFloats = 1 << 24;
  constexpr double kWork = 0x1p32;  // of one step, so that an interrupt need not wait long
  const double floats =
      1.0 * problem.dimension * (problem.weight_slots() + lock_step::slots_of(problem)) +
      static_cast<double>(lock_step::list_stride_of(problem));
  return std::bit_floor(static_cast<std::uint32_t>(
      std::clamp(std::min(kFloats / floats, kWork / problem.work_per_step()), 1.0, kMostChains)));
}

std::string lock_step_label(const Target& target) {
  return encode(std::string("cpu lock-step 1 ") + target.name);
}

std::size_t lock_step_bytes(const Target& target, const Problem& problem) {
  const std::uint32_t chains = group_chains(target, problem);
  const std::size_t words = lock_step::slots_of(problem) * core_vector_floats(problem.dimension) +
                            lock_step::list_stride_of(problem);
  return chains * Records::bytes_per_chain(problem.weight_slots(), problem.dimension) +
         (chains * words + RowParts::floats_for_each_thread(problem, chains)) * sizeof(float) +
         2 * problem.densities->tally_bytes();
}

std::unique_ptr<Worker> make_lock_step_worker(const Target& target, const Problem& problem,
                                              unsigned threads) {
  return std::make_unique<LockStepWorker>(target, problem, threads);
}

}  // namespace cpu
}  // namespace shoal
