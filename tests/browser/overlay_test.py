"""The page that compares runs."""

import functools
import itertools
import math

from selenium.webdriver.support.select import Select

from browser import LAPTOP, PHONE
from support import MARKUP, ROOT, PageTest, Run, number, run, shoal

CERTIFICATE = '[data-figure="certificate"]'
BETAS = [20, 40, 80, 160]
WIDTHS = [0.06, 0.12, 0.24]


@functools.cache
def sweep() -> dict[str, Run]:
    options = "--chains 32 --points 4 --eta 0.01 --candidates 12"
    runs = {
        f"b{beta}-p{width}": Run(
            f"b{beta}-p{width}", f"{options} --beta {beta} --prior-std {width}"
        )
        for beta, width in itertools.product(BETAS, WIDTHS)
    }
    shoal("report", *runs, "--out", "sweep.html")
    return runs


class Overlay(PageTest):
    def test_unlike_runs_keep_their_own_verdicts(self):
        Run(MARKUP, "--chains 50")
        names = ["usual", "sgd", "diverged", "long", "short"]
        shoal("report", *(run(name).folder.name for name in names), MARKUP)
        for size in [PHONE, LAPTOP]:
            self.browser.open(ROOT / "comparison.html", size)
            self.assert_sound()
        self.assertEqual(self.texts(".runs tbody th"), [*names, MARKUP])
        certificates = self.texts(".runs tbody td:nth-child(2)")
        self.assertEqual(certificates[1], "none")
        self.assertIn("diverged", certificates[2])
        self.assertEqual(
            self.texts(".spans div"), ["each at its best time", "settings that differ"]
        )
        self.assertEqual(self.texts(f'{CERTIFICATE} [data-series="1"]'), [])
        # Five runs at delta = 0.05 did not pay for being compared.
        self.assertIn("only 75 % confidence", self.texts(".sentence")[0])
        self.assertIn("--candidates 5", self.texts(".caveat")[0])

    def test_a_sweep_is_ranked_and_shows_what_differs(self):
        runs = sweep()
        self.browser.open(ROOT / "sweep.html")
        self.assertIn("hold with 95 % confidence", self.texts(".sentence")[0])
        ranked = sorted(runs, key=lambda name: runs[name].result["best"]["certificate"])
        self.assertEqual(self.texts(".runs tbody th"), ranked)
        self.assertIn(ranked[0], self.texts(".caveat")[0])
        headings = self.texts(".runs thead th")
        self.assertEqual(headings[8:10], ["beta", "prior-std"])
        self.assertNotIn("eta", headings)
        self.assertIn("eta", self.texts(".settings dt"))
        self.press(".runs thead", "beta")
        self.assertEqual(list(map(int, self.texts(".runs td:nth-child(9)"))), sorted(BETAS * 3))

    def test_a_sweep_is_coloured_by_a_setting_and_read_one_run_at_a_time(self):
        runs = sweep()
        self.browser.open(ROOT / "sweep.html")
        self.assertEqual(self.texts(".colors .key > span"), [f"beta = {beta}" for beta in BETAS])
        Select(self.browser.centre(".colors select")).select_by_visible_text("prior-std")
        lines = self.browser.find_all(f"{CERTIFICATE} [data-series] path")
        self.assertEqual(len({line.get_attribute("stroke") for line in lines}), len(WIDTHS))
        self.assertIn("prior-std = 0.24", self.browser.save_figure("best_certificate"))

        self.hover(f"{CERTIFICATE} .plot", 0.97)
        heading, values = self.tip()
        ((name, value),) = values.items()
        exact = float(runs[name].at(number(heading))["certificate"])
        self.assertEqual(number(value), math.ceil(exact * 1e4) / 100)
        self.assertEqual(self.texts(".runs .chosen th"), [name])

        self.browser.centre(".runs tbody input").click()
        self.assertEqual(len(self.texts(f"{CERTIFICATE} [data-series]")), len(runs) - 1)
