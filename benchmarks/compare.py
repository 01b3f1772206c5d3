"""Runs shoal and its peers in turns, and prints median speeds and ratios with their range.

A peer is charged for drawing its chains, stepping them, and recording a ledger and the squared
weights. It is not charged for compiling, or for loading the table.

On tiny, logistic, mlp and logistic-full, shoal is charged for its whole process, from reading a
CSV file to writing the report, with its default measurements at 21 times.

On network, network-64 and wide, every side reports only the last time. shoal is charged the
`seconds` of its result.json: the steps, its ledgers and loss, one more gradient for each chain at
that time, SGLD's pilot, and on a GPU the check against the CPU. That leaves out opening the device,
reading the table and writing the files. The whole process's speed is printed beside it.

On a GPU the peers' products may use TF32. The status is 1 if a peer failed or no workload finished.
"""

import argparse
import signal
import sys
import tempfile
from dataclasses import replace
from io import TextIOWrapper
from itertools import chain
from pathlib import Path
from typing import cast

import peers
from check import Check
from limits import Limits, cpu_limits, gpu_limits
from report import Speeds, print_standing, print_summary
from shoal_side import Shoal
from sides import CORES, Side
from turns import fastest, job_for_a_turn, ratios, spread, take_turns
from workloads import WORKLOADS, Workload


class OutOfTime(BaseException):
    """Not an Exception, which a peer's compiler would catch."""


def limit_time(seconds: float) -> None:
    """0 lifts the limit."""

    def stop(*_: object) -> None:
        raise OutOfTime

    signal.signal(signal.SIGALRM, stop)
    signal.setitimer(signal.ITIMER_REAL, seconds)


def checked_peers(
    shoal: Shoal, workload: Workload, keys: list[str], quick: bool
) -> dict[str, Side]:
    """The fastest form of each peer, but for those that fail."""
    sides: dict[str, Side] = {}
    if not keys:
        return sides
    check = Check(shoal, workload)
    for key in keys:
        name = peers.NAMES[key]
        try:
            forms = peers.forms(key, workload, shoal.device)
            form, side = fastest(workload, forms[:1] if quick else forms)
            print(f"  {name} is {check.require_same_curves(form, side)}")
            sides[name] = side
        except Exception as error:  # the other figures are still worth having
            print(f"  {name} FAILED, and is not timed: {type(error).__name__}: {error}")
    return sides


def compare(
    shoal: Shoal, workload: Workload, others: dict[str, Side], arguments: argparse.Namespace
) -> Speeds:
    jobs = {
        name: (side, job_for_a_turn(workload, side, arguments.seconds))
        for name, side in {"shoal": shoal.side(workload), **others}.items()
    }
    one, two = "shoal, 1 thread", "shoal" if CORES == 2 else "shoal, 2 threads"
    scaling = workload.has_peers and arguments.scaling and shoal.device == "cpu" and CORES >= 2
    if scaling:
        if two not in jobs:
            side = shoal.side(workload, threads=2)
            side = replace(side, unit=max(1, 2 * side.unit // CORES))
            jobs[two] = (side, job_for_a_turn(workload, side, arguments.seconds))
        # The same job, so that what a run does on one thread counts against two.
        jobs[one] = (shoal.side(workload, threads=1), jobs[two][1])
    outcomes = take_turns(jobs, arguments.turns)
    speeds = {name: [outcome.speed for outcome in outcomes[name]] for name in jobs}

    for name, (side, job) in jobs.items():
        form = f" ({side.form})" if side.form else ""
        print(f"  {name:<17}{spread(speeds[name])}, {job}{form}")
    if workload.is_large:
        whole = [o.chain_steps / (o.seconds + o.uncharged_seconds) for o in outcomes["shoal"]]
        print(f"  shoal as a whole process: {spread(whole)}")
    if scaling:
        print(f"  two threads over one: {spread(ratios(speeds[two], speeds[one]))}")
    return Speeds(workload, speeds["shoal"], {name: speeds[name] for name in others})


def read_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("program", type=Path, help="the shoal executable, in its build folder")
    add(
        "--workload",
        action="append",
        choices=WORKLOADS,
        help="may be repeated, and they run in that order (default: all)",
    )
    add("--device", choices=["cpu", "cuda"], default="cpu", help="for all sides (default: cpu)")
    add(
        "--peer",
        action="append",
        choices=peers.NAMES,
        help="may be repeated (default: jax, with numba for small workloads on cpu, else torch)",
    )
    add("--turns", type=int, help="for each side (default: 5)")
    add("--seconds", type=float, help="of one turn (default: 5)")
    add(
        "--quick",
        action="store_true",
        help="try only each peer's first form, which may not be its fastest; measure the limits"
        " once; imply --no-scaling; and default to one turn of 2 seconds",
    )
    add(
        "--time-limit",
        type=float,
        metavar="SECONDS",
        help="stop then, or when a peer's current call returns, and sum up the finished workloads",
    )
    add(
        "--no-scaling",
        dest="scaling",
        action="store_false",
        help="leave out two threads against one",
    )
    add("--simd", help="hold shoal, but not the peers or the limits, to this instruction set")
    quick = parser.parse_args().quick
    parser.set_defaults(turns=1 if quick else 5, seconds=2 if quick else 5, scaling=not quick)
    arguments = parser.parse_args()
    given = (arguments.turns, arguments.seconds, arguments.time_limit)
    if not all(value is None or 0 < value < 1e9 for value in given):
        parser.error("--turns, --seconds and --time-limit must be positive, and below 1e9")
    return arguments


def main() -> int:
    arguments = read_arguments()
    program, device = arguments.program.resolve(), arguments.device
    chosen = [WORKLOADS[name] for name in dict.fromkeys(arguments.workload or WORKLOADS)]
    keys = {workload: peers.keys_for(workload, device, arguments.peer) for workload in chosen}

    def measure_limits() -> Limits:
        if device == "cpu":
            return cpu_limits(program.parent / "benchmarks/shoal_parts")
        peers.open_peer("jax", device)
        return gpu_limits()

    results: list[Speeds] = []
    with tempfile.TemporaryDirectory() as scratch:
        try:
            limit_time(arguments.time_limit or 0)
            shoal = Shoal(program, Path(scratch), device, arguments.simd)
            print("shoal", shoal.open_device())
            for key in chain(*keys.values()):
                peers.open_peer(key, device)
            print(
                f"Speeds are chain-steps a second: the median and range of {arguments.turns} turns."
            )
            limits = measure_limits()
            for workload in chosen:
                print(f"\n{workload.name}")
                others = checked_peers(shoal, workload, keys[workload], arguments.quick)
                results.append(compare(shoal, workload, others, arguments))
                if not arguments.quick:
                    limits = limits.best_of(measure_limits())
                print_standing(results[-1], limits)
            limit_time(0)
        except OutOfTime:
            left = ", ".join(workload.name for workload in chosen[len(results) :])
            print(f"\nThe time limit left out: {left or 'nothing'}")
    if not results:
        return 1
    print_summary(results, limits)
    return int(any(len(speeds.peers) < len(keys[speeds.workload]) for speeds in results))


if __name__ == "__main__":
    cast(TextIOWrapper, sys.stdout).reconfigure(line_buffering=True)
    sys.exit(main())
