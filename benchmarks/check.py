"""Holds a peer to shoal's curves before it is timed."""

from dataclasses import replace

from agreement import Curves, largest_difference
from shoal_side import Shoal
from sides import Form, Side
from workloads import Job, Workload

FEWEST_CHAINS = 64
SHARDS = 4
# Of a full batch on a CPU, where all rows would take a minute for each side.
CPU_ROWS = 240
# The check must notice a step size that is off by this factor.
WRONG_STEP = 1.05


class CheckError(Exception):
    pass


def with_wrong_step(workload: Workload) -> Workload:
    return replace(workload, algorithm=workload.algorithm.with_step_times(WRONG_STEP))


class Check:
    """shoal's curves for a workload, with the right step size and with a wrong one."""

    def __init__(self, shoal: Shoal, workload: Workload) -> None:
        self.has_fewer_rows = workload.is_full_batch and shoal.device == "cpu"
        if self.has_fewer_rows:
            workload = replace(workload, rows=CPU_ROWS, batch=CPU_ROWS)
        self.workload = workload
        self.job = workload.checked or Job(
            max(FEWEST_CHAINS, SHARDS * workload.shards(shoal.device)[0])
        )
        # The peers take a fixed number of steps, which is shoal's discrete clock.
        self.right, self.wrong = (
            self.curves(shoal.side(version, clock="discrete"))
            for version in (workload, with_wrong_step(workload))
        )

    def curves(self, side: Side) -> Curves:
        return side.run(replace(self.job, chains=side.whole(self.job.chains))).curves

    def require_same_curves(self, form: Form, side: Side) -> str:
        """Of the side that `form` made for the timing. Says how close they are."""
        theirs = self.curves(form(self.workload) if self.has_fewer_rows else side)
        difference = largest_difference(self.right, theirs)
        control = largest_difference(self.wrong, theirs)
        apart = f"{difference.standard_errors:.1f} standard errors"
        if not difference.is_chance:
            raise CheckError(f"it differs from shoal by {apart} in {difference.where}")
        if control.is_chance:
            raise CheckError("the check is too weak, since it also agrees with a wrong step size")
        return (
            f"within {apart} of shoal's curves, and {control.standard_errors:.1f} from those of a"
            f" step size {WRONG_STEP - 1:.0%} off"
        )
