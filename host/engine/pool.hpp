// Several back ends as one: a machine's GPUs, or the ranks of a cluster.
#pragma once

#include <memory>
#include <vector>

#include "shoal/backend/backend.hpp"

namespace shoal {

class Pool final : public Backend {
 public:
  // At least one, and all of one kind. The first sizes the blocks, and runs a lone one.
  explicit Pool(std::vector<std::shared_ptr<const Backend>> members);

  [[nodiscard]] DeviceInfo info() const override;
  [[nodiscard]] std::uint64_t block_chains(const Problem& problem,
                                           std::uint64_t chains) const override;
  [[nodiscard]] unsigned workers(const Problem& problem) const override;
  [[nodiscard]] std::unique_ptr<Worker> make_worker(const Problem& problem,
                                                    WorkerSlot slot) const override;

  [[nodiscard]] double multiply_add_limit() const override;
  [[nodiscard]] bool uses_lock_step(const Problem& problem, std::uint64_t chains) const override;

  friend std::vector<const Backend*> members_of(const Backend& backend);

 private:
  std::vector<std::shared_ptr<const Backend>> members_;
  // As workers() last found it, before any worker took its memory. So one simulation at a time.
  mutable std::vector<unsigned> room_;
};

// Those of a pool, or else the back end itself.
std::vector<const Backend*> members_of(const Backend& backend);

}  // namespace shoal
