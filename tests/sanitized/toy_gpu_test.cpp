// The toy on the emulated GPU. The tests of all algorithms take it through every launch policy too.
#include "../cuda_test.hpp"
#include "../engines.hpp"
#include "../pauses.hpp"

namespace shoal::testing {
namespace {

class ToyOnAGpu : public CudaTest {};

TEST_F(ToyOnAGpu, KeepsItsStateBetweenLaunchesPhasesAndSnapshots) {
  for (KernelChoice choice :
       {KernelChoice{"linear", 3}, KernelChoice{"logistic", 13, 2}, KernelChoice{"softmax", 5}}) {
    choice.algorithm = "toy";
    const Problem problem = probe_problem(choice);
    const auto step_by_step = cuda::open_backend({.launch_work = 1});
    expect_agreement(*step_by_step, problem, 5);
    expect_fused_result(*step_by_step, in_lock_step(choice), 2);

    KeptChains kept(problem, 5);
    const Tally paused = run_with_pauses(*step_by_step, problem, kept.block());
    EXPECT_TRUE(kept.bits_with(paused) == bits_of(gpu(), problem, 5));
  }
}

}  // namespace
}  // namespace shoal::testing
