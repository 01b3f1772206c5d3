"""A small convolutional network on MNIST, certified from a cold start (docs/guide/python.md).

python convnet.py FOLDER_OF_THE_FOUR_FILES
"""

import argparse
import time
from pathlib import Path

import torch
from torch import nn

import shoal

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("folder", type=Path)
parser.add_argument("--steps", type=int, default=1000)
parser.add_argument("--out", type=Path, default="convnet")
arguments = parser.parse_args()

network = nn.Sequential(
    nn.Unflatten(1, (1, 28, 28)),
    nn.Conv2d(1, 8, 8, stride=4),
    nn.ReLU(),
    nn.Conv2d(8, 16, 3),
    nn.ReLU(),
    nn.Flatten(),
    nn.Linear(16 * 4 * 4, 10),
).to(memory_format=torch.channels_last)  # which is faster

start = time.perf_counter()
outcome = shoal.run(
    arguments.folder / "train-images-idx3-ubyte.gz",
    labels=arguments.folder / "train-labels-idx1-ubyte.gz",
    test_data=arguments.folder / "t10k-images-idx3-ubyte.gz",
    test_labels=arguments.folder / "t10k-labels-idx1-ubyte.gz",
    prior_fraction=0.01,
    scale=255,
    center=True,
    model=shoal.torch.Model(network, rows_at_once=8192),
    algorithm="underdamped",
    loss_bound=1.5,
    anneal=arguments.steps,
    chains=1,
    clock="discrete",
    delta=0.01,
    candidates=10**6,  # pays for having picked these settings on this data
    out=arguments.out,
)
print(outcome)
print(
    f"Test error {outcome.result['best']['test_risk']:.4f}, in {time.perf_counter() - start:.0f} s"
)
