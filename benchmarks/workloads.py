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
    logistic: bool
    features: int
    rows: int
    batch: int

    def data(self) -> tuple[Floats, Floats]:
        """Rows as a model sees them, the logistic bias included, and their targets."""
        rng = np.random.default_rng(0)
        rows = rng.standard_normal((self.rows, self.features))
        targets = rows.sum(axis=1) / self.features**0.5 + rng.standard_normal(self.rows) / 2
        if self.logistic:
            rows = np.column_stack([rows, np.ones(self.rows)])
            targets = np.sign(targets)
        return rows.astype(np.float32), targets.astype(np.float32)

    def write_csv(self, path: Path) -> None:
        rows, targets = self.data()
        np.savetxt(path, np.column_stack([rows[:, : self.features], targets]), "%.9g", ",")


WORKLOADS = {
    workload.name: workload
    for workload in (
        Workload("tiny", logistic=False, features=2, rows=1024, batch=1),
        Workload("logistic", logistic=True, features=31, rows=4096, batch=8),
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
