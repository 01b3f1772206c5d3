"""Usage: run.py SHOAL [UNITTEST OPTIONS]. Runs the report's tests in headless Chromium."""

import importlib.util
import os
import shutil
import sys
import unittest
from pathlib import Path

SKIPPED = 77  # as CTest is told

if __name__ == "__main__":
    if not shutil.which("chromedriver") or not importlib.util.find_spec("selenium"):
        print("These tests need Chromium, chromedriver and Selenium; see tools/install.sh.")
        sys.exit(SKIPPED)
    here = Path(__file__).resolve().parent
    sys.path.append(str(here.parents[1] / "tools"))
    os.environ["SHOAL_PROGRAM"] = str(Path(sys.argv[1]).resolve())
    unittest.main(
        None, argv=[sys.argv[0], "discover", "-s", str(here), "-p", "*_test.py", *sys.argv[2:]]
    )
