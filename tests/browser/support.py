"""One browser and one scratch folder for all the tests, and runs that are made once."""

import atexit
import csv
import functools
import json
import os
import re
import shlex
import subprocess
import tempfile
import unittest
from pathlib import Path

from browser import Browser

SCRATCH = tempfile.TemporaryDirectory()
ROOT = Path(SCRATCH.name)
CLAIMS = Path(__file__).resolve().parents[1] / "reference" / "claims"
MARKUP = "</script><b>"

RUNS = {
    "usual": "--chains 2000",
    "short": "--chains 200 --times 3",
    "long": "--synthetic linear --features 1 --rows 50 --chains 16 --time 5000 --points 2000",
    "network": "--hidden 4 --chains 100 --time 20 --points 5",
    "diverged": "--synthetic linear --eta 2.5 --beta 4 --lambda 0.001 --chains 100 --time 200",
    "sgd": "--algorithm sgd --init-std 0.1 --chains 100",
    "refuted": f"--data {shlex.quote(str(CLAIMS / 'drift.csv'))} --chains 100",
    "clocks": "--synthetic linear --features 1 --batch full --clock both --chains 500 --time 40",
}


def shoal(*arguments: str) -> None:
    program = os.environ["SHOAL_PROGRAM"]
    done = subprocess.run([program, *arguments], cwd=ROOT, capture_output=True, check=False)
    assert done.returncode in (0, 3, 5), done.stderr


class Run:
    def __init__(self, name: str, options: str) -> None:
        shoal("run", "--quiet", "--out", name, *shlex.split(options))
        self.folder = ROOT / name
        self.page = self.folder / "report.html"
        self.result = json.loads((self.folder / "result.json").read_text())
        with (self.folder / "curves.csv").open() as file:
            self.rows = list(csv.DictReader(file))

    def at(self, time: float) -> dict[str, str]:
        return next(row for row in self.rows if abs(float(row["t"]) - time) <= 1e-5 * time)

    def rewrite_curves(self) -> None:
        with (self.folder / "curves.csv").open("w") as file:
            writer = csv.DictWriter(file, list(self.rows[0]), lineterminator="\n")
            writer.writeheader()
            writer.writerows(self.rows)
        shoal("report", str(self.folder))


@functools.cache
def run(name: str) -> Run:
    return Run(name, RUNS[name])


@functools.cache
def shared_browser() -> Browser:
    browser = Browser(ROOT)
    atexit.register(browser.driver.quit)
    return browser


def number(text: str) -> float:
    """The first in the text."""
    return float(re.search(r"-?\d[\d.]*(e-?\d+)?", text.replace("\u2212", "-"))[0])


class PageTest(unittest.TestCase):
    def setUp(self) -> None:
        self.browser = shared_browser()

    def tearDown(self) -> None:
        self.assertEqual(self.browser.console(), [])

    def script(self, source: str, *arguments: object):
        return self.browser.driver.execute_script(source, *arguments)

    def texts(self, selector: str) -> list[str]:
        source = "return [...document.querySelectorAll(arguments[0])].map((e) => e.textContent)"
        return [text.replace("\u00a0", " ") for text in self.script(source, selector)]

    def press(self, within: str, text: str) -> None:
        self.browser.centre(within)
        buttons = self.browser.find_all(f"{within} button")
        titles = self.texts(f"{within} button")
        buttons[next(i for i, title in enumerate(titles) if title.startswith(text))].click()

    def point_in(self, selector: str, across: float, down: float) -> dict[str, float]:
        box = self.script(
            "return arguments[0].getBoundingClientRect()", self.browser.centre(selector)
        )
        return {"x": box["x"] + across * box["width"], "y": box["y"] + down * box["height"]}

    def hover(self, selector: str, across: float = 0.5, down: float = 0.5) -> None:
        point = self.point_in(selector, across, down)
        self.browser.command("Input.dispatchMouseEvent", type="mouseMoved", **point)

    def tap(self, selector: str, across: float = 0.5, down: float = 0.5) -> None:
        point = self.point_in(selector, across, down)
        self.browser.command("Input.dispatchTouchEvent", type="touchStart", touchPoints=[point])
        self.browser.command("Input.dispatchTouchEvent", type="touchEnd", touchPoints=[])

    def tip(self) -> tuple[str, dict[str, str]]:
        """The heading and the values of the one tooltip that shows."""
        (heading,) = self.texts(".tip:not([hidden]) .heading")
        labels, values = (self.texts(f".tip:not([hidden]) {tag}") for tag in ("span", "b"))
        return heading, dict(zip(labels, values, strict=True))

    def assert_sound(self) -> None:
        """Nothing sticks out of the window, no number is broken, and nothing was fetched."""
        self.assertLessEqual(
            self.script("return document.documentElement.scrollWidth"), self.browser.width
        )
        markup = self.script("return document.querySelector('main').outerHTML")
        self.assertIsNone(re.search(r".{40}(NaN|undefined|Infinity|null)", markup))
        self.assertEqual(self.script("return performance.getEntriesByType('resource')"), [])
