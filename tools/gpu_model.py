"""What the kernels' instructions imply for an H100: a model that no GPU has confirmed.

Left out, since they only slow a card: waits, integer instructions (most of Philox) at half rate or
less, measuring, and a warp's slowest clock.
Memory is left out too. logistic reads 1 KiB of rows a chain-step, or 4 TB/s from L1 and L2 at 4e9
steps a second, which may be its real limit.
mlp_step leaves out the activations, the loss, barriers, threads with no patch, and the slower loops
of a last layer whose width is no multiple of 4.
"""

from collections.abc import Callable
from dataclasses import dataclass

from sass import Code, count, innermost_loops, loops, shortest_lap

ARCHITECTURE = 90
# 132 multiprocessors at 1.98 GHz, each of which issues to 4 warps of 32 threads in a cycle.
INSTRUCTIONS_A_SECOND = 132 * 1.98e9 * 4 * 32
MOST_WARPS = 64
BLOCK_WARPS = 4
PAIR_OF_NORMALS = "MUFU.SIN"
LOGISTIC_LOSS = "MUFU.EX2"


def resident_warps(registers: int, shared_kib: int = 0) -> int:
    """On one multiprocessor. Each scheduler has 512 registers a lane, and gives them out by 8."""
    by_registers = 512 // (-(-registers // 8) * 8)
    by_shared = 228 // (shared_kib + 1)  # the driver takes 1 KiB for each block
    return min(MOST_WARPS, BLOCK_WARPS * min(by_registers, by_shared))


def densest_loop(code: Code) -> set[int]:
    """The innermost loop with the most multiply-adds, and of those the shortest."""
    return max(
        innermost_loops(code),
        key=lambda loop: (count(code, loop, "FFMA"), -len(loop)),
        default=set(),
    )


def lap(code: Code, loop: set[int], needed: dict[str, int]) -> int:
    length = shortest_lap(code, loop, needed)
    if length is None:
        raise ValueError(f"no way round the loop has {needed}")
    return length


def step_loop(code: Code) -> set[int]:
    return max(loops(code), key=len)


def tiny_step(code: Code) -> float:
    return lap(code, step_loop(code), {PAIR_OF_NORMALS: 1, "LDG.*128": 1})


def logistic_step(code: Code) -> float:
    # Each of the 8 rows passes through shared memory as 8 quads.
    return lap(code, step_loop(code), {PAIR_OF_NORMALS: 16, LOGISTIC_LOSS: 8, "STS.128": 64})


def full_batch_step(code: Code) -> float:
    return 4096 * lap(code, densest_loop(code), {LOGISTIC_LOSS: 1})


def mlp_step(code: Code) -> float:
    first, second, passed_back = 65 * 32, 33 * 10, 32 * 10
    multiply_adds = 32 * (2 * first + 2 * second + passed_back)
    product = densest_loop(code)
    noise = next(loop for loop in innermost_loops(code) if count(code, loop, PAIR_OF_NORMALS))
    each = lap(code, product, {}) / count(code, product, "FFMA")
    return multiply_adds * each + (first + second) / 4 * lap(code, noise, {PAIR_OF_NORMALS: 2})


@dataclass(frozen=True)
class Workload:
    name: str
    kernel: str
    # It is set at the launch, so ptxas does not know it. tests/cuda_test.cpp checks these.
    shared_kib: int
    instructions: Callable[[Code], float]  # the fewest in a chain-step, over all its threads


WORKLOADS = (
    Workload("tiny", "Advance PlainPair Sgld", 0, tiny_step),
    Workload("logistic", "Advance StagedInRegisters 32u Sgld", 19, logistic_step),
    Workload("logistic by mala", "Advance ThreadInRegisters 32u Metropolis", 0, full_batch_step),
    Workload("mlp", "Advance BlockInSharedMemory Network Sgld", 34, mlp_step),
)
