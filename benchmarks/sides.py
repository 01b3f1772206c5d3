"""What shoal and each peer offer to the comparison."""

import os
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from agreement import Curves, Estimate
from workloads import Job, Workload

CORES = len(os.sched_getaffinity(0))
# A large workload's times are multiples of this, which spreads the cost of a peer's call.
STEPS_A_CALL = 4


@dataclass(frozen=True)
class Outcome:
    chain_steps: int
    seconds: float
    curves: Curves
    uncharged_seconds: float = 0  # the rest of shoal's process

    @property
    def speed(self) -> float:
        return self.chain_steps / self.seconds


@dataclass(frozen=True)
class Side:
    """Ready and compiled. A job's chains are a multiple of `unit`."""

    run: Callable[[Job], Outcome]
    unit: int
    form: str = ""  # where a peer has several

    def whole(self, chains: float) -> int:
        """The nearest number of chains that it can run."""
        return self.unit * max(1, round(chains / self.unit))


# One way in which a peer may be the fastest. Calling it compiles.
Form = Callable[[Workload], Side]


def time_shards(
    run_shard: Callable[[int], ArrayLike], workload: Workload, job: Job, each: int, threads: int
) -> Outcome:
    """Times a peer on shards of `each` chains.

    `run_shard` takes a seed, and gives means over its chains, indexed by time, by quantity, and by
    power: the first or the second.
    """
    chains, shards = job.chains, job.chains // each
    began = time.perf_counter()
    with ThreadPoolExecutor(threads) as pool:
        moments = list(pool.map(lambda seed: np.asarray(run_shard(seed)), range(shards)))
    seconds = time.perf_counter() - began

    means, squares = (np.array(moments, np.float64)[..., power].mean(axis=0) for power in (0, 1))
    errors = np.sqrt(np.maximum(squares - means**2, 0) / max(1, chains - 1))
    curves = {
        (quantity, t): Estimate(float(means[i, j]), float(errors[i, j]))
        for i, t in enumerate(job.times)
        for j, quantity in enumerate(workload.algorithm.quantities)
    }
    return Outcome(chains * job.times[-1], seconds, curves)
