"""Any JAX function as the model."""

from collections.abc import Callable, Iterator
from contextlib import nullcontext
from functools import partial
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
        Lower it from 16384, or 65536 on a GPU, if the activations take too much memory.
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
        rows_at_once: int | None = None,
    ) -> None:
        super().__init__(loss, risk, regression, keep, rows_at_once)
        if centre is not None and not keep:
            raise _core.InputError(f"the model has a centre. {KEEP_ADVICE}")
        self.apply = apply
        self._widths = jax.tree.map(lambda leaf: np.array(leaf, np.float32), prior_std)
        self.prior_std = np.array(ravel_pytree(self._widths)[0])
        if centre is not None and jax.tree.map(np.shape, centre) != jax.tree.map(
            np.shape, prior_std
        ):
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

    def _of_chains(self, form: Form, together: int, size: int, *arrays: Array) -> Array:
        weights, features, targets, listed = arrays
        whole, rest = divmod(len(features) if listed is None else listed.shape[1], size)

        def of_chain(chain: tuple[Array, Array | None]) -> Array:
            own, own_rows = chain

            def of_piece(start: Array, length: int = size) -> Array:
                cut = partial(jax.lax.dynamic_slice_in_dim, start_index=start, slice_size=length)
                if own_rows is None:
                    return self._of_chain(form, own, cut(features), cut(targets))
                return self._of_chain(form, own, features[cut(own_rows)], targets[cut(own_rows)])

            def joined(each: Array, *last: Array) -> Array:
                if form.wanted == Wanted.ROWS:
                    return jnp.concatenate([jax.lax.collapse(each, 0, 2), *last], dtype=jnp.float32)
                return sum(last, each.sum(0)).astype(jnp.float32)

            pieces = jax.lax.map(of_piece, jnp.arange(whole) * size)
            return jax.tree.map(joined, pieces, *([of_piece(whole * size, rest)] if rest else []))

        # XLA compiles better without a batch of one.
        batch = together if min(together, len(weights)) > 1 else None
        return jax.lax.map(of_chain, (weights, listed), batch_size=batch)

    def _answer(
        self, form: Form, weights: Array, features: Array, targets: Array, listed: Array | None
    ) -> tuple[Array, Array]:
        weights, features, targets = map(jnp.from_dlpack, (weights, features, targets))
        listed = None if listed is None else jnp.from_dlpack(listed)
        if self._compiled is None:
            if not self.keep:
                self._refuse_constants(weights[0], features[:, : form.width])
            self._compiled = jax.jit(self._of_chains, static_argnums=(0, 1, 2))
        rows = len(features) if listed is None else listed.shape[1]
        piece = self._piece(rows, weights.device.platform != "cpu")
        with nullcontext() if form.may_round else jax.default_matmul_precision("highest"):
            first, second = self._compiled(form, *piece, weights, features, targets, listed)
        return first.block_until_ready(), second.block_until_ready()
