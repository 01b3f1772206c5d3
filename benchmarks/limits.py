"""The machine's limits on normals and on multiply-adds."""

import json
from dataclasses import dataclass
from pathlib import Path

from shoal_side import output_of


@dataclass(frozen=True)
class Limits:
    """All are a second."""

    normals: float
    multiply_adds: float
    source: str
    tf32_multiply_adds: float = 0  # on a GPU

    def best_of(self, other: "Limits") -> "Limits":
        """Other work on the machine only lowers a limit, which would flatter the shares."""
        return Limits(
            max(self.normals, other.normals),
            max(self.multiply_adds, other.multiply_adds),
            self.source,
            max(self.tf32_multiply_adds, other.tf32_multiply_adds),
        )


def cpu_limits(parts: Path) -> Limits:
    options = ["filter=^limit/", "format=json", "min_time=0.1", "repetitions=3"]
    report = json.loads(output_of([str(parts), *(f"--benchmark_{option}" for option in options)]))
    runs = [run for run in report["benchmarks"] if run["run_type"] == "iteration"]

    def best(name: str) -> float:
        return max(float(run["items_per_second"]) for run in runs if f"/{name}/" in run["name"])

    source = f"shoal's generator and a loop of multiply-adds, {runs[0]['label']} on all cores"
    return Limits(best("normals"), best("multiply_adds"), source)


def gpu_limits() -> Limits:
    import peer_jax  # only here, since a CPU comparison may leave JAX out

    source = "what JAX reaches, which a faster kernel can pass"
    plain, tf32 = map(peer_jax.multiply_adds_a_second, ("highest", "tensorfloat32"))
    return Limits(peer_jax.normals_a_second(), plain, source, tf32)
