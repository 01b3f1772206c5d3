// The CPU's gradient source. Threads take parts of the rows, and the parts' sums are added in the
// rows' order, so the number of threads changes no bit.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "cpu/target.hpp"
#include "shoal/backend/gradient_source.hpp"

namespace shoal::cpu {

class RowParts final : public GradientSource {
 public:
  // For requests of up to `chains` chains.
  RowParts(const Target& target, const Problem& problem, std::uint32_t chains, unsigned threads);

  // Enough that adding a part's sums costs little beside making them.
  static std::uint32_t part_rows(const Problem& problem);
  static std::size_t floats_for_each_thread(const Problem& problem, std::uint32_t chains);

  void evaluate(const GradientRequest& request) override;

 private:
  [[nodiscard]] GradientRequest into_slot(GradientRequest part, std::size_t slot);
  void add_gradients(const GradientRequest& request, std::uint32_t slots, bool are_first);
  template <class Task>
  void share(std::uint32_t tasks, const Task& task) const;

  const Target* target_;
  Models::Any model_;
  Setup setup_;
  std::uint32_t part_rows_;
  std::uint32_t threads_;
  std::uint32_t chains_;
  std::size_t stride_;
  std::uint32_t slots_;  // for parts' sums, which wait there for their turn
  AlignedVector<float> gradients_;
  std::vector<float> scores_;
  std::vector<double> totals_;
  std::vector<AlignedVector<float>> workspaces_;
};

}  // namespace shoal::cpu
