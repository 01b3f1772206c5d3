"""The bounds of both papers beside the true gap, as two figures. docs/methods/bounds.md names them.

python bound_curves.py [--out FOLDER]
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib import pyplot as plt
from matplotlib.axes import Axes

import shoal

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--chains", type=int, default=4000)
parser.add_argument("--out", type=Path, default="figures")
arguments = parser.parse_args()

# The true risk of a halfspace on this law is known exactly.
PROBLEM = {"synthetic": "halfspace", "rows": 2000, "test_fraction": 0, "chains": arguments.chains}


def draw(axes: Axes, curves: pd.DataFrame, names: dict[str, str]) -> None:
    for column, label in names.items():
        (line,) = axes.plot(curves[column], label=label)
        if (errors := curves.get(f"{column}_se")) is not None:
            low, high = curves[column] - 2 * errors, curves[column] + 2 * errors
            axes.fill_between(curves.index, low, high, color=line.get_color(), alpha=0.2, lw=0)
    axes.legend(frameon=False)


def save(name: str, curves: pd.DataFrame, kls: dict[str, str], gaps: dict[str, str]) -> None:
    curves = curves.assign(true_gap=curves["true_risk"] - curves["train_risk"])
    figure, (left, right) = plt.subplots(1, 2, figsize=(6.5, 2.6), layout="constrained")
    draw(left, curves, kls | {"kl_gaussian": "Gaussian lower estimate"})
    draw(right, curves, gaps | {"true_gap": "true gap"})
    left.set(ylabel="KL to the prior (nats)")
    right.set(ylabel="generalization gap")
    for axes in (left, right):
        axes.set(xlabel=curves.index.name, xscale="linear" if curves.index[0] == 0 else "log")
    figure.savefig(arguments.out / f"{name}.pdf")
    curves.to_csv(arguments.out / f"{name}.csv")


arguments.out.mkdir(parents=True, exist_ok=True)
plt.rcParams.update({"font.family": "serif", "font.size": 8, "pdf.fonttype": 42})

# Dupuis et al.: SGLD on a Poisson clock, over the training time.
save(
    "poissonization",
    shoal.run(**PROBLEM, time=100, points=41).curves.set_index("t"),
    {"kl_sgld": "Theorem 12", "kl_sharp": "sharper recursion"},
    {"gap_bound": "Theorem 2"},
)

# Harel et al.: a chain that keeps the Gibbs law, over the inverse temperature.
betas = pd.Index(np.geomspace(4, 1000, 7), name=r"$\beta$")
gibbs = {"algorithm": "mala", "loss_bound": 1, "prior_std": 0.5, "time": 100, "points": 2}
save(
    "temperature",
    pd.DataFrame(
        [shoal.run(**PROBLEM, **gibbs, beta=beta).curves.iloc[-1] for beta in betas], betas
    ),
    {"kl_untrained": "before training", "kl_temperature": "with the final loss"},
    {"gap_untrained": "before training", "gap_bound": "with the final loss"},
)
