"""What the engine adds to the time of JAX's and PyTorch's own gradient, on `network`.

    python benchmarks/external.py

It needs the Python package. A step of shoal lasts from one request for gradients to the next.
Between two steps the framework takes as many gradients alone, in the fastest of several sizes of
piece, so that a change in the machine's speed meets both sides alike.
"""

import argparse
import time
import timeit
import warnings
from collections.abc import Callable
from functools import partial
from statistics import median
from typing import Any
from unittest.mock import patch

import jax
import jax.numpy as jnp
import numpy as np
import torch

import shoal
from shoal._external import ExternalModel, Form, Wanted
from workloads import NETWORK, UNDERDAMPED

PIECES = (7500, 15000, NETWORK.rows)
ROWS, TARGETS = NETWORK.table()
LABELS = TARGETS.astype(np.int64)
Gradient = Callable[[int], object]  # of all rows, in pieces of that size


def in_jax() -> tuple[shoal.jax.Model, Gradient]:
    def apply(own: dict[str, jax.Array], rows: jax.Array) -> jax.Array:
        return jax.nn.relu(rows @ own["w1"] + own["b1"]) @ own["w2"] + own["b2"]

    def loss(own: dict[str, jax.Array], rows: jax.Array, labels: jax.Array) -> jax.Array:
        chosen = jax.nn.one_hot(labels, NETWORK.classes)
        return -(jax.nn.log_softmax(apply(own, rows)) * chosen).sum()

    inputs, hidden, classes = NETWORK.features, NETWORK.hidden, NETWORK.classes
    shapes = {"w1": (inputs, hidden), "b1": (hidden,), "w2": (hidden, classes), "b2": (classes,)}
    widths = {name: np.full(shape, UNDERDAMPED.prior_std) for name, shape in shapes.items()}
    key = jax.random.key(0)
    weights = {name: one * jax.random.normal(key, one.shape) for name, one in widths.items()}
    rows, labels = jnp.asarray(ROWS), jnp.asarray(LABELS)

    @partial(jax.jit, static_argnums=0)
    def summed(size: int, own: Any, rows: jax.Array, labels: jax.Array) -> Any:
        pieces = rows.reshape(-1, size, inputs), labels.reshape(-1, size)
        each = jax.lax.map(lambda piece: jax.grad(loss)(own, *piece), pieces)
        return jax.tree.map(lambda one: one.sum(0), each)

    def gradient(size: int) -> object:
        return summed(size, weights, rows, labels)["w1"].block_until_ready()

    return shoal.jax.Model(apply, widths), gradient


def in_torch() -> tuple[shoal.torch.Model, Gradient]:
    module = torch.nn.Sequential(
        torch.nn.Linear(NETWORK.features, NETWORK.hidden),
        torch.nn.ReLU(),
        torch.nn.Linear(NETWORK.hidden, NETWORK.classes),
    )
    rows, labels = torch.from_numpy(ROWS), torch.from_numpy(LABELS)

    def gradient(size: int) -> None:
        module.zero_grad()
        for some, own in zip(rows.split(size), labels.split(size), strict=True):
            torch.nn.functional.cross_entropy(module(some), own, reduction="sum").backward()

    return shoal.torch.Model(module, UNDERDAMPED.prior_std), gradient


def seconds_of(work: Callable[[], object], times: int = 100) -> float:
    return median(timeit.repeat(work, number=1, repeat=times))


def paired_times(
    model: ExternalModel, alone: Callable[[], object], chains: int
) -> tuple[float, float]:
    """The seconds of the framework's gradient, and of a whole chain-step."""
    options: dict[str, Any] = {
        name: getattr(UNDERDAMPED, name) for name in ("eta", "beta", "friction", "anneal")
    }
    options |= {"algorithm": "underdamped", "clock": "discrete", "chains": chains, "points": 2}
    options |= {"scale": "none", "prior_fraction": 0, "test_fraction": 0, "group": "none"}
    options |= {"time": max(100 // chains, 2), "device": "cpu", "no_densities": True, "quiet": True}
    pauses, starts, counts = [], [], []
    answer = model._answer

    def noted(form: Form, weights: Any, *rows: Any) -> Any:
        if form.wanted == Wanted.GRADIENTS:
            pauses.append(time.perf_counter())
            counts.append(len(np.from_dlpack(weights)))
            for _ in range(counts[-1]):
                alone()
            starts.append(time.perf_counter())
        return answer(form, weights, *rows)

    with patch.object(model, "_answer", noted):
        shoal.run((ROWS, LABELS), model=model, **options)
    gradients = np.subtract(starts, pauses) / counts
    steps = np.subtract(pauses[1:], starts[:-1]) / counts[:-1]
    return float(np.median(gradients)), float(np.median(steps))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--turns", type=int, default=5)
    turns = parser.parse_args().turns
    warnings.simplefilter("ignore", shoal.FindingWarning)
    print("| Framework | Chains | Gradient, ms | Whole step, ms | Ratio |\n|---|---|---|---|---|")
    for name, (model, gradient) in (("JAX", in_jax()), ("PyTorch", in_torch())):
        fastest = min(PIECES, key=lambda size: seconds_of(partial(gradient, size)))
        for chains in (1, 64):
            times = [paired_times(model, partial(gradient, fastest), chains) for _ in range(turns)]
            alone, stepped = zip(*times, strict=True)
            ratios = np.divide(stepped, alone)
            print(
                f"| {name} | {chains} | {1e3 * median(alone):.1f} | {1e3 * median(stepped):.1f} | "
                f"{median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f}) |",
                flush=True,
            )


if __name__ == "__main__":
    main()
