"""The standard workloads, and what every side of the comparison reports."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

ETA = 0.05
LAMBDA = 0.02
SIGMA = 0.01
STEPS = 1000
RHO = 1 - LAMBDA * ETA
PRIOR_STD = SIGMA / (1 - RHO**2) ** 0.5
# One step adds this times |g|^2 to the bound of Theorem 12.
BOUND_GAIN = (1 + RHO) * (ETA / SIGMA) ** 2 / 2


@dataclass(frozen=True)
class Workload:
    name: str
    model: str
    features: int
    rows: int
    batch: int
    hidden: int = 0
    classes: int = 0

    @property
    def shard(self) -> int:
        """Chains that JAX steps together. These are the fastest, since they stay in cache."""
        return {"linear": 4096, "logistic": 1024, "mlp": 16}[self.model]

    @property
    def parameters(self) -> int:
        inputs = self.features + self.bias
        return inputs * self.hidden + (self.hidden + 1) * self.classes if self.hidden else inputs

    @property
    def bias(self) -> bool:
        return self.model != "linear"

    def data(self) -> tuple[Floats, Floats]:
        """Rows as a model sees them, any bias included, and their targets."""
        rng = np.random.default_rng(0)
        rows = rng.standard_normal((self.rows, self.features))
        targets = rows.sum(axis=1) / self.features**0.5 + rng.standard_normal(self.rows) / 2
        if self.model == "logistic":
            targets = np.sign(targets)
        if self.classes:
            targets = rows[:, : self.classes].argmax(axis=1)
        if self.bias:
            rows = np.column_stack([rows, np.ones(self.rows)])
        return rows.astype(np.float32), targets.astype(np.float32)

    def write_csv(self, path: Path) -> None:
        rows, targets = self.data()
        np.savetxt(path, np.column_stack([rows[:, : self.features], targets]), "%.9g", ",")


WORKLOADS = {
    workload.name: workload
    for workload in (
        Workload("tiny", "linear", features=2, rows=1024, batch=1),
        Workload("logistic", "logistic", features=31, rows=4096, batch=8),
        Workload("mlp", "mlp", features=64, rows=2048, batch=32, hidden=32, classes=10),
    )
}


@dataclass(frozen=True)
class Outcome:
    """A timed run, with the mean of kl_sgld at its end to show that all sides do one job."""

    chain_steps: int
    seconds: float
    kl_sgld: float
    kl_sgld_se: float

    @classmethod
    def of_bounds(cls, bounds: Floats, seconds: float) -> "Outcome":
        error = float(bounds.std(dtype=np.float64)) / len(bounds) ** 0.5
        return cls(len(bounds) * STEPS, seconds, float(bounds.mean(dtype=np.float64)), error)

    @property
    def speed(self) -> float:
        return self.chain_steps / self.seconds
