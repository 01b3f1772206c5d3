"""The commands, as functions."""

import json
import os
import tempfile
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from shoal import _core
from shoal._calls import Call, Finding, errors_respelt, warn_of
from shoal._external import ExternalModel
from shoal._keywords import as_text, documented, respelt
from shoal._outcome import Outcome
from shoal._tables import Data

Folder: TypeAlias = str | os.PathLike[str]


class Flow(NamedTuple):
    curves: pd.DataFrame
    densities: dict[str, NDArray[np.float64]]


def _call(data: Data, options: dict[str, Any]) -> Call:
    if isinstance(model := options.get("model"), ExternalModel):
        # It has biases of its own, and its arrays must be where its framework can read them.
        options = {"no_bias": True, "device": None if model.has_gpu() else "cpu"} | options
    return Call(data, options)


def _outcome(call: Call, found: _core.Outcome) -> Outcome:
    with call.guarded():
        outcome = Outcome(found, call.model, call.table, call.watch.summary())
    warn_of(outcome.findings)
    return outcome


def _sweep_table(folder: Path) -> pd.DataFrame:
    return pd.read_csv(folder / "sweep.csv")


@documented("run")
def run(data: Data = None, **options: Any) -> Outcome:
    """Runs chains as the options say, and bounds their risk.

    `data` is a path, a pandas or Polars frame, or (X, y) with X a frame, an array or a sparse
    matrix. Without it, this is the demo. `model` may be a `shoal.jax.Model` or a
    `shoal.torch.Model`, and `config` a configuration file.
    """
    call = _call(data, options)
    return _outcome(call, call.carry_out(_core.run))


@documented("certify")
def certify(data: Data = None, **options: Any) -> Outcome:
    """Searches for a good model, and certifies that one. `data` is as for `run`.

    Any step that was fitted to all the rows beforehand, such as a scaler or a choice of features,
    voids the certificate. Give the table as it is.
    """
    call = _call(data, options)
    return _outcome(call, call.carry_out(_core.certify))


def sweep(
    data: Data = None, *, grid: Mapping[str, Iterable[Any]], out: Folder, **options: Any
) -> pd.DataFrame:
    """Runs each combination of the grid's values under one delta, with the options of `run`.

    It returns sweep.csv, and `load` opens each run's folder in `out`.
    """
    if "config" in options:
        raise _core.InputError("sweep takes no config. Give its options as keywords.")
    lines = ["[grid]"]
    for name, values in grid.items():
        plain = [one if isinstance(one, bool) else as_text(one) for one in values]
        lines.append(f"{json.dumps(name.rstrip('_'))} = {json.dumps(plain, ensure_ascii=False)}")
    with tempfile.TemporaryDirectory() as scratch:
        config = Path(scratch, "grid.toml")
        config.write_text("\n".join(lines) + "\n", "utf-8")
        return _sweep_table(
            _call(data, options | {"config": config, "out": out}).carry_out(_core.sweep)
        )


@documented("flow")
def flow(data: Data = None, **options: Any) -> Flow:
    """Solves the law of a chain with one or two weights on a grid."""
    times, curves, densities, warnings = Call(data, options).carry_out(_core.flow)
    warn_of(Finding("flow", respelt(text)) for text in warnings)
    return Flow(pd.DataFrame({"t": times} | curves), densities)


def resume(folder: Folder, data: Data = None, **options: Any) -> Outcome | pd.DataFrame:
    """Finishes the run, search or sweep that had this `out`.

    Data from memory, and a JAX or PyTorch model, must be given again.
    """
    call = Call(data, options)
    finish: Callable[..., _core.Outcome | Path | None] = partial(_core.resume, folder)
    found = call.carry_out(finish)
    if isinstance(found, _core.Outcome):
        return _outcome(call, found)
    if found is not None or Path(folder, "sweep.csv").exists():
        return _sweep_table(found or Path(folder))
    return load(folder, model=call.model)


def load(folder: Folder, *, model: ExternalModel | None = None) -> Outcome:
    """Opens a folder that `save` or the command wrote.

    To predict with a JAX or PyTorch model, give that again.
    """
    return Outcome(folder, model)


def report(*folders: Folder, out: Folder | None = None) -> Path:
    """Writes the page of one folder, or compares several. Returns the page."""
    with errors_respelt():
        return _core.report(folders, Call(None, {"out": out}).options)
