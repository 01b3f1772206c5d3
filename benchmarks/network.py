"""The gradient of one large chain's network, for JAX and PyTorch alike.

Each layout of the weights is the one that was fastest. The prior treats all weights alike, so their
order changes no curve.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from algorithms import Array
from workloads import Floats, Workload


@dataclass(frozen=True)
class Library:
    """What the two spell differently."""

    affine: Callable[[Array, Array, Array], Array]  # (c, a, b) gives c + a @ b
    relu: Callable[[Array], Array]  # which may overwrite its argument
    where_positive: Callable[[Array, Array], Array]  # the first, or 0 where the second is not
    softmax: Callable[[Array, int], Array]
    concatenate: Callable[[Sequence[Array]], Array]


@dataclass(frozen=True)
class Network:
    workload: Workload
    library: Library

    def rows(self) -> tuple[Floats, Floats]:
        """The features and the one-hot targets, by row."""
        features, targets = self.workload.table()
        return features, np.eye(self.workload.classes, dtype=np.float32)[targets.astype(int)]

    def blocks(self, count: int) -> tuple[Floats, Floats]:
        """The same by block, column and row, so that a softmax runs along whole vectors."""
        features, one_hot = (
            np.ascontiguousarray(table.reshape(count, -1, table.shape[1]).transpose(0, 2, 1))
            for table in self.rows()
        )
        return features, one_hot

    def split(self, x: Array) -> tuple[Array, Array, Array, Array]:
        """Both layers' weights, and then their biases, which keeps a GPU's products aligned."""
        hidden, classes = self.workload.hidden, self.workload.classes
        first = self.workload.features * hidden
        second = first + hidden * classes
        return x[:first], x[first:second], x[second:-classes], x[-classes:]

    def join(self, *parts: Array) -> Array:
        return self.library.concatenate([part.reshape(-1) for part in parts])

    def block_gradient(self, x: Array, columns: Array, one_hot: Array) -> Array:
        """Of the sum of the losses over one of `blocks`."""
        do, hidden = self.library, self.workload.hidden
        first, second, first_bias, second_bias = self.split(x)
        first, second = first.reshape(hidden, -1), second.reshape(-1, hidden)
        units = do.relu(do.affine(first_bias[:, None], first, columns))
        slopes = do.softmax(do.affine(second_bias[:, None], second, units), 0) - one_hot
        back = do.where_positive(second.T @ slopes, units)
        return self.join(back @ columns.T, slopes @ units.T, back.sum(1), slopes.sum(1))

    def batch_gradient(self, x: Array, features: Array, one_hot: Array) -> Array:
        """Of the mean loss over some of `rows`."""
        do, hidden = self.library, self.workload.hidden
        first, second, first_bias, second_bias = self.split(x)
        first, second = first.reshape(-1, hidden), second.reshape(hidden, -1)
        units = do.relu(do.affine(first_bias, features, first))
        chances = do.softmax(do.affine(second_bias, units, second), 1)
        slopes = (chances - one_hot) / self.workload.batch
        back = do.where_positive(slopes @ second.T, units)
        return self.join(features.T @ back, units.T @ slopes, back.sum(0), slopes.sum(0))
