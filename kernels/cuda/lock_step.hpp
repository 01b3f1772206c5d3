// Takes a wave's chains through a pass in lock step (docs/development/lock-step.md). Between two
// passes the wave is as the fused kernels leave it, so either engine can take the next.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>

#include "cuda/device_memory.hpp"
#include "cuda/phase_kernels.hpp"
#include "cuda/sizes.hpp"
#include "graph.hpp"
#include "shoal/lock_step/script.hpp"

namespace shoal::cuda {

class LockStep final : GradientSource {
 public:
  // For waves of up to `chains` chains. `setup` is on the device.
  LockStep(unsigned gpu, const Problem& problem, const Sizes& sizes, const Setup& setup,
           std::uint32_t chains);

  // Beside what the fused kernels take.
  static std::size_t chain_bytes(const Problem& problem);
  static std::size_t source_bytes(const Problem& problem, const Sizes& sizes);

  // Returns before the kernels have finished. During a long pass it calls `look_in`, at moments
  // when a snapshot would be that of the pass's start.
  void launch(const Wave& wave, const Pass& pass, const std::function<void()>& look_in);

 private:
  void evaluate(const GradientRequest& request) override;
  void play(lock_step::Act act, const lock_step::Script& script);
  void play(lock_step::Act act) { play(act, writer_.script_of(act)); }
  void step(std::uint32_t number);
  void count_work(double work);

  // The steps of one wave that have had the same script.
  struct Repeated {
    lock_step::Script script;
    std::uint32_t times = 0;
    std::optional<Graph> graph;
  };

  const Sizes* sizes_;
  Algorithms::Any algorithm_;
  lock_step::ScriptWriter writer_;
  bool may_record_;  // a graph would not call an external model again
  DeviceVector<float> vectors_;
  DeviceVector<float> tape_;
  DeviceVector<std::uint32_t> listed_;
  DeviceVector<Stepping> stepping_;
  DeviceVector<float> shares_;
  std::unique_ptr<GradientSource> source_;
  PhaseLaunch launch_;
  Repeated repeated_;
  const std::function<void()>* look_in_ = nullptr;  // null while a graph is recorded
  double unseen_work_ = 0;
};

}  // namespace shoal::cuda
