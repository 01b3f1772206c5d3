"""How a peer spreads a large workload over the device, and the loop that then runs it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike

from sides import CORES, STEPS_A_CALL, Outcome, Side, time_shards
from workloads import Job, Workload

Chains = TypeVar("Chains")

FEWEST_BLOCKS = 2  # on a CPU, so that a check on few rows also sums blocks


@dataclass(frozen=True)
class Layout:
    together: int  # chains in one batched step
    threads: int  # that each take such chains from start to end
    blocks: int  # of a full batch
    shares: int  # of those blocks, each on its own core

    @staticmethod
    def of(workload: Workload, device: str, block_rows: int) -> "Layout":
        """A GPU batches all chains. A core takes a chain, or some of the only chain's blocks."""
        blocks = max(FEWEST_BLOCKS if device == "cpu" else 1, workload.rows // block_rows)
        blocks = blocks if workload.is_full_batch else 1
        if device != "cpu":
            return Layout(workload.chains, 1, blocks, 1)
        if workload.chains > 1:
            return Layout(1, min(CORES, workload.chains), blocks, 1)
        return Layout(1, 1, blocks, max(n for n in range(1, CORES + 1) if blocks % n == 0))

    def __str__(self) -> str:
        counts = {
            "chains together": self.together,
            "threads of chains": self.threads,
            "blocks of rows": self.blocks,
            "threads of blocks": self.shares,
        }
        return ", ".join(f"{count} {what}" for what, count in counts.items() if count > 1)


def large_side(
    workload: Workload,
    layout: Layout,
    start: Callable[[int], Chains],
    advance: Callable[[Chains], Chains],
    observe: Callable[[Chains], ArrayLike],
    form: str = "",
) -> Side:
    """`start` takes a seed, `advance` takes STEPS_A_CALL steps, and `observe` waits for them.

    It gives the ledger and the squared weights of each chain.
    """

    def run(job: Job) -> Outcome:
        def shard(seed: int) -> ArrayLike:
            chains, seen = start(seed), []
            for steps in np.diff([0, *job.times]):
                for _ in range(steps // STEPS_A_CALL):
                    chains = advance(chains)
                seen.append(np.asarray(observe(chains), np.float64))
            return np.stack([np.mean(seen, axis=2), np.mean(np.square(seen), axis=2)], axis=2)

        return time_shards(shard, workload, job, layout.together, layout.threads)

    run(Job(layout.together, (2 * STEPS_A_CALL,)))  # which compiles
    return Side(run, layout.together, ", ".join(filter(None, [str(layout), form])))
