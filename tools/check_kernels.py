"""Lists what each of shoal's kernels takes of a GPU, and the speeds that this allows an H100.

Fails if a kernel uses local memory, or if one that steps has double precision or a global atomic
in a loop.
"""

import argparse
import json
import os
import re
import shlex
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
    r"Function properties for (?P<symbol>_ZN5shoal4cuda10run_kernel\S+)\s+"
    r"(?P<stack>\d+) bytes stack frame, (?P<stores>\d+) bytes spill stores, "
    r"(?P<loads>\d+) bytes spill loads\s+ptxas info\s*: Used (?P<registers>\d+) registers"
)
# Namespaces, and the wrappers that say nothing of which kernel it is.
CLUTTER = re.compile(r"void |\w+::|run_kernel|Kernel|GeneralizedLinear|PerExample|\(.*|[<>,]")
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


def find_disassembler(nvcc: str) -> str | None:
    """The toolkit's own, or the one that ./dev installs."""
    installed = Path(__file__).parents[1].glob(".venv/lib/*/site-packages/nvidia/*/bin")
    folders = [Path(shutil.which(nvcc) or nvcc).resolve().parent, *installed, *os.get_exec_path()]
    return shutil.which("nvdisasm", path=os.pathsep.join(map(str, folders)))


def output_of(command: list[str], folder: str) -> str:
    run = subprocess.run(
        command,
        cwd=folder,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    )
    if run.returncode != 0:
        sys.exit(run.stdout)
    return run.stdout


def compile_kernels(
    command: list[str], folder: str, architecture: int, disassembler: str | None
) -> list[Kernel]:
    with tempfile.TemporaryDirectory() as scratch:
        cubin = f"{scratch}/kernels.cubin"
        wanted = ["-cubin", f"-arch=sm_{architecture}", "-Xptxas=-v", "-o", cubin]
        report = output_of(command + wanted, folder)
        code = sass.read_listing(
            output_of([disassembler, "-c", cubin], folder) if disassembler else ""
        )
    return [
        Kernel(
            short_name(entry["symbol"]),
            int(entry["registers"]),
            max(int(entry[field]) for field in ("stack", "stores", "loads")),
            code[entry["symbol"]] if disassembler else None,
        )
        for entry in ENTRY.finditer(report)
    ]


def faults(kernels: list[Kernel]) -> list[str]:
    if not any(kernel.steps for kernel in kernels):
        return ["ptxas reported no stepping kernel"]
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


def kernel_sources(build: Path) -> list[dict[str, str]]:
    commands = json.loads((build / "compile_commands.json").read_text())
    return [
        entry
        for entry in commands
        if "nvcc" in entry["command"] and entry["file"].endswith("kernels.cu")
    ]


def compile_command(entry: dict[str, str]) -> list[str]:
    """The build's own, without its architectures and its output."""
    words = shlex.split(entry["command"])
    flags = [word for word in words[: words.index("-c")] if not word.startswith("--generate-code")]
    return [*flags, entry["file"]]


def usual_architectures(nvcc: str) -> list[int]:
    """Those that this toolkit knows."""
    known = output_of([nvcc, "--list-gpu-code"], ".").split()
    return [sm for sm in (75, 100, 120, gpu_model.ARCHITECTURE) if f"sm_{sm}" in known]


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
    print("\nA model of an H100, which no GPU has confirmed (docs/gpu.md)")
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
    parser.add_argument("build", type=Path, help="a configured build folder")
    parser.add_argument("architectures", type=int, nargs="*", help="the last is disassembled")
    arguments = parser.parse_args()
    sources = kernel_sources(arguments.build)
    if not sources:
        sys.exit(f"{arguments.build} compiles no kernels. Configure it with -DSHOAL_CUDA=ON.")
    nvcc = next(word for word in compile_command(sources[0]) if "nvcc" in word)
    disassembler = find_disassembler(nvcc)
    if disassembler is None:
        sys.exit("nvdisasm was not found. Run ./dev kernels, which installs it.")
    architectures = arguments.architectures or usual_architectures(nvcc)
    last = architectures[-1]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        jobs = {
            sm: [
                pool.submit(
                    compile_kernels,
                    compile_command(entry),
                    entry["directory"],
                    sm,
                    disassembler if sm == last else None,
                )
                for entry in sources
            ]
            for sm in reversed(architectures)  # the longest jobs first
        }
    found: list[str] = []
    for sm in architectures:
        kernels = sorted((k for job in jobs[sm] for k in job.result()), key=lambda k: k.name)
        print_kernels(sm, kernels)
        found += [f"sm_{sm}: {fault}" for fault in faults(kernels)]
    if found:
        sys.exit("\n".join(found))
    if last == gpu_model.ARCHITECTURE:
        print_model(kernels)


if __name__ == "__main__":
    main()
