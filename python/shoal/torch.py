"""Any PyTorch module as the model."""

import copy
import math
from collections.abc import Mapping
from itertools import repeat
from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike

from shoal import _core
from shoal._external import KEEP_ADVICE, Array, ExternalModel, Form, OfRows, Wanted

__all__ = ["Model"]


def _usual_width(name: str, shape: tuple[int, ...]) -> float:
    """He's for a matrix or a filter. It must not depend on the weights' values."""
    if len(shape) > 1:
        return math.sqrt(2 / math.prod(shape[1:]))
    return 0.1 if name.endswith("bias") else 1.0


def _laid_out_like(parameter: Array, values: Array) -> Array:
    """A filter with its channels last stays so, since that can be several times as fast."""
    values = values.reshape(parameter.shape)
    if parameter.ndim != 4 or parameter.stride(1) != 1:
        return values
    last = values.permute(0, 2, 3, 1)
    return last.flatten().reshape(last.shape).permute(0, 3, 1, 2)


def _refuse_training_mode(module: Any) -> None:
    modules = torch.nn.modules
    for name, layer in module.named_modules():
        where = f"the layer {name or type(layer).__name__!r}"
        if isinstance(layer, modules.batchnorm._BatchNorm) and layer.training:
            raise _core.InputError(
                f"{where} is batch normalization in training mode, which mixes rows and keeps "
                "statistics of them. Use LayerNorm or GroupNorm, or call eval() and give keep=True."
            )
        if isinstance(layer, modules.dropout._DropoutNd) and layer.training and layer.p > 0:
            raise _core.InputError(
                f"{where} is dropout in training mode, so the scores are random, and a certificate "
                "is about a fixed function. Call eval() on the module."
            )


def _given_values(module: Any) -> list[str]:
    frozen = [name for name, weight in module.named_parameters() if not weight.requires_grad]
    loose = [
        name
        for layer in module.modules()
        for name, value in vars(layer).items()
        if torch.is_tensor(value)
    ]
    return [*frozen, *dict(module.named_buffers()), *loose]


class Model(ExternalModel):
    """A model whose scores are `module(rows)`. It works on a copy, whose weights it draws anew.

    prior_std : a number, or one for each of some parameters' names
        The deviation of the weights under the prior. By default it is sqrt(2 / inputs) in a matrix
        or a filter, 0.1 in a bias, and otherwise 1.
    keep : bool
        Centres the prior on the module's weights, and keeps its buffers and frozen layers. The
        certificate is then conditional on no certified row having shaped them.

    The other arguments are those of `shoal.jax.Model`.
    """

    name = "torch"

    def __init__(
        self,
        module: Any,
        prior_std: float | Mapping[str, float] | None = None,
        *,
        keep: bool = False,
        regression: bool = False,
        loss: OfRows | None = None,
        risk: OfRows | None = None,
        rows_at_once: int | None = None,
    ) -> None:
        super().__init__(loss, risk, regression, keep, rows_at_once)
        _refuse_training_mode(module)
        if (given := _given_values(module)) and not keep:
            raise _core.InputError(
                f"the module's {given[0]!r} is frozen or a buffer. {KEEP_ADVICE}"
            )
        self._module = copy.deepcopy(module).float().cpu()
        trained = {name: one for name, one in self._module.named_parameters() if one.requires_grad}
        if not trained:
            raise _core.InputError("the module has no parameter to train. Unfreeze some.")
        self._trained = trained
        widths = {name: _usual_width(name, one.shape) for name, one in trained.items()}
        if isinstance(prior_std, Mapping):
            if unknown := prior_std.keys() - widths.keys():
                raise _core.InputError(
                    f"prior_std names {sorted(unknown)}. Give it some of {list(widths)}."
                )
            widths.update(prior_std)
        elif prior_std is not None:
            widths = dict.fromkeys(widths, prior_std)
        self._sizes = [one.numel() for one in trained.values()]
        self.prior_std = np.repeat(list(widths.values()), self._sizes).astype(np.float32)
        flat = torch.cat([one.detach().reshape(-1) for one in trained.values()]).numpy()
        self.centre = flat if keep else flat[:0]
        self._maps_chains = True
        self._device = torch.device("cpu")

    def module(self, weights: ArrayLike) -> Any:
        """A copy of the module with one row of an outcome's `weights`."""
        loaded = copy.deepcopy(self._module).cpu()
        loaded.load_state_dict(self._parameters(torch.tensor(np.asarray(weights))), strict=False)
        return loaded

    def has_gpu(self) -> bool:
        return bool(torch.cuda.is_available())

    def _parameters(self, weights: Array) -> dict[str, Array]:
        parts = zip(self._trained.items(), weights.split(self._sizes), strict=True)
        return {name: _laid_out_like(one, part) for (name, one), part in parts}

    def _cross_entropy(self, scores: Array, labels: Array) -> Array:
        return torch.nn.functional.cross_entropy(scores, labels, reduction="none")

    def _of_chain(self, form: Form, weights: Array, rows: Array, targets: Array) -> Array:
        scores = torch.func.functional_call(self._module, self._parameters(weights), (rows,))
        if form.wanted == Wanted.ROWS:
            return self._by_row(scores, len(targets)), self._risks(torch, form, scores, targets)
        loss = self._losses(torch, form, scores, targets).sum()
        if form.wanted == Wanted.GRADIENTS:
            return (loss,)
        return loss, self._risks(torch, form, scores, targets).sum()

    def _of_chains(self, form: Form, weights: Array, rows: Array, targets: Array) -> Array:
        """The rows are the same for all chains, or have a first axis for them."""
        own = 0 if targets.ndim == 2 else None
        if len(weights) > 1 and self._maps_chains:
            try:
                mapped = torch.vmap(lambda *each: self._of_chain(form, *each), (0, own, own))
                return mapped(weights, rows, targets)
            except RuntimeError:  # vmap lacks a rule for some layer; any other fault comes again
                self._maps_chains = False
        values = [
            self._of_chain(form, one, *((rows, targets) if own is None else (rows[i], targets[i])))
            for i, one in enumerate(weights)
        ]
        return tuple(torch.stack(one) for one in zip(*values, strict=True))

    def _of_pieces(
        self, form: Form, size: int, weights: Array, features: Array, targets: Array, listed: Array
    ) -> list[Array]:
        differentiates = form.wanted == Wanted.GRADIENTS
        weights = weights.detach().requires_grad_(differentiates)
        parts = []
        for start in range(0, len(features) if listed is None else listed.shape[1], size):
            piece: Any = slice(start, start + size)
            piece = piece if listed is None else listed[:, piece]
            own = targets[piece].long() if self.classifies else targets[piece].clone()
            with torch.set_grad_enabled(differentiates):
                values = self._of_chains(form, weights, features[piece], own)
                if differentiates:
                    values = (*torch.autograd.grad(values[0].sum(), weights), values[0].detach())
            parts.append(values)
        return [
            torch.cat(one, 1) if form.wanted == Wanted.ROWS else sum(one[1:], one[0])
            for one in zip(*parts, strict=True)
        ]

    def _answer(
        self, form: Form, weights: Array, features: Array, targets: Array, listed: Array | None
    ) -> tuple[Array, Array]:
        weights, features, targets = map(torch.from_dlpack, (weights, features, targets))
        listed = None if listed is None else torch.from_dlpack(listed)
        if weights.device != self._device:
            self._module.to(weights.device)
            self._device = weights.device
        features = features[:, : form.width]
        version = features._version
        rows = len(features) if listed is None else listed.shape[1]
        together, size = self._piece(rows, weights.is_cuda)
        lists = repeat(None) if listed is None else listed.split(together)
        with torch.backends.cudnn.flags(
            enabled=True, deterministic=True, allow_tf32=form.may_round
        ):
            groups = [
                self._of_pieces(form, size, some, features, targets, own)
                for some, own in zip(weights.split(together), lists, strict=False)
            ]
        if features._version != version:
            raise _core.InputError("the module changes its input in place. Let it work on a copy.")
        first, second = (torch.cat(one).float().contiguous() for one in zip(*groups, strict=True))
        if weights.is_cuda:
            torch.cuda.synchronize(weights.device)
        return first, second
