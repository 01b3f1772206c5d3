"""The small workloads in JAX: a scan over steps, mapped over a shard of chains on each core."""

import os
import timeit
from collections.abc import Callable, Iterator
from functools import partial

import jax
import jax.numpy as jnp

from algorithms import State
from sides import CORES, Form, Side, time_shards
from workloads import SGLD, STEPS_APART, TIMES, Workload

Draws = tuple[jax.Array, jax.Array]

# A generator, and for how many steps to draw at once. On a CPU the first is the fastest: on
# `tiny`, two to three times as fast as the last, which is JAX's default. A GPU tries them all.
DRAWING = (("philox2x32", 10), ("philox4x32", 1), ("threefry2x32", 1))


def open_device(device: str) -> str:
    """The library's version, and what it runs on."""
    os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"  # the other sides need the GPU too
    settings: dict[str, object] = {"jax_default_matmul_precision": "tensorfloat32"}
    if device == "cpu":  # JAX would prefer a GPU. One large chain needs a device for each core.
        settings = {"jax_platforms": device, "jax_num_cpu_devices": CORES}
    for name, value in settings.items():
        jax.config.update(name, value)  # type: ignore[no-untyped-call]
    return f"{jax.__version__} on {jax.devices(device)[0].device_kind}"


def prepare(
    device: str, shard_chains: int, generator: str, steps_a_draw: int, workload: Workload
) -> Side:
    rows, targets = (jnp.asarray(array) for array in workload.data())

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

    def step(state: State, draws: Draws) -> tuple[State, None]:
        batches, noise = (drawn.reshape(shard_chains, -1) for drawn in draws)
        return SGLD.step(state, lambda x: jax.vmap(gradient)(x, batches), noise), None

    def draw_and_step(state: State, keys: jax.Array) -> tuple[State, None]:
        # One draw for the whole shard is faster than a key for each chain. The remainder is exact
        # for a power of two, and takes half the bits that randint does.
        bits = jax.random.bits(keys[0], (steps_a_draw, shard_chains * workload.batch))
        noise = jax.random.normal(keys[1], (steps_a_draw, shard_chains * workload.parameters))
        return jax.lax.scan(step, state, ((bits % workload.rows).astype(int), noise))

    def moments(state: State) -> jax.Array:
        x, bound = state
        values = jnp.stack([bound, (x * x).sum(axis=1)])
        return jnp.stack([values.mean(axis=1), (values * values).mean(axis=1)], axis=1)

    def to_next_time(state: State, keys: jax.Array) -> tuple[State, jax.Array]:
        state, _ = jax.lax.scan(draw_and_step, state, keys)
        return state, moments(state)

    @jax.jit
    def shard(seed: int) -> jax.Array:
        start_key, step_key = jax.random.split(jax.random.key(seed, impl=generator))
        normals = partial(jax.random.normal, start_key, (shard_chains, workload.parameters))
        start = SGLD.start(normals, jnp.zeros(shard_chains))
        keys = jax.random.split(step_key, (len(TIMES) - 1, STEPS_APART // steps_a_draw, 2))
        _, later = jax.lax.scan(to_next_time, start, keys)
        return jnp.concatenate([moments(start)[None], later])

    shard(0).block_until_ready()
    threads = CORES if device == "cpu" else 1
    return Side(
        lambda job: time_shards(shard, workload, job, shard_chains, threads),
        shard_chains * threads,
        f"shards of {shard_chains}, {generator}, steps a draw: {steps_a_draw}",
    )


def forms(workload: Workload, device: str) -> Iterator[Form]:
    for shard_chains in workload.shards(device):
        for drawing in DRAWING[:1] if device == "cpu" else DRAWING:
            yield partial(prepare, device, shard_chains, *drawing)


def least_seconds(work: Callable[[], jax.Array]) -> float:
    """Of several calls, the first of which compiles."""
    return min(timeit.repeat(lambda: work().block_until_ready(), number=1, repeat=8))


def multiply_adds_a_second(precision: str, size: int = 8192) -> float:
    """In a product of float32 matrices."""
    matrix = jax.random.normal(jax.random.key(0), (size, size))
    square = jax.jit(lambda a: jnp.matmul(a, a, precision=precision))
    return size**3 / least_seconds(lambda: square(matrix))


def normals_a_second(count: int = 1 << 30) -> float:
    """With the fastest generator. They are summed, so that they need not be stored."""
    total = jax.jit(lambda key: jax.random.normal(key, (count,)).sum())
    keys = [jax.random.key(0, impl=generator) for generator, _ in DRAWING]
    return count / min(least_seconds(partial(total, key)) for key in keys)
