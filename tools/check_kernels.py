"""Lists what each of shoal's kernels takes of a GPU, and the speeds that this allows an H100.

Fails if a kernel uses local memory, or if one that steps has double precision or a global atomic
in a loop.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import gpu_model
import sass

ENTRY = re.compile(
    r"Function (?P<symbol>_ZN5shoal4cuda10run_kernel\S+):\s+"
    r"REG:(?P<registers>\d+) STACK:(?P<stack>\d+) SHARED:\d+ LOCAL:(?P<local>\d+)"
)
# Namespaces, and the wrappers that say nothing of which kernel it is.
CLUTTER = re.compile(r"void |\w+::|run_kernel|Kernel|ScoreModels<[^>]*>|PerExample|\(.*|[<>,]")
BANNED_IN_LOOPS = {
    "local memory": r"LDL|STL",
    "double precision": r"D(ADD|MUL|FMA|SETP|MNMX|MMA)|.*\.F64|MUFU\.\w+64H",
    "a global atomic": r"(ATOM|RED)G?\b",
}


@dataclass(frozen=True)
class Kernel:
    name: str
    registers: int
    local_bytes: int  # spilled registers, and arrays that were never in registers
    code: sass.Code | None  # if it was disassembled

    @property
    def steps(self) -> bool:
        return self.name.startswith("Advance")


def short_name(symbol: str) -> str:
    full = subprocess.check_output(["c++filt", symbol], text=True).strip()
    return " ".join(CLUTTER.sub(" ", full).split())


def find_tool(name: str) -> str:
    """The toolkit's own, or the one that ./dev installs."""
    installed = Path(__file__).parents[1].glob(".venv/lib/*/site-packages/nvidia/*/bin")
    folders = [*installed, Path("/usr/local/cuda/bin"), *os.get_exec_path()]
    found = shutil.which(name, path=os.pathsep.join(map(str, folders)))
    return found or sys.exit(f"{name} was not found. Run ./dev kernels, which installs it.")


def output_of(tool: str, *arguments: str | Path, folder: str | None = None) -> str:
    return subprocess.check_output([find_tool(tool), *arguments], cwd=folder, text=True)


def read_kernels(compiled: Path, disassembled: int) -> dict[int, list[Kernel]]:
    """Those of an object file, by architecture."""
    kernels: dict[int, list[Kernel]] = {}
    with tempfile.TemporaryDirectory() as scratch:
        output_of("cuobjdump", "--extract-elf=all", compiled, folder=scratch)
        for cubin in Path(scratch).glob("*.cubin"):
            sm = int(cubin.stem.rpartition("sm_")[2])
            listing = output_of("nvdisasm", "-c", cubin) if sm == disassembled else ""
            code = sass.read_listing(listing)
            kernels[sm] = [
                Kernel(
                    short_name(entry["symbol"]),
                    int(entry["registers"]),
                    max(int(entry["stack"]), int(entry["local"])),
                    code[entry["symbol"]] if listing else None,
                )
                for entry in ENTRY.finditer(output_of("cuobjdump", "-res-usage", cubin))
            ]
    return kernels


def faults(kernels: list[Kernel]) -> list[str]:
    if not any(kernel.steps for kernel in kernels):
        return ["there is no stepping kernel"]
    found = [f"{kernel.name} uses local memory" for kernel in kernels if kernel.local_bytes > 0]
    for kernel in kernels:
        if not kernel.steps or kernel.code is None:
            continue
        looping = set().union(*sass.loops(kernel.code))
        if not looping:
            found.append(f"{kernel.name} has no loop that this check can find")
        found += [
            f"{kernel.name} has {what} in a loop"
            for what, pattern in BANNED_IN_LOOPS.items()
            if sass.count(kernel.code, looping, pattern) > 0
        ]
    return found


def print_kernels(architecture: int, kernels: list[Kernel]) -> None:
    detailed = any(kernel.code for kernel in kernels)
    more = "  inner loop  its multiply-adds" if detailed else ""
    print(f"{f'sm_{architecture}':<56} registers  local bytes{more}")
    for kernel in kernels:
        line = f"{kernel.name:<56} {kernel.registers:>9} {kernel.local_bytes:>12}"
        if kernel.steps and kernel.code:
            loop = gpu_model.densest_loop(kernel.code)
            line += f" {len(loop):>11} {sass.count(kernel.code, loop, 'FFMA'):>18}"
        print(line)


def print_model(kernels: list[Kernel]) -> None:
    print("\nA model of an H100, which no GPU has confirmed (docs/development/gpu.md)")
    print(f"{'':<17} registers  shared KiB  occupancy  instructions  chain-steps a second")
    by_name = {kernel.name: kernel for kernel in kernels}
    for workload in gpu_model.WORKLOADS:
        kernel = by_name[workload.kernel]
        warps = gpu_model.resident_warps(kernel.registers, workload.shared_kib)
        instructions = workload.instructions(kernel.code or [])
        print(
            f"{workload.name:<17} {kernel.registers:>9} {workload.shared_kib:>11}"
            f" {warps / gpu_model.MOST_WARPS:>10.0%} {instructions:>13,.0f}"
            f"  at most {gpu_model.INSTRUCTIONS_A_SECOND / instructions:.1e}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a folder in which the kernels are compiled")
    objects = list(parser.parse_args().build.resolve().glob("[kt]*/**/*.cu.o"))
    by_architecture: dict[int, list[Kernel]] = {}
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        for some in pool.map(lambda one: read_kernels(one, gpu_model.ARCHITECTURE), objects):
            for sm, kernels in some.items():
                by_architecture.setdefault(sm, []).extend(kernels)
    found = [] if by_architecture else ["That folder has no kernels. Run ./dev kernels."]
    for sm, kernels in sorted(by_architecture.items()):
        print_kernels(sm, sorted(kernels, key=lambda kernel: kernel.name))
        found += [f"sm_{sm}: {fault}" for fault in faults(kernels)]
    if found:
        sys.exit("\n".join(found))
    if gpu_model.ARCHITECTURE in by_architecture:
        print_model(by_architecture[gpu_model.ARCHITECTURE])


if __name__ == "__main__":
    main()
