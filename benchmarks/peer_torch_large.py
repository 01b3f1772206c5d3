"""The large workloads in PyTorch: eager on a CPU, and compiled into a CUDA graph on a GPU.

On a CPU torch.compile gains nothing on the products, and its normals are several times slower.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import torch
from numpy.typing import ArrayLike
from torch import Tensor

from algorithms import State
from layouts import Layout, large_side
from network import Library, Network
from sides import STEPS_A_CALL, Form, Side
from workloads import Workload

Chains = tuple[State, torch.Generator]

LIBRARY = Library(
    affine=torch.addmm,
    relu=torch.relu_,
    where_positive=lambda values, signs: torch.ops.aten.threshold_backward(values, signs, 0),
    softmax=torch.softmax,
    concatenate=torch.cat,
)


def load_table(network: Network, layout: Layout, device: str) -> list[Tensor]:
    arrays = network.blocks(layout.blocks) if network.workload.is_full_batch else network.rows()
    return [torch.from_numpy(array).to(device) for array in arrays]


def observe(state: State) -> ArrayLike:
    x, ledger, *_ = state
    values: ArrayLike = torch.stack([ledger, (x * x).sum(1)]).cpu().numpy()
    return values


def prepare_cpu(block_rows: int, workload: Workload) -> Side:
    network, layout = Network(workload, LIBRARY), Layout.of(workload, "cpu", block_rows)
    table = load_table(network, layout, "cpu")
    blocks = list(zip(*table, strict=True)) if workload.is_full_batch else []
    # Python's threads, each with products of its own, beat PyTorch's threads within a product.
    pool = ThreadPoolExecutor(layout.shares, initializer=partial(torch.set_num_threads, 1))

    def share_gradient(x: Tensor, share: int) -> Tensor:
        return sum(network.block_gradient(x, *block) for block in blocks[share :: layout.shares])

    def gradient(generator: torch.Generator, x: Tensor) -> Tensor:
        if not workload.is_full_batch:
            batch = torch.randint(workload.rows, (workload.batch,), generator=generator)
            return network.batch_gradient(x[0], *(t.index_select(0, batch) for t in table))[None]
        others = [pool.submit(share_gradient, x[0], share) for share in range(1, layout.shares)]
        total = share_gradient(x[0], 0) + sum(other.result() for other in others)
        return total[None] / workload.rows

    def normals(generator: torch.Generator) -> Tensor:
        return torch.randn(1, workload.parameters, generator=generator)

    def start(seed: int) -> Chains:
        torch.set_num_threads(1)
        generator = torch.Generator().manual_seed(seed)  # threads would queue for the global one
        return workload.algorithm.start(partial(normals, generator), torch.zeros(1)), generator

    def advance(chains: Chains) -> Chains:
        state, generator = chains
        for _ in range(STEPS_A_CALL):
            state = workload.algorithm.step(state, partial(gradient, generator), normals(generator))
        return state, generator

    return large_side(workload, layout, start, advance, lambda chains: observe(chains[0]))


def compiled_step(workload: Workload, layout: Layout, device: str) -> Callable[[State], State]:
    """Of all chains together."""
    network = Network(workload, LIBRARY)
    table = load_table(network, layout, device)

    def batched_blocks(x: Tensor) -> Tensor:
        return torch.vmap(network.block_gradient, (None, 0, 0))(x, *table).sum(0)

    def gradient(x: Tensor) -> Tensor:
        if workload.is_full_batch:
            return torch.vmap(batched_blocks)(x) / workload.rows
        batches = torch.randint(workload.rows, (layout.together, workload.batch), device=device)
        return torch.vmap(network.batch_gradient)(x, table[0][batches], table[1][batches])

    def step(state: State) -> State:
        return workload.algorithm.step(state, gradient, torch.randn_like(state[0]))

    fused: Callable[[State], State] = torch.compile(step, fullgraph=True, dynamic=False)
    return fused


class Graph:
    """STEPS_A_CALL steps as a CUDA graph, which updates one state in place."""

    def __init__(self, step: Callable[[State], State], state: State) -> None:
        self.step = step  # which keeps the table alive, since the graph has only its address
        self.state = state
        # Nothing may compile during the capture, and the run before it belongs on a side stream.
        stream, self.graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()
        stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(stream):
            self.launch_steps()
        torch.cuda.current_stream().wait_stream(stream)
        with torch.cuda.graph(self.graph):
            self.launch_steps()

    def launch_steps(self) -> None:
        state = self.state
        for _ in range(STEPS_A_CALL):
            state = self.step(state)
        self.load(state)

    def load(self, state: State) -> State:
        for old, new in zip(self.state, state, strict=True):
            old.copy_(new)
        return self.state

    def advance(self, _loaded: State) -> State:
        self.graph.replay()
        return self.state


def prepare_gpu(device: str, block_rows: int, workload: Workload) -> Side:
    layout = Layout.of(workload, "cuda", block_rows)

    def draw(seed: int) -> State:
        torch.manual_seed(seed)
        normals = partial(torch.randn, layout.together, workload.parameters, device=device)
        return workload.algorithm.start(normals, torch.zeros(layout.together, device=device))

    graph = Graph(compiled_step(workload, layout, device), draw(0))
    return large_side(workload, layout, lambda seed: graph.load(draw(seed)), graph.advance, observe)


def forms(workload: Workload, device: str) -> Iterator[Form]:
    if device == "cpu":
        yield partial(prepare_cpu, 2500)
        return
    for block_rows in (workload.rows, 2000) if workload.is_full_batch else (workload.rows,):
        yield partial(prepare_gpu, device, block_rows)
