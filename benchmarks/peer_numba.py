"""SGLD chains in Numba: compiled loops of fixed sizes, and a NumPy generator for each core."""

import os
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numba
import numpy as np

from workloads import BOUND_GAIN, ETA, PRIOR_STD, RHO, SIGMA, STEPS, Floats, Outcome, Workload

Shard = Callable[[Floats, Floats, np.random.Generator, int], Floats]


def linear_shard(workload: Workload) -> Shard:
    # Numba compiles these in as constants, and so can unroll and vectorize the loops.
    count, width = workload.rows, workload.parameters
    batch, logistic = workload.batch, workload.model == "logistic"
    zero, one, rho, sigma = (np.float32(value) for value in (0, 1, RHO, SIGMA))
    rate, gain = np.float32(ETA / batch), np.float32(BOUND_GAIN / batch**2)

    @numba.njit(nogil=True, fastmath=True, error_model="numpy")
    def shard(rows: Floats, targets: Floats, rng: np.random.Generator, chains: int) -> Floats:
        bounds = np.empty(chains, np.float32)
        total = np.empty(width, np.float32)
        for chain in range(chains):
            x = rng.normal(0, PRIOR_STD, width).astype(np.float32)
            # The ziggurat in bulk is far faster than np.random.randn in the loop.
            noise = rng.standard_normal((STEPS, width), np.float32)
            batches = rng.integers(0, count, (STEPS, batch), np.uint32)
            bound = zero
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
            bounds[chain] = bound
        return bounds

    return shard


def network_shard(workload: Workload) -> Shard:
    count, inputs, batch = workload.rows, workload.features + 1, workload.batch
    hidden, classes, width = workload.hidden, workload.classes, workload.parameters
    split = inputs * hidden
    zero, one, rho, sigma = (np.float32(value) for value in (0, 1, RHO, SIGMA))
    rate, gain = np.float32(ETA / batch), np.float32(BOUND_GAIN / batch**2)

    @numba.njit(nogil=True, fastmath=True, error_model="numpy")
    def shard(rows: Floats, targets: Floats, rng: np.random.Generator, chains: int) -> Floats:
        bounds = np.empty(chains, np.float32)
        total = np.empty(width, np.float32)
        first_total = total[:split].reshape(inputs, hidden)
        second_total = total[split:-classes].reshape(hidden, classes)
        features = np.empty((batch, inputs), np.float32)
        units = np.empty((batch, hidden), np.float32)
        slopes = np.empty_like(units)
        scores = np.empty((batch, classes), np.float32)
        for chain in range(chains):
            x = rng.normal(0, PRIOR_STD, width).astype(np.float32)
            first, second = (
                x[:split].reshape(inputs, hidden),
                x[split:-classes].reshape(hidden, classes),
            )
            batches = rng.integers(0, count, (STEPS, batch), np.uint32)
            bound = zero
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
            bounds[chain] = bound
        return bounds

    return shard


def prepare(workload: Workload) -> Callable[[int], Outcome]:
    """Compiles the workload, and returns a function that times that many chains."""
    data = workload.data()
    shard = network_shard(workload) if workload.hidden else linear_shard(workload)

    def run_shard(seed: int, chains: int) -> Floats:
        return shard(*data, np.random.Generator(np.random.SFC64(seed)), chains)

    run_shard(0, 1)

    def run(chains: int) -> Outcome:
        cores = len(os.sched_getaffinity(0))
        began = time.perf_counter()
        with ThreadPoolExecutor(cores) as pool:
            bounds = np.concatenate(
                list(pool.map(run_shard, range(cores), [chains // cores] * cores))
            )
        return Outcome.of_bounds(bounds, time.perf_counter() - began)

    return run
