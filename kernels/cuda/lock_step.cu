#include "cuda/lock_step.hpp"

#include <algorithm>
#include <utility>
#include <variant>

#include "cuda/sources.hpp"

namespace shoal::cuda {
namespace {

lock_step::Group group_of(const Problem& problem) {
  constexpr std::size_t kLineFloats = 32;  // cuBLAS has its fastest kernels for aligned matrices
  return {.slots = lock_step::slots_of(problem),
          .vector_floats = groups_of(kLineFloats, problem.dimension) * kLineFloats,
          .list_stride = lock_step::list_stride_of(problem)};
}

bool wants_blas(const Problem& problem, const Sizes& sizes) {
  return problem.family() == Family::kLayered && !problem.matrix->is_sparse() &&
         sizes.limits().cublas;
}

}  // namespace

LockStep::LockStep(unsigned gpu, const Problem& problem, const Sizes& sizes, const Setup& setup,
                   std::uint32_t chains)
    : sizes_(&sizes),
      algorithm_(Algorithms::make(problem.step)),
      writer_(problem, true),
      may_record_(problem.external() == nullptr),
      vectors_(zeros<float>(gpu, chains * group_of(problem).stride())),
      tape_(zeros<float>(gpu, 0)),
      listed_(zeros<std::uint32_t>(gpu, chains * group_of(problem).list_stride)),
      stepping_(zeros<Stepping>(gpu, chains)),
      shares_(zeros<float>(gpu, std::size_t{2} * chains * chunks_of(problem.dimension))),
      launch_{.group = group_of(problem),
              .stepping = raw(stepping_),
              .chunks = chunks_of(problem.dimension),
              .shares = raw(shares_)} {
  launch_.group.vectors = raw(vectors_);
  launch_.group.listed = raw(listed_);
  const SourceSetup source{gpu, &problem, &sizes, lock_step::without_reparameterization(setup),
                           [this](double work) { count_work(work); }};
  if (problem.external() != nullptr) source_ = make_external_source(source);
  if (wants_blas(problem, sizes)) source_ = make_blas_source(source);
  if (!source_) source_ = make_team_source(source);
}

std::size_t LockStep::chain_bytes(const Problem& problem) {
  const lock_step::Group group = group_of(problem);
  const std::size_t tape = 8 * (problem.step.batches + problem.strata.size() + 2);  // roughly
  return sizeof(Stepping) + sizeof(float) * (group.stride() + group.list_stride + tape +
                                             std::size_t{2} * chunks_of(problem.dimension));
}

std::size_t LockStep::source_bytes(const Problem& problem, const Sizes& sizes) {
  if (problem.external() != nullptr) {
    return sizeof(float) * sizes.unit_chains * (problem.dimension + group_of(problem).list_stride);
  }
  return std::max(team_source_bytes(problem, sizes),
                  wants_blas(problem, sizes) ? blas_source_bytes(problem, sizes) : 0);
}

void LockStep::launch(const Wave& wave, const Pass& pass, const std::function<void()>& look_in) {
  using lock_step::Act;
  if (wave.first_chain != launch_.wave.first_chain || wave.records.chains != launch_.group.chains) {
    repeated_ = {};
  }
  launch_.wave = wave;
  launch_.group.chains = wave.records.chains;
  look_in_ = &look_in;
  unseen_work_ = 0;
  if (const auto* steps = std::get_if<Advance>(&pass)) {
    play({Act::kResume, steps->begin});
    for (std::uint32_t number = steps->begin; number < steps->end; ++number) step(number);
    play({Act::kPause, steps->end});
  } else if (const auto* measure = std::get_if<Measure>(&pass)) {
    play({Act::kMeasure, measure->time});
  } else {
    play({Act::kStart});
  }
}

// A unit at a time, so that the size of a wave, which follows the free memory, changes no bit.
void LockStep::evaluate(const GradientRequest& request) {
  const std::uint32_t unit = sizes_->unit_chains;
  for (std::uint32_t first = 0; first < request.chains; first += unit) {
    source_->evaluate(request.of_chains(first, std::min(unit, request.chains - first)));
  }
}

void LockStep::play(lock_step::Act act, const lock_step::Script& script) {
  if (const std::size_t floats = script.sums * stepping_.size(); floats > tape_.size()) {
    if (repeated_.graph) repeated_ = {};  // which knows the old one
    tape_.resize(floats);
  }
  launch_.group.tape = raw(tape_);
  launch_.act = act;
  script.play(launch_.group, *this, [&](lock_step::Phase phase) {
    launch_.phase = phase;
    launch_phase(algorithm_, launch_);
  });
}

// The first steps are launched one by one. They load the kernels, which a recording should not, and
// a pilot may take no more.
void LockStep::step(std::uint32_t number) {
  constexpr std::uint32_t kStepsBeforeRecording = 2;
  const lock_step::Act act{lock_step::Act::kStep, number};
  const lock_step::Script& script = writer_.script_of(act);
  if (script != repeated_.script) repeated_ = {script};
  // The host cannot look in during a graph, so it takes only a short step.
  const bool is_short = launch_.group.chains * sizes_->step_work <= sizes_->launch_work();
  if (repeated_.times++ == kStepsBeforeRecording && is_short && may_record_) {
    const auto* look_in = std::exchange(look_in_, nullptr);
    repeated_.graph = Graph::record([&] { play(act, script); });
    look_in_ = look_in;
  }
  if (repeated_.graph) return repeated_.graph->launch();
  play(act, script);
}

void LockStep::count_work(double work) {
  if (look_in_ == nullptr) return;
  unseen_work_ += work;
  if (unseen_work_ < sizes_->launch_work()) return;
  unseen_work_ = 0;
  finish_launches();
  (*look_in_)();
}

}  // namespace shoal::cuda
