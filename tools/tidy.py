"""Runs clang-tidy on each C++ source of a build once, however many targets compile it.

Usage: tidy.py BUILD [SOURCE...]
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
GCC_ONLY_FLAGS = re.compile(r" -(mmove-max|mstore-max|fsched|-param)\S*")


def is_unity(source: str) -> bool:
    return Path(source).parent.name == "Unity"


def is_own(source: Path, build: Path) -> bool:
    return not source.is_relative_to(build) and "site-packages" not in source.parts


def distinct_commands(build: Path) -> list[dict[str, str]]:
    """The last command for each source, which for the SIMD code is its widest target.

    The kernels are read through the emulator, since clang lags behind the CUDA Toolkit.
    """
    commands = json.loads((build / "compile_commands.json").read_text())
    for command in commands:
        command["command"] = GCC_ONLY_FLAGS.sub("", command["command"])
    by_file = {command["file"]: command for command in commands if "nvcc" not in command["command"]}
    together = []
    seen: set[str] = set()
    for name, command in by_file.items():
        if is_unity(name) and not seen.issuperset(members(name)):
            seen.update(members(name))
            together.append(as_unified_source(command))
    alone = [name for name in by_file if name not in seen and is_own(Path(name), build)]
    return together + [by_file[name] for name in alone]


def as_unified_source(command: dict[str, str]) -> dict[str, str]:
    """A copy of a unity file, under the name that makes the analyzer read what it includes."""
    unity = Path(command["file"])
    copy = unity.with_name(f"UnifiedSource-{unity.name}")
    lines = [line for line in unity.read_text().splitlines() if line.startswith("#include")]
    copy.write_text("".join(f"{line}  // NOLINT(bugprone-suspicious-include)\n" for line in lines))
    return command | {
        "file": str(copy),
        "command": command["command"].replace(str(unity), str(copy)),
    }


def members(source: str) -> list[str]:
    return (
        re.findall(r'#include "(.+)"', Path(source).read_text()) if is_unity(source) else [source]
    )


def passes(database: str, source: str) -> bool:
    folder = ROOT / "tests" if Path(members(source)[0]).is_relative_to(ROOT / "tests") else ROOT
    options = [f"--config-file={folder}/.clang-tidy", *os.environ.get("TIDY_OPTIONS", "").split()]
    run = subprocess.run(
        ["clang-tidy-22", "--quiet", *options, "-p", database, source],
        capture_output=True,
        text=True,
        check=False,
    )
    if run.returncode != 0:
        print(run.stdout, run.stderr, flush=True)
    return run.returncode == 0


def main() -> None:
    commands = distinct_commands(Path(sys.argv[1]).resolve())
    wanted = {str(Path(name).resolve()) for name in sys.argv[2:]}
    sources = [command["file"] for command in commands]
    sources = [source for source in sources if not wanted or wanted.intersection(members(source))]
    with tempfile.TemporaryDirectory() as database:
        Path(database, "compile_commands.json").write_text(json.dumps(commands))
        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            clean = sum(pool.map(lambda source: passes(database, source), sources))
    print(f"clang-tidy: {clean} of {len(sources)} sources are clean")
    sys.exit(0 if 0 < clean == len(sources) else 1)


if __name__ == "__main__":
    main()
