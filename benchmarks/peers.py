"""Loads the peers that are asked for, so that the others need not be installed."""

import importlib
import sys
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Protocol, cast

from sides import Form
from workloads import Workload

NAMES = {"jax": "JAX", "numba": "Numba", "torch": "PyTorch"}


class Peer(Protocol):
    """A peer_ module."""

    def forms(self, workload: Workload, device: str) -> Iterator[Form]:
        """Each way to run the workload that may be the fastest, the likeliest first."""


def keys_for(workload: Workload, device: str, asked: Sequence[str] | None) -> list[str]:
    """The workload's peers: its usual ones, or those asked for that can run it."""
    usual = ["jax", "numba" if device == "cpu" and not workload.is_large else "torch"]
    keys = dict.fromkeys(asked or usual) if workload.has_peers else {}
    return [key for key in keys if not (key == "numba" and workload.is_large)]


def forms(key: str, workload: Workload, device: str) -> list[Form]:
    module = importlib.import_module(f"peer_{key}{'_large' if workload.is_large else ''}")
    return list(cast(Peer, module).forms(workload, device))


@cache
def open_peer(key: str, device: str) -> None:
    if key == "numba" and device != "cpu":
        raise SystemExit("The Numba peer is for CPUs. Leave out --peer numba or --device cuda.")
    kind = "-gpu" if device == "cuda" else "-torch" if key == "torch" else ""
    requirements = Path(__file__).with_name(f"requirements{kind}.txt")
    install = f"{sys.executable} -m pip install -r {requirements}"
    try:
        peer = importlib.import_module(f"peer_{key}")
        print(NAMES[key], peer.open_device(device), flush=True)
    except (ImportError, RuntimeError) as error:
        raise SystemExit(
            f"{NAMES[key]} cannot run on {device}: {error}\nTo install its packages: {install}"
        ) from None
