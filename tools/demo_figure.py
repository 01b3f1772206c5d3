"""Usage: demo_figure.py SHOAL FILE. Runs the demo, and saves its report's first figure."""

import subprocess
import sys
import tempfile
from pathlib import Path

from browser import Browser


def main() -> None:
    program, figure = sys.argv[1:]
    with tempfile.TemporaryDirectory() as scratch, Browser(Path(scratch)) as browser:
        run = Path(scratch, "run")
        subprocess.run([program, "run", "--out", run], check=True)
        browser.open(run / "report.html")
        Path(figure).write_text(browser.save_figure("risk"), encoding="utf-8")
    print(f"Wrote {figure}")


if __name__ == "__main__":
    main()
