"""What a run found. It is a private copy of the folder that the command would write."""

import html
import json
import os
import shutil
import tempfile
import weakref
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from shoal import _core
from shoal._calls import Call, Finding, errors_respelt, warn_of
from shoal._external import ExternalModel
from shoal._keywords import respelt
from shoal._tables import Data, Table, is_frame, is_path, is_sparse

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def _as_labels(names: list[str], originals: "pd.Series[Any] | None") -> NDArray[Any]:
    """The classes as the user gave them, or else as numbers if they all are."""
    numbers = pd.to_numeric(pd.Series(names), errors="coerce")
    if originals is not None:
        values = originals.dropna().drop_duplicates()
        by_text = {str(value).strip(): value for value in values}
        if by_text.keys() >= set(names):
            return np.array(pd.Series([by_text[name] for name in names]))
        if pd.api.types.is_float_dtype(values) and numbers.notna().all():
            return numbers.to_numpy(np.float64)
    plain = numbers.notna().all() and numbers.is_unique
    return numbers.to_numpy() if plain else np.array(names, dtype=object)


class Outcome:
    """Comes from `run`, `certify`, `resume` and `load`. Printing it gives its model card."""

    def __init__(
        self,
        source: _core.Outcome | str | os.PathLike[str],
        model: ExternalModel | None = None,
        table: Table | None = None,
        summary: str = "",
    ) -> None:
        self._open_folder()
        self._live = source if isinstance(source, _core.Outcome) else None
        self._model = model
        self.summary = summary
        """What the command would have printed."""
        with errors_respelt():
            if isinstance(source, _core.Outcome):
                source.save(self._folder)
            else:
                _core.copy_run(source, self._folder)
        data = self.result["data"]
        targets = None
        if table is not None:
            targets = table.series[0 if table.sparse else data["target"]["column"] - 1]
        self.classes = _as_labels(data["classes"], targets)
        """In the order of `predict_proba`'s columns, and empty for a quantity."""

    def _open_folder(self) -> None:
        self._folder = Path(tempfile.mkdtemp(prefix="shoal-"))
        owner = os.getpid()

        def remove(folder: Path) -> None:
            if os.getpid() == owner:  # and not a forked child
                shutil.rmtree(folder, ignore_errors=True)

        weakref.finalize(self, remove, self._folder)

    def __getstate__(self) -> dict[str, Any]:
        files = {file.name: file.read_bytes() for file in self._folder.iterdir()}
        kept = {name: getattr(self, name) for name in ("_model", "summary", "classes")}
        return kept | {"files": files}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._open_folder()
        for name, content in state.pop("files").items():
            (self._folder / name).write_bytes(content)
        self.__dict__.update(state, _live=None)

    @cached_property
    def result(self) -> dict[str, Any]:
        """All of result.json."""
        result: dict[str, Any] = json.loads((self._folder / "result.json").read_bytes())
        return result

    @property
    def refuted(self) -> bool:
        return bool(self.result.get("refuted"))

    @property
    def certificate(self) -> float | None:
        """The bound on the risk. None if the run guarantees nothing, or its own rows refute it."""
        certificate: float | None = self.result["best"]["certificate"]
        return None if self.refuted else certificate

    @property
    def class_certificates(self) -> dict[Any, float]:
        """The bounds on the error within each class, which hold together with the certificate."""
        bounds = {} if self.refuted else self.result["best"].get("class_certificates", {})
        names = zip(self.classes.tolist(), self.result["data"]["classes"], strict=True)
        return {label: bounds[name] for label, name in names if name in bounds}

    @property
    def findings(self) -> list[Finding]:
        found = self.result.get("findings", [])
        return [Finding(one["kind"], respelt(one["text"])) for one in found]

    @cached_property
    def curves(self) -> pd.DataFrame:
        """The columns of curves.csv, with one row for each time `t`."""
        return pd.read_csv(self._folder / "curves.csv")

    @cached_property
    def densities(self) -> dict[str, NDArray[Any]]:
        """The arrays of densities.npz."""
        with np.load(self._folder / "densities.npz") as arrays:
            return dict(arrays)

    @cached_property
    def samples(self) -> NDArray[np.float32]:
        """The kept models' weights, by time, chain and parameter."""
        samples: NDArray[np.float32] = np.load(self._folder / "samples.npy")
        return samples

    @property
    def weights(self) -> NDArray[np.float32]:
        """Those of the best time, by chain and parameter."""
        times = self.result["settings"]["times"]
        weights: NDArray[np.float32] = self.samples[times.index(self.result["best"]["t"])]
        return weights

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Writes what the command would, and replaces only what it would."""
        with errors_respelt():
            if self._live is None:
                _core.copy_run(self._folder, folder)
            else:
                self._live.save(folder)

    def _like_the_training_table(self, rows: Data) -> Data | Table:
        trained = self.result["data"]
        if is_path(rows) or isinstance(rows, tuple):
            return rows
        if trained.get("sparse"):
            from scipy.sparse import csr_array

            return rows if is_sparse(rows) else csr_array(np.asarray(rows, np.float64))
        table = Table.of(rows.toarray() if is_sparse(rows) else rows)
        # With a place for the target, no other column can be taken for it.
        if not is_frame(rows) and len(table.columns) == trained["columns"] - 1:
            missing = np.full(len(table.series[0]), np.nan)
            table.columns.insert(trained["target"]["column"] - 1, ("", missing, None))
        return table

    def _predict(self, rows: Data, options: dict[str, Any]) -> tuple[NDArray[Any], NDArray[Any]]:
        call = Call(self._like_the_training_table(rows), options | {"model": self._model})
        with call.guarded():
            answers, probabilities, findings = _core.predict(self._folder, call.options)
        warn_of(Finding(kind, respelt(text)) for kind, text in findings)
        return answers, probabilities

    def predict(self, rows: Data, **options: Any) -> NDArray[Any]:
        """The certified predictor's answers. Rows that have their targets also test the bound.

        If the run kept several models, each row gets one of them at random. The options are those
        of `shoal predict`.
        """
        answers, probabilities = self._predict(rows, options)
        return self.classes[answers.astype(int)] if probabilities.size else answers

    def predict_proba(self, rows: Data, **options: Any) -> NDArray[np.float64]:
        """The probability of each of `classes`. No certificate covers them."""
        probabilities = self._predict(rows, options)[1]
        if not probabilities.size:
            raise _core.InputError("the model predicts a quantity, and no classes. Use predict.")
        return probabilities

    def plot(self, axes: "Axes | None" = None) -> "Axes":
        """Draws the risks and the certificate over time, or a hold-out's bounds, in Matplotlib."""
        from shoal._plots import plot

        return plot(self, axes)

    def __str__(self) -> str:
        return "\n".join(
            [respelt(_core.headline(self._folder)), *self.result.get("model_card", [])]
        )

    def __repr__(self) -> str:
        return f"<shoal.Outcome: {self}>"

    def _repr_html_(self) -> str:
        card = "".join(f"<p>{html.escape(line)}</p>" for line in str(self).splitlines())
        report = self._folder / "report.html"
        if not report.exists():
            return card
        return (
            f'{card}<iframe sandbox="allow-scripts" style="width: 100%; height: 40em; border: 0" '
            f'srcdoc="{html.escape(report.read_text("utf-8", "replace"))}"></iframe>'
        )
