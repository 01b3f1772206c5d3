"""An outcome in Matplotlib."""

from typing import TYPE_CHECKING

from matplotlib import pyplot as plt
from matplotlib.axes import Axes

if TYPE_CHECKING:
    from shoal._outcome import Outcome

RISKS = ("certificate", "train_risk", "test_risk", "true_risk")


def plot(outcome: "Outcome", axes: Axes | None) -> Axes:
    axes = axes or plt.subplots(layout="constrained")[1]
    curves = outcome.curves
    shown = [name for name in RISKS if curves[name].notna().any()]
    if outcome.refuted:
        axes.set_title("The certificate is refuted")
    if len(curves) == 1:
        bars = {name: curves[name].iloc[0] for name in shown}
        for label, bound in outcome.class_certificates.items():
            bars[f"certificate where {label}".replace("$", r"\$")] = bound
        colours = ["C0" if name.startswith("certificate") else "C1" for name in bars]
        axes.barh(list(bars), list(bars.values()), color=colours)
        axes.invert_yaxis()
        axes.set_xlabel("risk")
        return axes
    for name in shown:
        (line,) = axes.plot(curves["t"], curves[name], label=name)
        if f"{name}_se" in curves:
            low, high = (curves[name] + sign * 2 * curves[f"{name}_se"] for sign in (-1, 1))
            axes.fill_between(curves["t"], low, high, color=line.get_color(), alpha=0.2, lw=0)
    axes.set(xlabel="t", ylabel="risk", ylim=(0, None))
    axes.legend()
    return axes
