"""The large workloads in JAX: a scan over blocks of rows on a CPU, and mapped chains on a GPU."""

from collections.abc import Iterator
from functools import partial

import jax
import jax.numpy as jnp
from jax.sharding import Mesh, NamedSharding, PartitionSpec

from algorithms import State
from layouts import Layout, large_side
from network import Library, Network
from sides import STEPS_A_CALL, Form, Side
from workloads import Workload

Table = tuple[jax.Array, jax.Array]
Chains = tuple[State, jax.Array]  # and their key

LIBRARY = Library(
    affine=lambda c, a, b: c + a @ b,
    relu=jax.nn.relu,
    where_positive=lambda values, signs: jnp.where(signs > 0, values, 0),
    softmax=jax.nn.softmax,
    concatenate=jnp.concatenate,
)
WHOLE, SHARED = PartitionSpec(), PartitionSpec("cores")  # type: ignore[no-untyped-call]


def prepare(device: str, block_rows: int, generator: str, workload: Workload) -> Side:
    network, layout = Network(workload, LIBRARY), Layout.of(workload, device, block_rows)
    shape = (layout.together, workload.parameters)
    mesh = Mesh(jax.devices(device)[: layout.shares], ("cores",))
    # An argument of the steps, since XLA would copy a constant into the program.
    table = jax.device_put(
        network.blocks(layout.blocks) if workload.is_full_batch else network.rows(),
        NamedSharding(mesh, SHARED),
    )

    def scanned_blocks(x: jax.Array, table: Table) -> jax.Array:
        def add(total: jax.Array, block: Table) -> tuple[jax.Array, None]:
            return total + network.block_gradient(x, *block), None

        total: jax.Array = jax.lax.psum(  # type: ignore[no-untyped-call]
            jax.lax.scan(add, jnp.zeros_like(x), table)[0], "cores"
        )
        return total

    def batched_blocks(x: jax.Array, table: Table) -> jax.Array:
        each: jax.Array = jax.vmap(partial(network.block_gradient, x))(*table)
        return each.sum(0)

    def gradient(table: Table, key: jax.Array, x: jax.Array) -> jax.Array:
        if not workload.is_full_batch:
            batches = jax.random.randint(key, (layout.together, workload.batch), 0, workload.rows)
            each: jax.Array = jax.vmap(network.batch_gradient)(x, *(t[batches] for t in table))
            return each
        if device != "cpu":
            return jax.vmap(batched_blocks, (0, None))(x, table) / workload.rows
        on_cores = jax.shard_map(
            scanned_blocks, mesh=mesh, in_specs=(WHOLE, SHARED), out_specs=WHOLE, check_vma=False
        )
        return on_cores(x[0], table)[None] / workload.rows

    def steps(table: Table, chains: Chains) -> Chains:
        def step(state: State, keys: jax.Array) -> tuple[State, None]:
            noise = jax.random.normal(keys[0], (shape[0] * shape[1],)).reshape(shape)
            return workload.algorithm.step(state, partial(gradient, table, keys[1]), noise), None

        key, used = jax.random.split(chains[1])
        keys = jax.random.split(used, (STEPS_A_CALL, 2))
        return jax.lax.scan(step, chains[0], keys, unroll=device != "cpu")[0], key

    @partial(jax.jit, out_shardings=NamedSharding(mesh, WHOLE))
    def start(seed: int) -> Chains:
        keys = iter(jax.random.split(jax.random.key(seed, impl=generator), 3))
        zeros = jnp.zeros(layout.together)
        state = workload.algorithm.start(lambda: jax.random.normal(next(keys), shape), zeros)
        return state, next(keys)

    @jax.jit
    def observe(chains: Chains) -> jax.Array:
        x, ledger, *_ = chains[0]
        return jnp.stack([ledger, (x * x).sum(1)])

    compiled = jax.jit(steps)

    def advance(chains: Chains) -> Chains:
        later: Chains = compiled(table, chains)
        # A core that ran ahead into the next call could leave XLA no thread for the other's sum.
        if layout.shares > 1:
            later[1].block_until_ready()
        return later

    return large_side(workload, layout, start, advance, observe, generator)


def forms(workload: Workload, device: str) -> Iterator[Form]:
    if not workload.is_full_batch:  # where the noise takes much of the time
        for generator in ("philox4x32", "philox2x32"):
            yield partial(prepare, device, workload.rows, generator)
        return
    # Here the noise costs nothing, and Philox does not compile for several devices in JAX 0.10.
    for block_rows in (500,) if device == "cpu" else (workload.rows, 2000):
        yield partial(prepare, device, block_rows, "threefry2x32")
