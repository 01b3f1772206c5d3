"""What a JAX model and a PyTorch one share: the losses, the risks, and the way to the library."""

import math
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable
from enum import IntEnum
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from shoal import _core
from shoal._errands import Errands

Array: TypeAlias = Any  # of the framework
OfRows: TypeAlias = Callable[[Array, Array], Array]

KEEP_ADVICE = (
    "Weights that were fitted to the table's rows would void the certificate. If none of its rows "
    "has shaped them, give keep=True, and the certificate will be conditional on that."
)
# Models may be asked from several threads, and the frameworks' settings are the process's.
_ONE_AT_A_TIME = threading.Lock()


class Wanted(IntEnum):
    """As in shoal/external_model.hpp."""

    GRADIENTS = 0
    SCORES = 1
    ROWS = 2


class Form(NamedTuple):
    """A question without its arrays."""

    wanted: Wanted
    width: int
    loss_bound: float
    cap: float
    cap_slope: float
    may_round: bool


class ExternalModel(ABC):
    name: str
    prior_std: NDArray[np.float32]
    centre: NDArray[np.float32]  # or empty

    def __init__(
        self,
        loss: OfRows | None,
        risk: OfRows | None,
        regression: bool,
        keep: bool,
        rows_at_once: int | None,
    ) -> None:
        if risk is not None and loss is None:
            raise _core.InputError("a risk of your own needs a loss of your own. Give both.")
        self.loss = loss
        self.risk = risk
        self.regression = regression
        self.keep = keep
        self.rows_at_once = rows_at_once

    @property
    def classifies(self) -> bool:
        return self.risk is None and not self.regression

    @abstractmethod
    def has_gpu(self) -> bool: ...

    @abstractmethod
    def _answer(
        self, form: Form, weights: Array, features: Array, targets: Array, listed: Array | None
    ) -> tuple[Array, Array]:
        """Gradients and losses, losses and risks, or scores and risks. Arrays come by DLPack."""

    @abstractmethod
    def _cross_entropy(self, scores: Array, labels: Array) -> Array: ...

    def attach(
        self, options: _core.Options, errands: Errands, failures: list[BaseException]
    ) -> None:
        def answer(wanted: int, *rest: Any) -> tuple[Array, Array] | None:
            try:
                with _ONE_AT_A_TIME:
                    return self._checked(Form(Wanted(wanted), *rest[4:]), rest[:4])
            except BaseException as error:
                if not isinstance(error, _core.InputError | KeyboardInterrupt):
                    error.add_note(f"shoal gave the model rows of {rest[4]} encoded inputs.")
                failures.append(error)
                return None

        def ask(*question: Any) -> Any:
            return errands.ask(lambda: answer(*question))

        risk = 2 if self.risk is not None else int(self.regression)
        options.set_model(self.name, risk, self.prior_std, self.centre, self.keep, ask)

    def _checked(self, form: Form, arrays: tuple[Array, ...]) -> tuple[Array, Array]:
        first, second = self._answer(form, *arrays)
        if self.risk is not None and form.wanted != Wanted.GRADIENTS and (second == np.inf).any():
            raise _core.InputError(
                "the risk gave a value outside [0, 1], and no certificate holds for that. "
                "Cap it, and divide it by the cap."
            )
        return first, second

    def _piece(self, rows: int, on_gpu: bool) -> tuple[int, int]:
        """How many chains and rows to take at once. On a CPU the activations stay in the cache."""
        most = self.rows_at_once or (65536 if on_gpu else 16384)
        size = math.ceil(rows / math.ceil(rows / most))
        return most // size, size

    def _by_row(self, scores: Array, rows: int) -> Array:
        if scores.ndim not in (1, 2) or len(scores) != rows:
            raise _core.InputError(
                f"the model's scores for {rows} rows have the shape {tuple(scores.shape)}. "
                "Give one score, or one row of scores, for each row."
            )
        return scores.reshape(rows, -1)

    def _of_own(self, name: str, function: OfRows, scores: Array, targets: Array) -> Array:
        values = function(scores, targets)
        if tuple(values.shape) != (len(targets),):
            raise _core.InputError(
                f"the {name} of {len(targets)} rows has the shape {tuple(values.shape)}. "
                "Give one value for each row, without a sum or a mean."
            )
        return values

    def _losses(self, xp: Any, form: Form, scores: Array, targets: Array) -> Array:
        """`xp` is the framework, and `targets` are whole numbers if they are classes."""
        table = self._by_row(scores, len(targets))
        if self.loss is not None:
            losses = self._of_own("loss", self.loss, scores, targets)
        elif self.regression:
            losses = (table[:, 0] - targets) ** 2 / 2
        elif table.shape[1] == 1:
            margins = table[:, 0] * (1 - 2 * targets)
            losses = xp.logaddexp(margins, xp.zeros_like(margins))
        else:
            losses = self._cross_entropy(table, targets)
        bound = form.loss_bound
        return -bound * xp.expm1(-xp.clip(losses, min=0) / bound) if bound > 0 else losses

    def _risks(self, xp: Any, form: Form, scores: Array, targets: Array) -> Array:
        """Infinite where the user's own is out of range. One that is no number is the worst."""
        table = self._by_row(scores, len(targets))
        if self.risk is not None:
            own = self._of_own("risk", self.risk, scores, targets)
            own = own * xp.ones_like(targets, dtype=xp.float32)  # a narrower sum could round down
            return xp.where((own < 0) | (own > 1), np.inf, xp.nan_to_num(own, nan=1.0))
        if self.regression:
            losses = (table[:, 0] - targets) ** 2 / 2
            return xp.where(losses < form.cap, losses * form.cap_slope, 1.0)
        answers = (table[:, 0] > 0) * 1 if table.shape[1] == 1 else table.argmax(1)
        return ((answers != targets) | xp.isnan(table).any(1)) * 1.0
