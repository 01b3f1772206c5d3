import gzip
import runpy
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import shoal

pytestmark = pytest.mark.filterwarnings("ignore::shoal.FindingWarning")


@pytest.fixture
def example(examples, monkeypatch, capsys):
    def run(name, *words):
        monkeypatch.setattr(sys, "argv", [name, *map(str, words)])
        runpy.run_path(str(examples / "python" / name))
        return capsys.readouterr().out

    return run


def test_a_table_becomes_a_model_card(example):
    printed = example("model_card.py", "--budget", 1)
    assert 'Where "diagnosis" is "malignant", the error rate is at most' in printed
    assert shoal.load("model-card").certificate < 0.15
    assert Path("model-card/bounds.pdf").read_bytes().startswith(b"%PDF")


def test_the_papers_bounds_lie_above_what_they_bound(example):
    example("bound_curves.py", "--chains", 200)
    for name, bound in (("poissonization", "kl_sgld"), ("temperature", "kl_untrained")):
        curves = pd.read_csv(f"figures/{name}.csv").iloc[1:]
        assert (curves[bound] > curves["kl_gaussian"]).all()
        assert (curves["gap_bound"] > curves["true_gap"]).all()
        assert Path(f"figures/{name}.pdf").read_bytes().startswith(b"%PDF")


def write_idx(path, array):
    header = bytes([0, 0, 8, array.ndim]) + np.array(array.shape, ">u4").tobytes()
    Path(path).write_bytes(gzip.compress(header + array.astype(np.uint8).tobytes()))


def test_the_convolutional_network_learns_digits(example, examples):
    digits = pd.read_csv(examples / "data" / "digits.csv").sample(frac=1, random_state=0).to_numpy()
    enlarged = np.kron(digits[:, :64].reshape(-1, 8, 8) * 15, np.ones((3, 3)))
    images = np.pad(enlarged, ((0, 0), (2, 2), (2, 2)))
    for part, rows in (("train", slice(1000)), ("t10k", slice(1000, None))):
        write_idx(f"{part}-images-idx3-ubyte.gz", images[rows])
        write_idx(f"{part}-labels-idx1-ubyte.gz", digits[rows, 64])
    assert "the error rate is at most" in example("convnet.py", ".", "--steps", 100)
    outcome = shoal.load("convnet")
    assert outcome.result["best"]["test_risk"] < outcome.certificate < 0.85  # guessing gives 0.9
