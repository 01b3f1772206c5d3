"""From a table to a model card.

python model_card.py [TABLE.csv --target COLUMN]
"""

import argparse
from pathlib import Path

import pandas as pd
from matplotlib import pyplot as plt

import shoal

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("table", nargs="?", default=Path(__file__).parents[1] / "data" / "wdbc.csv")
parser.add_argument("--target", help="by default the last column")
parser.add_argument("--budget", type=float, default=30)
parser.add_argument("--out", type=Path, default="model-card")
arguments = parser.parse_args()

# The raw table: a scaler or an imputer that was fitted to all its rows would void the certificate.
frame = pd.read_csv(arguments.table)
outcome = shoal.certify(frame, target=arguments.target, budget=arguments.budget)
print(outcome)

outcome.save(arguments.out)
outcome.plot()
plt.savefig(arguments.out / "bounds.pdf")
print("Its first answers:", shoal.load(arguments.out).predict(frame.head()))
