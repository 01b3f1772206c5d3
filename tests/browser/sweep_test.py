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
        self.assertEqual(number(value), math.ceil(float(rows[name]["certificate"]) * 1e4) / 100)

        axis.select_by_visible_text("rows")
        self.assertEqual([len(curve) for curve in self.curves("certificate")], [2, 2, 2])
