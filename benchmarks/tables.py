"""The public tables that `certify` is compared on, as pandas and as shoal read them."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.io import arff
from sklearn.datasets import load_svmlight_file


@dataclass(frozen=True)
class Table:
    file: str
    read: Callable[[Path], pd.DataFrame]
    target: int = -1
    options: tuple[str, ...] = ()
    scaled: bool = False  # already, so that standardizing would only harm it

    def rows(self, folder: Path) -> tuple[pd.DataFrame, pd.Series]:
        frame = self.read(folder / self.file).rename(columns=str)
        labels = frame.pop(frame.columns[self.target])
        return frame, labels.astype(str)


def headless(path: Path) -> pd.DataFrame:
    return pd.read_csv(path, header=None, na_values="?")


def libsvm(path: Path) -> pd.DataFrame:
    features, labels = load_svmlight_file(str(path))
    used = features[:, np.unique(features.indices)]
    return pd.DataFrame(np.column_stack([used.toarray(), labels]))


TABLES = [
    Table("agaricus-lepiota.data", headless, 0, ("--target", "1")),
    Table("breast-cancer-wisconsin.data", lambda path: headless(path).iloc[:, 1:]),
    Table("credit.g.arff", lambda path: pd.DataFrame(arff.loadarff(path)[0])),
    Table(
        "Default.xlsx", lambda path: pd.read_excel(path, index_col=0), 0, ("--target", "default")
    ),
    Table("digits.csv", pd.read_csv),
    Table("heart_scale", libsvm),
    Table("hmeq.csv", pd.read_csv, 0, ("--target", "BAD")),
    Table("magic04.data.gz", headless),
    Table("mammography.csv.gz", headless),
    Table("rcv1_small.svm.gz", libsvm, scaled=True),
    Table("spambase.data", headless),
    Table("wdbc.csv", pd.read_csv),
    Table("winequality-red.csv", lambda path: pd.read_csv(path, sep=";")),
]
