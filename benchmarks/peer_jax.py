"""SGLD chains in JAX: a scan over steps, mapped over chains, with one shard for each core."""

import os
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import jax
import jax.numpy as jnp
import numpy as np

from workloads import BOUND_GAIN, ETA, PRIOR_STD, RHO, SIGMA, STEPS, Outcome, Workload

State = tuple[jax.Array, jax.Array]


def prepare(workload: Workload) -> Callable[[int], Outcome]:
    """Compiles the workload, and returns a function that times that many chains."""
    rows, targets = (jnp.asarray(array) for array in workload.data())
    width, shard_chains = workload.parameters, workload.shard

    def linear_gradient(x: jax.Array, batch: jax.Array) -> jax.Array:
        features, y = rows[batch], targets[batch]
        score = features @ x
        slope = -y * jax.nn.sigmoid(-y * score) if workload.model == "logistic" else score - y
        return slope @ features / workload.batch

    def network_loss(x: jax.Array, batch: jax.Array) -> jax.Array:
        first, second = jnp.split(x, [rows.shape[1] * workload.hidden])
        second = second.reshape(-1, workload.classes)
        hidden = jax.nn.relu(rows[batch] @ first.reshape(-1, workload.hidden))
        log_chances = jax.nn.log_softmax(hidden @ second[:-1] + second[-1])
        return (
            -(log_chances * jax.nn.one_hot(targets[batch].astype(int), workload.classes)).sum()
            / workload.batch
        )

    gradient = jax.grad(network_loss) if workload.hidden else linear_gradient

    def step(state: State, keys: jax.Array) -> tuple[State, None]:
        x, bound = state
        # One draw for the whole shard is faster than a key for each chain.
        batches = jax.random.randint(keys[0], (shard_chains, workload.batch), 0, workload.rows)
        g = jax.vmap(gradient)(x, batches)
        x = RHO * x - ETA * g + SIGMA * jax.random.normal(keys[1], x.shape)
        return (x, RHO * bound + BOUND_GAIN * (g * g).sum(axis=1)), None

    @jax.jit
    def shard(seed: int) -> jax.Array:
        start_key, step_key = jax.random.split(jax.random.key(seed))
        start = PRIOR_STD * jax.random.normal(start_key, (shard_chains, width))
        keys = jax.random.split(step_key, (STEPS, 2))
        (_, bound), _ = jax.lax.scan(step, (start, jnp.zeros(shard_chains)), keys)
        return bound

    shard(0).block_until_ready()

    def run(chains: int) -> Outcome:
        began = time.perf_counter()
        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            seeds = range(chains // shard_chains)
            bounds = np.concatenate(list(pool.map(lambda seed: np.asarray(shard(seed)), seeds)))
        return Outcome.of_bounds(bounds, time.perf_counter() - began)

    return run
