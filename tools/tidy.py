"""Runs clang-tidy on each C++ source of a build once, however many targets compile it."""

import json
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

GCC_ONLY_FLAGS = re.compile(r" -(mmove-max|mstore-max|fsched)\S*")


def distinct_commands(build: Path) -> list[dict[str, str]]:
    """The last command for each source, which for the SIMD code is its widest target.

    The kernels are read through the stand-in grid, since clang lags behind the CUDA Toolkit.
    """
    commands = json.loads((build / "compile_commands.json").read_text())
    for command in commands:
        command["command"] = GCC_ONLY_FLAGS.sub("", command["command"])
    by_file = {command["file"]: command for command in commands if "nvcc" not in command["command"]}
    return [command for name, command in by_file.items() if not Path(name).is_relative_to(build)]


def passes(database: str, source: str) -> bool:
    run = subprocess.run(
        ["clang-tidy-19", "--quiet", "-p", database, source],
        capture_output=True,
        text=True,
        check=False,
    )
    if run.returncode != 0:
        print(run.stdout, run.stderr, flush=True)
    return run.returncode == 0


def main() -> None:
    commands = distinct_commands(Path(sys.argv[1]).resolve())
    sources = sys.argv[2:] or [command["file"] for command in commands]
    with tempfile.TemporaryDirectory() as database:
        Path(database, "compile_commands.json").write_text(json.dumps(commands))
        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            clean = sum(pool.map(lambda source: passes(database, source), sources))
    print(f"clang-tidy: {clean} of {len(sources)} sources are clean")
    sys.exit(0 if 0 < clean == len(sources) else 1)


if __name__ == "__main__":
    main()
