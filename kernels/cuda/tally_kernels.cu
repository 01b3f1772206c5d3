#include "cuda/tally_kernels.hpp"

#include "block_sum.hpp"
#include "cuda/thread.hpp"
#include "platform.hpp"

namespace shoal::cuda {

// A block sums one unit at one time.
struct TallyKernel {
  Records records;
  std::uint32_t times;
  std::uint32_t unit_chains;
  TimeTally* tallies;

  SHOAL_INLINE void operator()(const Thread& thread) const {
    const std::uint32_t first = thread.block / times * unit_chains;
    const std::uint32_t left = records.chains - first;
    const std::uint32_t chains = left < unit_chains ? left : unit_chains;
    TimeTally share;
    for (std::uint32_t chain = thread.index; chain < chains; chain += kBlockThreads) {
      share.merge(TimeTally::of_chain(records.from_chain(first + chain), thread.block % times));
    }
    const TimeTally total = block_sum(thread, share);
    if (thread.index == 0) tallies[thread.block] = total;
  }
};

void tally_units(const Records& records, std::uint32_t times, std::uint32_t unit_chains,
                 TimeTally* tallies) {
  launch(TallyKernel{records, times, unit_chains, tallies},
         grid_of(times * groups_of(unit_chains, records.chains)),
         kBlockThreads * sizeof(TimeTally));
}

}  // namespace shoal::cuda
