"""Lists what ptxas gives each of shoal's kernels, and fails if one uses local memory."""

import argparse
import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ENTRY = re.compile(
    r"Function properties for (?P<symbol>_ZN5shoal4cuda10run_kernel\S+)\s+"
    r"(?P<stack>\d+) bytes stack frame, (?P<stores>\d+) bytes spill stores, "
    r"(?P<loads>\d+) bytes spill loads\s+ptxas info\s*: Used (?P<registers>\d+) registers"
)
# Namespaces, and the wrappers that say nothing of which kernel it is.
CLUTTER = re.compile(r"void |\w+::|run_kernel|Kernel|GeneralizedLinear|PerExample|\(.*|[<>,]")


@dataclass(frozen=True, order=True)
class Kernel:
    name: str
    registers: int
    local_bytes: int  # spilled registers, and arrays that were never in registers


def short_name(symbol: str) -> str:
    full = subprocess.check_output(["c++filt", symbol], text=True).strip()
    return " ".join(CLUTTER.sub(" ", full).split())


def read_kernels(report: str) -> list[Kernel]:
    return sorted(
        Kernel(
            short_name(entry["symbol"]),
            int(entry["registers"]),
            max(int(entry[field]) for field in ("stack", "stores", "loads")),
        )
        for entry in ENTRY.finditer(report)
    )


def faults(kernels: list[Kernel]) -> list[str]:
    if not any(kernel.name.startswith("Advance") for kernel in kernels):
        return ["ptxas reported no stepping kernel"]
    return [f"{kernel.name} uses local memory" for kernel in kernels if kernel.local_bytes > 0]


def kernel_sources(build: Path) -> list[dict[str, str]]:
    commands = json.loads((build / "compile_commands.json").read_text())
    return [
        entry
        for entry in commands
        if "nvcc" in entry["command"] and entry["file"].endswith("kernels.cu")
    ]


def ptxas_report(entry: dict[str, str], architecture: int) -> str:
    """Compiles a source with the build's own flags, for one architecture."""
    words = shlex.split(entry["command"])
    flags = [word for word in words[: words.index("-c")] if not word.startswith("--generate-code")]
    wanted = ["-cubin", f"-arch=sm_{architecture}", "-Xptxas=-v", "-o", os.devnull, entry["file"]]
    run = subprocess.run(
        flags + wanted, cwd=entry["directory"], capture_output=True, text=True, check=False
    )
    if run.returncode != 0:
        sys.exit(run.stderr)
    return run.stderr


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a configured build folder")
    parser.add_argument("architectures", type=int, nargs="*", default=[75, 90])
    arguments = parser.parse_args()
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        reports = {
            sm: [pool.submit(ptxas_report, entry, sm) for entry in kernel_sources(arguments.build)]
            for sm in arguments.architectures
        }
    found: list[str] = []
    for architecture, parts in reports.items():
        kernels = read_kernels("".join(part.result() for part in parts))
        print(f"{f'sm_{architecture}':<56} registers  local bytes")
        for kernel in kernels:
            print(f"{kernel.name:<56} {kernel.registers:>9} {kernel.local_bytes:>12}")
        found += [f"sm_{architecture}: {fault}" for fault in faults(kernels)]
    if found:
        sys.exit("\n".join(found))


if __name__ == "__main__":
    main()
