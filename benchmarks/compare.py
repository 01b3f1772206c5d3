"""Runs shoal, JAX and Numba in turns, and prints median speeds and ratios with their range."""

import argparse
import csv
import json
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import peer_jax
import peer_numba
from workloads import ETA, LAMBDA, SIGMA, STEPS, WORKLOADS, Outcome, Workload

Side = Callable[[int], Outcome]

TURN_SECONDS = 6
STANDARD_ERRORS = 5


def prepare_shoal(program: Path, workload: Workload, folder: Path, extra: list[str]) -> Side:
    """The side that times a whole `shoal run` process, from the CSV file to the output files."""
    data = folder / f"{workload.name}.csv"
    workload.write_csv(data)
    options = {
        "data": data,
        "model": workload.model,
        "scale": "none",
        "prior-fraction": 0,
        "test-fraction": 0,
        "eta": ETA,
        "lambda": LAMBDA,
        "sigma": SIGMA,
        "batch": workload.batch,
        "time": STEPS,
        "device": "cpu",
        "out": folder,
    }
    command = [str(program), "run", "--quiet", *([] if workload.bias else ["--no-bias"])]
    command += [f"--hidden={workload.hidden}"] if workload.hidden else []
    command += [f"--{name}={value}" for name, value in options.items()] + extra

    def run(chains: int) -> Outcome:
        began = time.perf_counter()
        subprocess.run([*command, f"--chains={chains}"], check=True, stdout=subprocess.DEVNULL)
        seconds = time.perf_counter() - began
        steps = json.loads((folder / "result.json").read_text())["chain_steps"]
        last = list(csv.DictReader((folder / "curves.csv").read_text().splitlines()))[-1]
        return Outcome(steps, seconds, float(last["kl_sgld"]), float(last["kl_sgld_se"]))

    return run


def require_same_job(name: str, peer: Outcome, ours: Outcome) -> None:
    allowed = STANDARD_ERRORS * (peer.kl_sgld_se**2 + ours.kl_sgld_se**2) ** 0.5
    if not abs(peer.kl_sgld - ours.kl_sgld) <= allowed:
        raise SystemExit(f"{name} ends with kl_sgld {peer.kl_sgld}, and shoal with {ours.kl_sgld}")


def chains_for_a_turn(side: Side, unit: int) -> int:
    chains = unit
    while (seconds := side(chains).seconds) < TURN_SECONDS / 4:
        chains *= 4
    return unit * max(1, round(chains * TURN_SECONDS / seconds / unit))


def spread(values: list[float]) -> str:
    return f"{statistics.median(values):.3g} ({min(values):.3g} to {max(values):.3g})"


def compare(program: Path, workload: Workload, turns: int, extra: list[str]) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        unit = workload.shard * len(os.sched_getaffinity(0))
        peers = {"JAX": peer_jax.prepare(workload), "Numba": peer_numba.prepare(workload)}
        # The peers take a fixed number of steps, which is shoal's discrete clock.
        ours = prepare_shoal(program, workload, folder, [*extra, "--clock=discrete"])(unit)
        for name, peer in peers.items():
            require_same_job(name, peer(unit), ours)

        sides = {"shoal": prepare_shoal(program, workload, folder, extra), **peers}
        chains = {name: chains_for_a_turn(side, unit) for name, side in sides.items()}
        speeds: dict[str, list[float]] = {name: [] for name in sides}
        for _ in range(turns):
            for name, side in sides.items():
                speeds[name].append(side(chains[name]).speed)

    print(f"{workload.name}: chain-steps a second, median and range of {turns} turns")
    for name, values in speeds.items():
        print(f"  {name:<6} {spread(values)}, {chains[name]} chains")
    ratios = [speeds["shoal"][i] / max(speeds[name][i] for name in peers) for i in range(turns)]
    print(f"  shoal over the faster peer: {spread(ratios)}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="the shoal executable")
    parser.add_argument("--workload", choices=WORKLOADS, help="default: all")
    parser.add_argument("--turns", type=int, default=5)
    parser.add_argument("--simd", help="hold shoal to this instruction set")
    arguments = parser.parse_args()
    extra = [f"--simd={arguments.simd}"] if arguments.simd else []
    for name in [arguments.workload] if arguments.workload else WORKLOADS:
        compare(arguments.program, WORKLOADS[name], arguments.turns, extra)


if __name__ == "__main__":
    main()
