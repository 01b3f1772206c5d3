"""Arrays, sparse matrices and frames as the library's columns. Floats and bytes are not copied."""

import os
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from shoal import _core

# A path, a pandas or Polars frame, an array, a sparse matrix, or any of the last three with labels.
Data: TypeAlias = Any
Column: TypeAlias = tuple[str, NDArray[Any], list[str] | None]

LENT_TYPES = (np.float32, np.float64, np.uint8)
EXACT_IN_A_DOUBLE = 2**53


def is_path(data: Data) -> bool:
    return isinstance(data, str | os.PathLike)


def is_sparse(data: Data) -> bool:
    return hasattr(data, "tocsr")


def is_frame(data: Data) -> bool:
    return isinstance(data, pd.DataFrame) or hasattr(data, "get_columns")


def as_series(cells: Any) -> "pd.Series[Any]":
    if isinstance(cells, pd.Series):
        return cells
    if isinstance(cells, pd.Categorical):
        return pd.Series(cells)
    array = cells.to_numpy() if hasattr(cells, "to_numpy") else np.asarray(cells)
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if array.ndim != 1:
        raise _core.InputError(f"y has the shape {array.shape}. Give one target for each row.")
    return pd.Series(array, name=getattr(cells, "name", None), copy=False)


def column_of(name: str, series: "pd.Series[Any]") -> Column:
    if series.dtype in LENT_TYPES:
        return name, np.require(series.to_numpy(), requirements="A"), None
    kind = pd.api.types.infer_dtype(series)
    if kind == "complex":
        raise _core.InputError(f"column {name!r} has complex numbers. Give their parts apart.")
    if kind.startswith("timedelta"):
        return column_of(name, pd.to_timedelta(series).dt.total_seconds())
    if kind in ("integer", "floating", "mixed-integer-float", "decimal", "empty"):
        numbers = series.to_numpy(np.float64, na_value=np.nan)
        # Longer whole numbers are ids, and rounding would merge them.
        if kind != "integer" or not (np.abs(numbers) >= EXACT_IN_A_DOUBLE).any():
            return name, numbers, None
    try:
        codes, values = pd.factorize(series)
    except TypeError:
        raise _core.InputError(
            f"column {name!r} has lists or the like in its cells. Split it up, or drop it."
        ) from None
    return name, codes.astype(np.int64, copy=False), [str(word) for word in values.astype(str)]


def named_series(rows: Data) -> list[tuple[str, "pd.Series[Any]"]]:
    if isinstance(rows, pd.DataFrame):
        # An index with a name may hold the ids by which rows belong together.
        index = [
            (name, pd.Series(rows.index.get_level_values(level)))
            for level, name in enumerate(rows.index.names)
            if name is not None and name not in rows
        ]
        return [(str(name), series) for name, series in [*index, *rows.items()]]
    if is_frame(rows):
        return [(series.name, as_series(series)) for series in rows.get_columns()]
    # As an array, another kind of table would lose its names, and so its ids.
    if isinstance(rows, dict) or hasattr(type(rows), "columns"):
        raise _core.InputError(
            f"the data is a {type(rows).__name__}. Give a pandas or Polars DataFrame, as "
            "to_pandas() or collect() makes."
        )
    if isinstance(rows, list) and rows and np.ndim(rows[0]) > 1 and np.ndim(rows[-1]) == 1:
        raise _core.InputError("the data is a list of X and y. Give the tuple (X, y).")
    # NumPy would turn all of a list's numbers into text if one cell were a word.
    array = np.asarray(rows, dtype=object if isinstance(rows, list) else None)
    if array.ndim < 2:
        raise _core.InputError(
            f"the rows have the shape {array.shape}. Give one row for each example, "
            "as reshape(-1, 1) does for a single feature."
        )
    flat = array.reshape(len(array), int(np.prod(array.shape[1:])))
    return [("", pd.Series(cells, copy=False)) for cells in flat.T]


@dataclass
class Table:
    """It must outlive the call, which borrows its arrays."""

    columns: list[Column]
    sparse: tuple[NDArray[np.int64], NDArray[np.int32], NDArray[np.float64]] | None
    series: list["pd.Series[Any]"]  # that the columns came from

    @classmethod
    def of(cls, data: Data) -> "Table":
        if isinstance(data, tuple) and len(data) != 2:
            raise _core.InputError(f"the data is a tuple of {len(data)}. Give (X, y).")
        rows, labels = data if isinstance(data, tuple) else (data, None)
        named = [] if is_sparse(rows) else named_series(rows)
        if labels is not None:
            target = as_series(labels)
            name = str(target.name or "target") if is_frame(rows) else ""
            if name and name in dict(named):
                raise _core.InputError(
                    f"X has a column {name!r}, as y is called. Drop or rename it."
                )
            named.append((name, target))
        columns = [column_of(name, series) for name, series in named]
        table = cls(columns, None, [series for _, series in named])
        if is_sparse(rows):
            matrix = rows.tocsr(copy=False)
            if not matrix.has_canonical_format:
                matrix = matrix.copy()
                matrix.sum_duplicates()
            table.sparse = (
                np.ascontiguousarray(matrix.indptr, np.int64),
                np.ascontiguousarray(matrix.indices, np.int32),
                np.ascontiguousarray(matrix.data, np.float64),
            )
        return table

    def lend_to(self, options: _core.Options) -> None:
        if self.sparse is None:
            options.set_table(self.columns)
        else:
            options.set_sparse(*self.sparse, self.columns[0] if self.columns else None)
