import os
import subprocess
from pathlib import Path

import pandas as pd
import pytest

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
os.environ["MPLBACKEND"] = "agg"
os.environ["OMP_NUM_THREADS"] = "1"  # PyTorch's would spin while other tests want the cores


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def examples():
    return EXAMPLES


@pytest.fixture
def wdbc_path():
    return EXAMPLES / "data" / "wdbc.csv"


@pytest.fixture
def wdbc(wdbc_path):
    return pd.read_csv(wdbc_path)


@pytest.fixture
def command():
    def run(*words):
        words = [os.environ["SHOAL_PROGRAM"], *map(str, words)]
        return subprocess.run(words, check=True, capture_output=True, text=True).stdout

    return run
