"""Times sides in turns, so that a change in the machine's load falls on all of them."""

import statistics
import time
from collections.abc import Sequence

from sides import STEPS_A_CALL, Form, Outcome, Side
from workloads import Job, Workload

TRIAL_SECONDS = 1


def job_of(workload: Workload, side: Side, size: float) -> Job:
    """About `size` times the least job."""
    units = max(1, round(size))
    if workload.is_large:
        return Job(workload.chains, (units * STEPS_A_CALL,))
    return Job(units * side.unit)


def best_speed(workload: Workload, side: Side) -> float:
    job = job_of(workload, side, 1)
    until = time.perf_counter() + TRIAL_SECONDS
    speeds = [side.run(job).speed]
    while time.perf_counter() < until:
        speeds.append(side.run(job).speed)
    return max(speeds)


def fastest(workload: Workload, forms: Sequence[Form]) -> tuple[Form, Side]:
    if len(forms) == 1:
        return forms[0], forms[0](workload)
    prepared = ((form, form(workload)) for form in forms)
    return max(prepared, key=lambda pair: best_speed(workload, pair[1]))


def job_for_a_turn(workload: Workload, side: Side, turn_seconds: float) -> Job:
    size = 1
    seconds = least = side.run(job_of(workload, side, size)).seconds
    # The least run may be all start-up, as on a GPU, and then says nothing of the speed.
    while seconds < turn_seconds and seconds - least < turn_seconds / 4:
        size *= max(4, int(turn_seconds / seconds / 2))
        seconds = side.run(job_of(workload, side, size)).seconds
    return job_of(workload, side, size * turn_seconds / seconds)


def take_turns(jobs: dict[str, tuple[Side, Job]], turns: int) -> dict[str, list[Outcome]]:
    outcomes: dict[str, list[Outcome]] = {name: [] for name in jobs}
    for _ in range(turns):
        for name, (side, job) in jobs.items():
            outcomes[name].append(side.run(job))
    return outcomes


def ratios(over: list[float], under: list[float]) -> list[float]:
    return [first / second for first, second in zip(over, under, strict=True)]


def spread(values: list[float], style: str = ".3g") -> str:
    return f"{statistics.median(values):{style}} ({min(values):{style}} to {max(values):{style}})"
