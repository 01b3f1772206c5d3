"""Compares `shoal certify` with scikit-learn's models under an exact hold-out bound.

    python benchmarks/certify.py FOLDER_OF_TABLES

Copies of a row on both sides of a split void a hold-out bound, and shoal counts them once. So a
table with many copies gets two lines: both sides on its distinct rows, and both on every row.
"""

import argparse
import json
import subprocess
import tempfile
import time
from pathlib import Path
from statistics import mean

import pandas as pd
from scipy.stats import beta
from sklearn.base import ClassifierMixin
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from tables import TABLES, Table

DELTA = 0.05
MANY_COPIES = 0.02


def pipeline(numbers: Pipeline | str, model: ClassifierMixin) -> Pipeline:
    words = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    encoder = make_column_transformer(
        (numbers, make_column_selector(dtype_include="number")), remainder=words
    )
    return make_pipeline(encoder, model)


def peers(table: Table) -> list[Pipeline]:
    filled = make_pipeline(SimpleImputer(strategy="median", add_indicator=True), StandardScaler())
    return [
        pipeline("passthrough" if table.scaled else filled, LogisticRegression(max_iter=5000)),
        pipeline("passthrough", HistGradientBoostingClassifier(random_state=0)),
    ]


def hold_out_bound(model: Pipeline, rows: pd.DataFrame, labels: pd.Series, seed: int) -> float:
    train, held, train_labels, held_labels = train_test_split(
        rows, labels, test_size=0.5, random_state=seed
    )
    errors = int((model.fit(train, train_labels).predict(held) != held_labels).sum())
    return float(beta.ppf(1 - DELTA, errors + 1, len(held) - errors))


def certify(program: str, options: list[str], seed: int) -> tuple[float, float]:
    """Returns the certificate, and the seconds that it took."""
    with tempfile.TemporaryDirectory() as out:
        fixed = ["--test-fraction", "0", "--delta", str(DELTA), "--seed", str(seed), "--out", out]
        start = time.perf_counter()
        subprocess.run([program, "certify", *options, *fixed], check=True, capture_output=True)
        seconds = time.perf_counter() - start
        result = json.loads((Path(out) / "result.json").read_text())
    return result["best"]["certificate"], seconds


def compare(table: Table, folder: Path, program: str, seeds: range) -> None:
    rows, labels = table.rows(folder)
    options = ["--data", str(folder / table.file), *table.options]
    cases = [("", rows, labels, options)]
    if (copies := rows.duplicated()).mean() > MANY_COPIES:
        cases = [
            (", distinct rows", rows[~copies], labels[~copies], options),
            (", every row", rows, labels, [*options, "--group", "none"]),
        ]
    for name, some, their_labels, words in cases:
        ours, seconds = zip(*(certify(program, words, seed) for seed in seeds), strict=True)
        theirs = [
            mean(hold_out_bound(model, some, their_labels, seed) for seed in seeds)
            for model in peers(table)
        ]
        bounds = " | ".join(f"{bound:.4f}" for bound in [mean(ours), *theirs])
        ratio = mean(ours) / min(theirs)
        print(f"| `{table.file}`{name} | {bounds} | {ratio:.2f} | {max(seconds):.0f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--shoal", default="build/shoal")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--only", default="", help="a part of the tables' names")
    arguments = parser.parse_args()
    print("| Table | shoal | Logistic | Boosting | Ratio | Seconds |\n|---|---|---|---|---|---|")
    for table in TABLES:
        if arguments.only in table.file:
            compare(table, arguments.folder, arguments.shoal, range(arguments.seeds))


if __name__ == "__main__":
    main()
