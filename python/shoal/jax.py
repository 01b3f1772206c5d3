"""Any JAX function as the model."""

from collections.abc import Callable, Iterator
from contextlib import nullcontext
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.extend import core
from jax.flatten_util import ravel_pytree
from numpy.typing import ArrayLike

from shoal import _core
from shoal._external import KEEP_ADVICE, Array, ExternalModel, Form, OfRows, Wanted

__all__ = ["Model"]


def _constants(traced: Any) -> Iterator[Any]:
    """The arrays that a traced function holds, in functions that it calls too."""
    yield from getattr(traced, "consts", ())
    for equation in getattr(traced, "eqns", ()):
        yield from (given.val for given in equation.invars if isinstance(given, core.Literal))
        for inner in jax.tree.leaves(equation.params):
            yield from _constants(inner)


class Model(ExternalModel):
    """A model whose scores are `apply(parameters, rows)`.

    prior_std : a tree of arrays, of the parameters' shapes
        The deviation of each weight under the prior.
    centre : a tree like it
        The prior's centre, in place of zero. It needs `keep`.
    keep : bool
        Allows a centre, and arrays that `apply` holds. The certificate is then conditional on no
        certified row having shaped them.
    regression : bool
        The target is a quantity, and not a class.
    loss, risk : function of (scores, targets), with one value for each row
        In place of the cross-entropy and the error rate, or the squared error and its cap. The
        risk must lie in [0, 1].
    rows_at_once : int
        Lower it if the activations take too much memory.
    """

    name = "jax"

    def __init__(
        self,
        apply: Callable[[Any, Array], Array],
        prior_std: Any,
        *,
        centre: Any = None,
        keep: bool = False,
        regression: bool = False,
        loss: OfRows | None = None,
        risk: OfRows | None = None,
        rows_at_once: int = 8192,
    ) -> None:
        super().__init__(loss, risk, regression, keep, rows_at_once)
        if centre is not None and not keep:
            raise _core.InputError(f"the model has a centre. {KEEP_ADVICE}")
        self.apply = apply
        self._widths = jax.tree.map(lambda leaf: np.array(leaf, np.float32), prior_std)
        self.prior_std = np.array(ravel_pytree(self._widths)[0])
        if centre is not None and jax.tree.map(np.shape, centre) != jax.tree.map(np.shape, prior_std):
            raise _core.InputError("the centre's shapes differ from prior_std's. Give the same.")
        self.centre = np.array([] if centre is None else ravel_pytree(centre)[0], np.float32)
        self._compiled: Any = None

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_compiled": None}

    def parameters(self, weights: ArrayLike) -> Any:
        """One row of an outcome's `weights`, as the tree that `apply` takes."""
        return ravel_pytree(self._widths)[1](jnp.asarray(weights, jnp.float32))

    def has_gpu(self) -> bool:
        return jax.default_backend() == "gpu"

    def _cross_entropy(self, scores: Array, labels: Array) -> Array:
        own = jnp.where(labels[:, None] == jnp.arange(scores.shape[1]), scores, 0).sum(1)
        return jax.nn.logsumexp(scores, axis=1) - own

    def _refuse_constants(self, weights: Array, rows: Array) -> None:
        traced = jax.make_jaxpr(self.apply)(self.parameters(weights), rows)
        for array in _constants(traced):
            if np.size(array) > 1 and jnp.issubdtype(array.dtype, jnp.floating):
                raise _core.InputError(
                    f"`apply` holds an array of the shape {array.shape} that is no parameter. "
                    + KEEP_ADVICE
                )

    def _of_chain(self, form: Form, weights: Array, rows: Array, targets: Array) -> Array:
        targets = targets.astype(jnp.int32) if self.classifies else targets

        def scores_of(own: Array) -> Array:
            return self.apply(self.parameters(own), rows[:, : form.width])

        def loss_of(own: Array) -> Array:
            return self._losses(jnp, form, scores_of(own), targets).sum()

        if form.wanted == Wanted.GRADIENTS:
            return jax.value_and_grad(loss_of)(weights)[::-1]
        scores = scores_of(weights)
        risks = self._risks(jnp, form, scores, targets)
        if form.wanted == Wanted.ROWS:
            return self._by_row(scores, len(rows)), risks
        return self._losses(jnp, form, scores, targets).sum(), risks.sum()

    def _of_piece(self, form: Form, size: int, start: int, sums: Any, *arrays: Array) -> Array:
        weights, features, targets, listed = arrays

        def of_chain(own: Array, own_rows: Array | None) -> Array:
            def piece(array: Array) -> Array:
                return jax.lax.dynamic_slice_in_dim(array, start, size)

            if own_rows is None:
                return self._of_chain(form, own, piece(features), piece(targets))
            return self._of_chain(form, own, features[piece(own_rows)], targets[piece(own_rows)])

        if len(weights) > 1:
            values = jax.vmap(of_chain)(weights, listed)
        else:  # which XLA compiles better without a batch of one
            alone = of_chain(weights[0], None if listed is None else listed[0])
            values = tuple(value[None] for value in alone)
        values = tuple(value.astype(jnp.float32) for value in values)
        return values if sums is None else jax.tree.map(jnp.add, sums, values)

    def _answer(
        self, form: Form, weights: Array, features: Array, targets: Array, listed: Array | None
    ) -> tuple[Array, Array]:
        arrays = [None if one is None else jnp.from_dlpack(one) for one in (weights, features, targets, listed)]
        chains, table = arrays[0], arrays[1]
        assert chains is not None and table is not None
        if self._compiled is None:
            if not self.keep:
                self._refuse_constants(chains[0], table[:, : form.width])
            self._compiled = jax.jit(self._of_piece, static_argnums=(0, 1))
        pieces = self._pieces(len(table) if arrays[3] is None else arrays[3].shape[1], len(chains))
        with nullcontext() if form.may_round else jax.default_matmul_precision("highest"):
            if form.wanted == Wanted.ROWS:
                parts = [self._compiled(form, size, start, None, *arrays) for start, size in pieces]
                scores, risks = (np.concatenate(one, axis=1) for one in zip(*parts, strict=True))
                return scores, risks
            sums = None
            for start, size in pieces:
                sums = self._compiled(form, size, start, sums, *arrays)
        first, second = jax.block_until_ready(sums)  # type: ignore[no-untyped-call]
        return first, second
