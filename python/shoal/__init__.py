"""Models with a proved limit on their risk on new rows.

outcome = shoal.certify(frame, target="outcome")
print(outcome)
outcome.predict(new_rows)
"""

from importlib import import_module
from typing import TYPE_CHECKING

from shoal import _core
from shoal._core import InputError, SystemFailure

if TYPE_CHECKING:
    from shoal import jax as jax
    from shoal import torch as torch
    from shoal._calls import Finding, FindingWarning
    from shoal._estimators import CertifiedClassifier as CertifiedClassifier
    from shoal._estimators import CertifiedRegressor as CertifiedRegressor
    from shoal._outcome import Outcome
    from shoal._workflows import Flow, certify, flow, load, report, resume, run, sweep

__version__ = _core.version().split()[1].rstrip(",")
# Without the names that need scikit-learn, JAX or PyTorch.
__all__ = [
    "Finding",
    "FindingWarning",
    "Flow",
    "InputError",
    "Outcome",
    "SystemFailure",
    "certify",
    "flow",
    "load",
    "report",
    "resume",
    "run",
    "sweep",
]

_HOMES = {
    "CertifiedClassifier": "_estimators",
    "CertifiedRegressor": "_estimators",
    "Finding": "_calls",
    "FindingWarning": "_calls",
    "Outcome": "_outcome",
}

if not TYPE_CHECKING:
    # So that the command starts without pandas, and nothing else needs the optional packages.
    def __getattr__(name: str) -> object:
        if name in ("jax", "torch"):
            return import_module(f"shoal.{name}")
        if name in _HOMES or name in __all__:
            return getattr(import_module(f"shoal.{_HOMES.get(name, '_workflows')}"), name)
        raise AttributeError(f"module 'shoal' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*__all__, *_HOMES, "jax", "torch"})
