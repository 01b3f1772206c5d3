"""The small workloads in Numba: loops of fixed sizes, and a NumPy generator for each core."""

from collections.abc import Callable, Iterator

import numba
import numpy as np
from numpy.typing import NDArray

from sides import CORES, Form, Outcome, Side, time_shards
from workloads import SGLD, STEPS, STEPS_APART, TIMES, Floats, Job, Workload

PRIOR_STD = SGLD.prior_std  # a global number, which Numba compiles in

Sums = NDArray[np.float64]  # by time, quantity and power
Shard = Callable[[Floats, Floats, np.random.Generator, int, Sums], None]


def open_device(device: str) -> str:
    """The library's version, and what it runs on."""
    return f"{numba.__version__} on {device}"


@numba.njit(nogil=True, fastmath=True, inline="always")
def record(sums: Sums, steps: int, bound: np.float32, x: Floats) -> None:
    weight_sq = np.float32(0)
    for i in range(len(x)):
        weight_sq += x[i] * x[i]
    time = steps // STEPS_APART
    sums[time, 0, 0] += bound
    sums[time, 0, 1] += bound * bound
    sums[time, 1, 0] += weight_sq
    sums[time, 1, 1] += weight_sq * weight_sq


def linear_shard(workload: Workload) -> Shard:
    # Numba compiles these in as constants, and so can unroll and vectorize the loops.
    count, width = workload.rows, workload.parameters
    batch, logistic = workload.batch, workload.model == "logistic"
    zero, one, rho, sigma = (np.float32(value) for value in (0, 1, SGLD.rho, SGLD.sigma))
    rate, gain = np.float32(SGLD.eta / batch), np.float32(SGLD.bound_gain / batch**2)

    @numba.njit(nogil=True, fastmath=True, error_model="numpy")
    def shard(
        rows: Floats, targets: Floats, rng: np.random.Generator, chains: int, sums: Sums
    ) -> None:
        total = np.empty(width, np.float32)
        for _ in range(chains):
            x = rng.normal(0, PRIOR_STD, width).astype(np.float32)
            # The ziggurat in bulk is far faster than np.random.randn in the loop.
            noise = rng.standard_normal((STEPS, width), np.float32)
            batches = rng.integers(0, count, (STEPS, batch), np.uint32)
            bound = zero
            record(sums, 0, bound, x)
            for step in range(STEPS):
                for i in range(width):
                    total[i] = zero
                for k in range(batch):
                    row = batches[step, k]
                    score, y = zero, targets[row]
                    for i in range(width):
                        score += rows[row, i] * x[i]
                    slope = -y / (one + np.exp(y * score)) if logistic else score - y
                    for i in range(width):
                        total[i] += slope * rows[row, i]
                squared = zero
                for i in range(width):
                    squared += total[i] * total[i]
                    x[i] = rho * x[i] - rate * total[i] + sigma * noise[step, i]
                bound = rho * bound + gain * squared
                if (step + 1) % STEPS_APART == 0:
                    record(sums, step + 1, bound, x)

    return shard


def network_shard(workload: Workload) -> Shard:
    count, inputs, batch = workload.rows, workload.features + 1, workload.batch
    hidden, classes, width = workload.hidden, workload.classes, workload.parameters
    split = inputs * hidden
    zero, one, rho, sigma = (np.float32(value) for value in (0, 1, SGLD.rho, SGLD.sigma))
    rate, gain = np.float32(SGLD.eta / batch), np.float32(SGLD.bound_gain / batch**2)

    @numba.njit(nogil=True, fastmath=True, error_model="numpy")
    def shard(
        rows: Floats, targets: Floats, rng: np.random.Generator, chains: int, sums: Sums
    ) -> None:
        total = np.empty(width, np.float32)
        first_total = total[:split].reshape(inputs, hidden)
        second_total = total[split:-classes].reshape(hidden, classes)
        features = np.empty((batch, inputs), np.float32)
        units = np.empty((batch, hidden), np.float32)
        slopes = np.empty_like(units)
        scores = np.empty((batch, classes), np.float32)
        for _ in range(chains):
            x = rng.normal(0, PRIOR_STD, width).astype(np.float32)
            first, second = (
                x[:split].reshape(inputs, hidden),
                x[split:-classes].reshape(hidden, classes),
            )
            batches = rng.integers(0, count, (STEPS, batch), np.uint32)
            bound = zero
            record(sums, 0, bound, x)
            for step in range(STEPS):
                for k in range(batch):
                    for i in range(inputs):
                        features[k, i] = rows[batches[step, k], i]
                np.dot(features, first, units)
                np.maximum(units, zero, units)
                np.dot(units, second, scores)
                total[-classes:] = zero
                for k in range(batch):
                    largest, mass = np.float32(-1e30), zero
                    for c in range(classes):
                        scores[k, c] += x[width - classes + c]
                        largest = max(largest, scores[k, c])
                    for c in range(classes):
                        scores[k, c] = np.exp(scores[k, c] - largest)
                        mass += scores[k, c]
                    scores[k, int(targets[batches[step, k]])] -= mass
                    for c in range(classes):
                        scores[k, c] *= one / mass
                        total[width - classes + c] += scores[k, c]
                np.dot(units.T, scores, second_total)
                np.dot(scores, second.T, slopes)
                for k in range(batch):
                    for j in range(hidden):
                        slopes[k, j] = slopes[k, j] if units[k, j] > zero else zero
                np.dot(features.T, slopes, first_total)
                noise = rng.standard_normal(width, np.float32)
                squared = zero
                for i in range(width):
                    squared += total[i] * total[i]
                    x[i] = rho * x[i] - rate * total[i] + sigma * noise[i]
                bound = rho * bound + gain * squared
                if (step + 1) % STEPS_APART == 0:
                    record(sums, step + 1, bound, x)

    return shard


def prepare(workload: Workload) -> Side:
    data = workload.data()
    shard = network_shard(workload) if workload.hidden else linear_shard(workload)

    def run_shard(seed: int, chains: int) -> Sums:
        sums = np.zeros((len(TIMES), len(SGLD.quantities), 2))
        shard(*data, np.random.Generator(np.random.SFC64(seed)), chains, sums)
        return sums / chains

    def run(job: Job) -> Outcome:
        each = job.chains // CORES
        return time_shards(lambda seed: run_shard(seed, each), workload, job, each, CORES)

    run_shard(0, 1)
    return Side(run, workload.shards("cpu")[0] * CORES)


def forms(workload: Workload, device: str) -> Iterator[Form]:
    yield prepare
