"""Writes the manual pages and the completions from the program's --help, which is the schema.

Usage: write_manuals.py FOLDER [EMULATOR...] PROGRAM
"""

import gzip
import sys
from pathlib import Path

import completions
from manual_page import manual_page
from options_page import options_page
from program_help import read_program


def main() -> None:
    folder = Path(sys.argv[1])
    program = read_program(sys.argv[2:])
    (folder / "shoal.1.gz").write_bytes(gzip.compress(manual_page(program).encode(), mtime=0))
    (folder / "options.md").write_text(options_page(program))
    (folder / "shoal.bash").write_text(completions.bash(program))
    (folder / "shoal.zsh").write_text(completions.zsh(program))
    (folder / "shoal.fish").write_text(completions.fish(program))


if __name__ == "__main__":
    main()
