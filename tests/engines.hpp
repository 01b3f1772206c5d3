// Holds one engine against the other.
#pragma once

#include <memory>
#include <string>

#include "engine/agreement.hpp"
#include "support.hpp"

namespace shoal::testing {

inline Problem held_dense(Problem problem) {
  const Matrix& given = *problem.matrix;
  if (!given.is_sparse()) return problem;
  const std::size_t stride = row_stride(given.width);
  Matrix dense{AlignedVector<float>(given.targets.size() * stride), given.targets, given.width};
  for (std::size_t row = 0; row < given.targets.size(); ++row) {
    float* values = &dense.features[row * stride];
    given.for_each_value(row, [&](std::size_t i, float value) { values[i] = value; });
    if (given.width <= kInlineTargetColumn) values[kInlineTargetColumn] = given.targets[row];
  }
  problem.matrix = std::make_shared<const Matrix>(std::move(dense));
  return problem;
}

// The CPU's fused engine, whatever the problem asks for. It shares no replay, tape or gradient
// source with the lock-step engines.
class FusedCpu final : public Backend {
 public:
  explicit FusedCpu(Problem problem) : problem_(held_dense(std::move(problem))) {
    problem_.engine = EngineChoice::kFused;
  }

  [[nodiscard]] DeviceInfo info() const override { return cpu_->info(); }
  [[nodiscard]] std::uint64_t block_chains(const Problem& /*problem*/,
                                           std::uint64_t chains) const override {
    return cpu_->block_chains(problem_, chains);
  }
  [[nodiscard]] unsigned workers(const Problem& /*problem*/) const override { return 1; }
  [[nodiscard]] std::unique_ptr<Worker> make_worker(const Problem& /*problem*/,
                                                    WorkerSlot slot) const override {
    return cpu_->make_worker(problem_, slot);
  }

 private:
  Problem problem_;
  std::unique_ptr<Backend> cpu_ = cpu_backend(1);
};

inline Problem in_lock_step(KernelChoice choice) {
  choice.engine = EngineChoice::kLockStep;
  return probe_problem(choice);
}

inline void expect_fused_result(const Backend& backend, const Problem& problem,
                                std::uint64_t chains) {
  ASSERT_TRUE(backend.uses_lock_step(problem, chains));
  EXPECT_EQ(find_lasting_mismatch(backend, FusedCpu(problem), problem, chains).value_or(""), "")
      << problem.step.algorithm->title << ", " << chains << " chains";
}

}  // namespace shoal::testing
