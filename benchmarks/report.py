"""Prints speeds, their ratio to the faster peer's, and their share of the machine's limits."""

import statistics
from dataclasses import dataclass

from limits import Limits
from turns import ratios, spread
from workloads import Workload


@dataclass(frozen=True)
class Speeds:
    """Of one workload, in each turn."""

    workload: Workload
    shoal: list[float]
    peers: dict[str, list[float]]

    def over_the_faster_peer(self) -> str:
        if not self.peers:
            return "no peer"
        best = [max(turn) for turn in zip(*self.peers.values(), strict=True)]
        return f"{spread(ratios(self.shoal, best))}, of {' and '.join(self.peers)}"

    def share_of(self, limit: float) -> str:
        """For a limit on the multiply-adds of a second."""
        return spread([speed * self.workload.multiply_adds / limit for speed in self.shoal], ".0%")


def print_standing(speeds: Speeds, limits: Limits) -> None:
    """At once, since a caller may end the comparison before its summary."""
    print(f"  shoal over the faster peer: {speeds.over_the_faster_peer()}")
    print(f"  of the multiply-add limit: {speeds.share_of(limits.multiply_adds)}")
    if limits.tf32_multiply_adds:
        print(f"  of that limit in TF32: {speeds.share_of(limits.tf32_multiply_adds)}")


def print_summary(results: list[Speeds], limits: Limits) -> None:
    tf32 = f", or {limits.tf32_multiply_adds:.3g} in TF32" if limits.tf32_multiply_adds else ""
    print(f"\nLimits, from {limits.source}:")
    print(f"  {limits.normals:.3g} normals a second")
    print(f"  {limits.multiply_adds:.3g} multiply-adds a second{tf32}")
    row = "  {:<14}{:>9}{:>9}{:>7}{:>15}  {:<20}{}"
    print(
        row.format(
            "workload",
            "speed",
            "normals",
            "share",
            "multiply-adds",
            "share",
            "over the faster peer",
        )
    )
    for speeds in results:
        workload, speed = speeds.workload, statistics.median(speeds.shoal)
        normals = workload.normals, f"{speed * workload.normals / limits.normals:.0%}"
        products = workload.multiply_adds, speeds.share_of(limits.multiply_adds)
        ratio = speeds.over_the_faster_peer()
        print(row.format(workload.name, f"{speed:.3g}", *normals, *products, ratio))
