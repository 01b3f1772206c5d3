"""shoal's side: a `shoal run` process on a file of the workload's table."""

import csv
import json
import math
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from agreement import Estimate
from sides import CORES, Outcome, Side
from workloads import Job, Workload


def output_of(command: list[str]) -> str:
    """Ends the comparison, with the program's own words, if it fails."""
    try:
        done = subprocess.run(command, capture_output=True, text=True, check=False)
    except OSError as error:
        raise SystemExit(
            f"Cannot run {command[0]}: {error.strerror}. ./dev bench builds it."
        ) from None
    if done.returncode != 0:
        raise SystemExit(
            f"{command[0]} ended with status {done.returncode}:\n{done.stderr.strip()}"
        )
    return done.stdout


@dataclass(frozen=True)
class Shoal:
    program: Path
    folder: Path  # for its data and its results
    device: str
    simd: str | None

    def command(self, name: str, options: dict[str, object]) -> list[str]:
        options = options | {"device": self.device, "simd": self.simd}
        given = [f"--{key}={value}" for key, value in options.items() if value is not None]
        return [str(self.program), name, *given]

    def open_device(self) -> str:
        """The build, and what it runs on."""
        least: dict[str, object] = {"workload": "tiny", "chains": 1, "time": 1}
        report = json.loads(output_of([*self.command("bench", least), "--json"]))[0]
        return f"{report['commit']} on {report['device_name']}"

    def table_file(self, workload: Workload) -> Path:
        kind = "npz" if workload.is_large else "csv"
        path = self.folder / f"{workload.model}-{workload.rows}-{workload.features}.{kind}"
        if not path.exists():
            rows, targets = workload.table()
            if workload.is_large:
                np.savez(path, X=rows, y=targets)
            else:
                np.savetxt(path, np.column_stack([rows, targets]), "%.9g", ",")
        return path

    def side(self, workload: Workload, **changes: object) -> Side:
        """`changes` are options of `shoal run`."""
        options: dict[str, object] = {
            "data": self.table_file(workload),
            "model": workload.model,
            "hidden": workload.hidden or None,
            "scale": "none",
            "prior-fraction": 0,
            "test-fraction": 0,
            **workload.algorithm.options,
            "batch": "full" if workload.is_full_batch else workload.batch,
            "out": self.folder,
        }
        flags = ["--quiet"] if workload.bias else ["--quiet", "--no-bias"]
        if workload.is_large:
            options |= {"clock": "discrete", "score-rows": 1, "keep": 0}
            flags += ["--no-densities"]
        command = [*self.command("run", options | changes), *flags]

        def run(job: Job) -> Outcome:
            size = [f"--chains={job.chains}", f"--times={','.join(map(str, job.times))}"]
            began = time.perf_counter()
            output_of([*command, *size])
            return self.read_outcome(workload, time.perf_counter() - began)

        if workload.is_large:
            return Side(run, 1)
        # A step on all rows costs as much as hundreds on a batch.
        shard = workload.shards(self.device)[0] // (32 if workload.is_full_batch else 1)
        return Side(run, shard * (CORES if self.device == "cpu" else 1))

    def read_outcome(self, workload: Workload, process_seconds: float) -> Outcome:
        result = json.loads((self.folder / "result.json").read_text())
        curves = {
            (name, round(float(row["t"]))): Estimate(
                float(row[name] or math.nan), float(row[f"{name}_se"] or math.nan)
            )
            for row in csv.DictReader((self.folder / "curves.csv").read_text().splitlines())
            for name in workload.algorithm.quantities
        }
        seconds = result["seconds"] if workload.is_large else process_seconds
        return Outcome(result["chain_steps"], seconds, curves, process_seconds - seconds)
