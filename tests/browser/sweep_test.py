"""The page that `shoal sweep` writes."""

import csv
import math

from selenium.webdriver.support.select import Select

from browser import LAPTOP, PHONE
from support import ROOT, PageTest, number, shoal

BEST = '[data-figure="best_certificate"]'
GRID = "chains = 32\npoints = 3\n[grid]\nbeta = [80, 20, 40]\nrows = [300, 500]\n"


class Sweep(PageTest):
    def curves(self, name: str) -> list[list[float]]:
        """The horizontal places of each curve's points."""
        paths = self.browser.find_all(f'{BEST} [data-series="{name}"] path')
        lines = [path.get_attribute("d").removeprefix("M").split("L") for path in paths]
        return [[number(point) for point in line] for line in lines]

    def test_risk_and_bound_are_curves_against_beta_over_n(self):
        (ROOT / "grid.toml").write_text(GRID)
        shoal("sweep", "grid.toml", "--quiet", "--out", "grid")
        with (ROOT / "grid" / "sweep.csv").open() as file:
            rows = {row["run"]: row for row in csv.DictReader(file)}
        for size in [PHONE, LAPTOP]:
            self.browser.open(ROOT / "grid" / "report.html", size)
            self.assert_sound()
        self.assertIn("hold with 95 % confidence", self.texts(".sentence")[0])
        self.assertIn("its own problem", self.texts(".caveat")[0])

        axis = Select(self.browser.centre(f"{BEST} select"))
        self.assertEqual(axis.first_selected_option.text, "β/n")
        for name in ["certificate", "train_risk", "test_risk"]:
            curves = self.curves(name)
            self.assertEqual([len(curve) for curve in curves], [3, 3])
            self.assertEqual(curves, [sorted(curve) for curve in curves])

        self.hover(f"{BEST} .plot", 0.97, 0.05)
        heading, values = self.tip()
        ((name, value),) = values.items()
        self.assertAlmostEqual(number(heading), float(rows[name]["beta_over_n"]), places=5)
        self.assertEqual(
            number(value), math.ceil(float(rows[name]["common_certificate"]) * 1e4) / 100
        )

        axis.select_by_visible_text("rows")
        self.assertEqual([len(curve) for curve in self.curves("certificate")], [2, 2, 2])

    def test_runs_are_compared_at_a_common_time_under_their_settings_names(self):
        # So many times that the page thins them, and runs so cold that their best is the start.
        grid = "chains = 32\npoints = 1001\nbeta = 4e3\n[grid]\ntime = [100, 700]\neta = [0.01, 2]"
        (ROOT / "common.toml").write_text(grid)
        shoal("sweep", "common.toml", "--quiet", "--out", "common")
        with (ROOT / "common" / "sweep.csv").open() as file:
            rows = list(csv.DictReader(file))
        self.assertEqual({row["t"] for row in rows}, {"0"})
        self.browser.open(ROOT / "common" / "report.html")
        self.assert_sound()
        time = f"t = {float(rows[0]['common_t']):g}"
        self.assertIn(f"all at {time}", self.texts(".spans div"))
        for row, text in zip(rows, self.texts(".runs tbody td:nth-child(7)"), strict=True):
            self.assertAlmostEqual(number(text), 100 * float(row["common_test_risk"]), delta=0.06)

        saved = self.browser.save_figure("best_certificate")
        self.assertIn(f"risk and bound at {time}", saved)
        for legend in [saved, *self.texts(".colors .key")]:
            self.assertIn("run-004: eta = 2, times = 1001 from 0 to 700", legend)
        Select(self.browser.find_all(f"{BEST} select")[1]).select_by_index(1)
        self.assertIn("best time", self.browser.save_figure("best_certificate"))
