"""The standard workloads, and the work that one of their steps needs."""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from algorithms import Algorithm, Sgld, Underdamped

Floats = NDArray[np.float32]

SGLD = Sgld(eta=0.05, decay=0.02, sigma=0.01)
# Every setting is given, so that no pilot runs. The ramp is short, so that even a run of a few
# steps reaches its end.
UNDERDAMPED = Underdamped(eta=0.01, beta=60_000, prior_std=0.1, friction=0.1, anneal=8)

# Of the small workloads.
STEPS = 1000
STEPS_APART = 50
TIMES = tuple(range(0, STEPS + 1, STEPS_APART))  # those that shoal reports by default


@dataclass(frozen=True)
class Job:
    chains: int
    times: tuple[int, ...] = TIMES  # reported, of which the last ends the run

    def __str__(self) -> str:
        return f"{self.chains} x {self.times[-1]} steps"


@dataclass(frozen=True)
class Workload:
    """A small one takes more chains to fill a turn, and a large one more steps."""

    name: str
    model: str
    features: int
    rows: int
    batch: int
    hidden: int = 0
    classes: int = 0
    algorithm: Algorithm = SGLD
    chains: int = 0  # of a large one
    checked: Job | None = None  # of a large one: enough to show a wrong step
    has_peers: bool = True

    @property
    def is_large(self) -> bool:
        return self.chains > 0

    @property
    def is_full_batch(self) -> bool:
        return self.batch == self.rows

    @property
    def inputs(self) -> int:
        return self.features + self.bias

    @property
    def parameters(self) -> int:
        if not self.hidden:
            return self.inputs
        return self.inputs * self.hidden + (self.hidden + 1) * self.classes

    @property
    def normals(self) -> int:
        """Of one chain-step. The batch's random indices do not count."""
        return self.parameters

    @property
    def multiply_adds(self) -> int:
        """Of one chain-step: the gradient's products, but not the loss, update or ledgers.

        Each row uses each weight forwards and backwards. A network also carries the slopes back
        to its hidden units.
        """
        return self.batch * (2 * self.parameters + self.hidden * self.classes)

    def shards(self, device: str) -> list[int]:
        """How many chains of a small workload an array library might best step together.

        On a CPU it is what stays in cache. A GPU needs many more, so it gets a choice.
        """
        if device == "cpu":
            return [16 if self.hidden else 1024]
        most = {"linear": 1 << 23, "logistic": 1 << 19, "mlp": 1 << 14}[self.model]
        return [most // 16, most // 4, most]

    @property
    def bias(self) -> bool:
        return self.model != "linear"

    def table(self) -> tuple[Floats, Floats]:
        """The features and the targets, which callers share and must not change."""
        return draw_table(self.model, self.rows, self.features, self.classes)

    def data(self) -> tuple[Floats, Floats]:
        """Rows as a model sees them, any bias included, and their targets."""
        rows, targets = self.table()
        if self.bias:
            rows = np.column_stack([rows, np.ones(self.rows, np.float32)])
        return rows, targets


@lru_cache(maxsize=2)
def draw_table(model: str, count: int, features: int, classes: int) -> tuple[Floats, Floats]:
    rng = np.random.default_rng(0)
    rows = rng.standard_normal((count, features))
    targets = rows.sum(axis=1) / features**0.5 + rng.standard_normal(count) / 2
    if model == "logistic":
        targets = np.sign(targets)
    if classes:
        targets = rows[:, :classes].argmax(axis=1)
    return rows.astype(np.float32), targets.astype(np.float32)


LOGISTIC = Workload("logistic", "logistic", features=31, rows=4096, batch=8)
NETWORK = Workload(
    "network",
    "mlp",
    features=60,
    rows=60_000,
    batch=60_000,
    hidden=48,
    classes=10,
    algorithm=UNDERDAMPED,
    chains=1,
    checked=Job(128, (8, 16, 24)),
)
WIDE = Workload(
    "wide",
    "mlp",
    features=784,
    rows=60_000,
    batch=256,
    hidden=256,
    classes=10,
    chains=16,
    checked=Job(32, (16, 32, 64)),
)
WORKLOADS = {
    workload.name: workload
    for workload in (
        Workload("tiny", "linear", features=2, rows=1024, batch=1),
        LOGISTIC,
        Workload("mlp", "mlp", features=64, rows=2048, batch=32, hidden=32, classes=10),
        replace(LOGISTIC, name="logistic-full", batch=LOGISTIC.rows, has_peers=False),
        NETWORK,
        replace(NETWORK, name="network-64", chains=64),
        WIDE,
    )
}
