"""shoal's steps, in arithmetic that the arrays of JAX and of PyTorch both have."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, ClassVar

Array = Any  # of either library
# The weights by chain and parameter, each chain's ledger, and whatever else the algorithm keeps.
State = tuple[Array, ...]
Gradient = Callable[[Array], Array]


@dataclass(frozen=True)
class Sgld:
    eta: float
    decay: float
    sigma: float
    # Columns of curves.csv: the one follows the gradients, and the other the weights.
    quantities: ClassVar = ("kl_sgld", "weight_sq")

    @property
    def options(self) -> dict[str, object]:
        return {"eta": self.eta, "lambda": self.decay, "sigma": self.sigma}

    @property
    def rho(self) -> float:
        return 1 - self.decay * self.eta

    @property
    def prior_std(self) -> float:
        return self.sigma / math.sqrt(1 - self.rho**2)

    @property
    def bound_gain(self) -> float:
        """One step adds this times |g|^2 to the bound of Theorem 12."""
        return (1 + self.rho) * (self.eta / self.sigma) ** 2 / 2

    def with_step_times(self, factor: float) -> "Sgld":
        """The prior stays, so that only the steps can show the change."""
        return replace(self, eta=self.eta * factor, decay=self.decay / factor)

    def start(self, normals: Callable[[], Array], zeros: Array) -> State:
        return self.prior_std * normals(), zeros

    def step(self, state: State, gradient: Gradient, noise: Array) -> State:
        x, bound = state
        g = gradient(x)
        x = self.rho * x - self.eta * g + self.sigma * noise
        return x, self.rho * bound + self.bound_gain * (g * g).sum(1)


@dataclass(frozen=True)
class Underdamped:
    """See docs/methods/momentum.md."""

    eta: float
    beta: float
    prior_std: float
    friction: float
    anneal: int
    quantities: ClassVar = ("kl_path", "weight_sq")

    @property
    def options(self) -> dict[str, object]:
        return {
            "algorithm": "underdamped",
            "eta": self.eta,
            "beta": self.beta,
            "prior-std": self.prior_std,
            "friction": self.friction,
            "anneal": self.anneal,
        }

    def with_step_times(self, factor: float) -> "Underdamped":
        return replace(self, eta=self.eta * factor)

    def start(self, normals: Callable[[], Array], zeros: Array) -> State:
        """The work is followed by the velocity and the number of steps."""
        return self.prior_std * normals(), zeros, normals(), zeros + 0

    def turn(self, x: Array, v: Array) -> tuple[Array, Array]:
        sine, cosine = math.sin(self.eta / 2), math.cos(self.eta / 2)
        return cosine * x + sine * self.prior_std * v, cosine * v - sine / self.prior_std * x

    def step(self, state: State, gradient: Gradient, noise: Array) -> State:
        x, work, v, steps = state
        steps = steps + 1
        risen = (steps / self.anneal).clip(max=1)[:, None]
        x, v = self.turn(x, v)
        kick = -self.eta * self.beta * self.prior_std * risen**3 * gradient(x)
        work = work + (kick * (v + kick / 2)).sum(1)
        x, v = self.turn(x, v + kick)
        alpha = math.exp(-self.friction)
        return x, work, alpha * v + math.sqrt(1 - alpha**2) * noise, steps


Algorithm = Sgld | Underdamped
