"""The page of one run."""

import math
import re
import xml.etree.ElementTree as ET

from selenium.webdriver.common.keys import Keys

from browser import LAPTOP, PHONE
from support import MARKUP, ROOT, RUNS, PageTest, Run, number, run

RISK = '[data-figure="risk"]'
KL = '[data-figure="kl"]'
SVG = "{http://www.w3.org/2000/svg}"


def svg_texts(svg: str) -> list[str]:
    return [text.text for text in ET.fromstring(svg).iter(f"{SVG}text")]


class RunPage(PageTest):
    def test_every_kind_of_run_fits_a_laptop_and_a_phone(self):
        for name in RUNS:
            for size, dark in [(LAPTOP, False), (PHONE, True)]:
                with self.subTest(name=name, size=size):
                    self.browser.open(run(name).page, size, dark)
                    self.assert_sound()
                    self.assertIn("train_risk", self.texts(f"{RISK} .legend code"))
                    color = self.script("return getComputedStyle(document.body).backgroundColor")
                    self.assertEqual(number(color) < 128, dark)

    def test_the_guarantee_comes_first_and_is_rounded_up(self):
        usual = run("usual")
        self.browser.open(usual.page, PHONE)
        sentence = self.browser.find(".sentence")
        self.assertLess(sentence.rect["y"] + sentence.rect["height"], PHONE[1])
        shown = number(self.texts(".sentence strong")[0]) / 100
        self.assertTrue(0 <= shown - usual.result["best"]["certificate"] < 1e-4)
        self.assertEqual(self.texts(".command"), [usual.result["command"]])

    def test_a_refutation_takes_the_guarantees_place_above_the_findings(self):
        refuted = run("refuted")
        self.browser.open(refuted.page)
        texts = [finding["text"] for finding in refuted.result["findings"]]
        self.assertEqual(self.texts(".refuted .sentence") + self.texts(".findings li"), texts)
        self.assertEqual(self.texts(".earned, .sentence strong"), [])

    def test_no_certificate_shows_that_was_not_earned(self):
        self.browser.open(run("sgd").page)
        self.assertIn("Nothing is guaranteed: plain SGD", self.texts(".sentence")[0])
        self.assertEqual(self.texts(".certified, [data-series^=certificate], .earned"), [])

        self.browser.open(run("diverged").page)
        self.assertIn("100 of 100 chains diverged", self.texts(".verdict > :first-child")[0])
        self.assertIn("diverged", self.texts(f"{RISK} text"))
        self.hover(f"{RISK} .plot", 0.95)
        self.assertEqual(set(self.tip()[1].values()), {"1.0000"})

    def test_each_bound_stands_under_its_kind_with_its_condition(self):
        result = run("usual").result
        self.browser.open(run("usual").page)
        estimates = set(self.texts(f"{KL} [data-kind=approximate] code"))
        self.assertIn("kl_gaussian", estimates)
        self.assertLessEqual(estimates, set(result["kl_estimates"]))
        for kind in ["certified", "estimated", "conditional"]:
            expected = {n for n, k in result["kinds"].items() if k == kind and n.startswith("kl_")}
            self.assertTrue(expected)
            self.assertEqual(set(self.texts(f"{KL} [data-kind={kind}] code")), expected - estimates)
        self.assertIn(result["conditions"]["kl_temperature"], self.texts(f"{KL} .legend em"))

    def assert_tip_is_of(self, made: Run) -> float:
        heading, values = self.tip()
        row = made.at(number(heading))
        self.assertEqual(
            number(values["certificate"]), math.ceil(float(row["certificate"]) * 1e4) / 100
        )
        mean, error = map(number, values["test_risk"].split("±"))
        self.assertAlmostEqual(error, 100 * float(row["test_risk_se"]), delta=0.06 * error)
        self.assertAlmostEqual(mean, 100 * float(row["test_risk"]), delta=0.06 * error)
        return number(heading)

    def test_a_mouse_a_finger_and_the_keys_read_the_values(self):
        usual = run("usual")
        self.browser.open(usual.page)
        self.hover(f"{RISK} .plot", 0.99)
        self.assertEqual(self.assert_tip_is_of(usual), 125)
        self.hover("h1")
        self.assertEqual(self.texts(".tip:not([hidden])"), [])
        self.browser.find(f"{RISK} .plot").send_keys(Keys.RIGHT * 3, Keys.LEFT)
        self.assertEqual(self.assert_tip_is_of(usual), float(usual.rows[1]["t"]))

        self.browser.open(usual.page, PHONE)
        self.tap(f"{RISK} .plot", 0.55)
        self.assertTrue(40 < self.assert_tip_is_of(usual) < 85)
        self.assert_sound()
        self.tap("h1")
        self.assertEqual(self.texts(".tip:not([hidden])"), [])

    def test_a_curve_lies_where_its_axis_says(self):
        usual = run("usual")
        self.browser.open(usual.page)
        for log in [False, True]:
            if log:
                self.press(RISK, "log y")
            scaled = math.log if log else float
            ticks = self.browser.find_all(f"{RISK} .plot > svg > text[text-anchor=end]")
            (v0, y0), (v1, y1) = (
                (scaled(number(tick.text)), float(tick.get_attribute("y")) - 4)
                for tick in (ticks[0], ticks[-1])
            )
            path = self.browser.find(f"{RISK} [data-series=certificate] path").get_attribute("d")
            for row, y in zip(usual.rows, re.findall(r" ([\d.]+)", path), strict=True):
                share = (scaled(100 * float(row["certificate"])) - v0) / (v1 - v0)
                self.assertAlmostEqual(float(y), y0 + share * (y1 - y0), delta=0.1)

    def test_a_saved_figure_stands_alone_and_is_light(self):
        usual = run("usual")
        self.browser.open(usual.page)
        light = self.browser.save_figure("kl")
        self.browser.open(usual.page, PHONE, dark=True)
        self.assertEqual(self.browser.save_figure("kl"), light)
        self.assertNotRegex(light, r'var\(|class=|=""')
        self.assertIn("kl_sharp (estimated bound)", svg_texts(light))
        self.assertIn(usual.result["conditions"]["kl_temperature"], " ".join(svg_texts(light)))

        self.press(f"{KL} .legend", "kl_sgld")
        self.assertIn("kl_sgld", light)
        self.assertNotIn("kl_sgld", self.browser.save_figure("kl"))

    def test_the_discrete_clock_has_its_own_curves(self):
        clocks = run("clocks")
        self.browser.open(clocks.page)
        self.press(RISK, "discrete clock")
        self.hover(f"{RISK} .plot", 0.99)
        exact = float(clocks.rows[-1]["certificate_discrete"])
        self.assertEqual(
            number(self.tip()[1]["certificate_discrete"]), math.ceil(exact * 1e4) / 1e4
        )
        self.assertIn("gap_envelope", self.texts('[data-figure="clocks"] code'))

    def test_empty_and_infinite_cells_break_the_line(self):
        gapped = Run("gapped", "--chains 50 --points 7")
        gapped.rows[2]["kl_sharp"], gapped.rows[6]["kl_sharp"] = "", "inf"
        gapped.rewrite_curves()
        self.browser.open(gapped.page)
        self.assertEqual(len(self.texts(f"{KL} [data-series=kl_sharp] [fill=none]")), 2)
        self.hover(f"{KL} .plot", 0.99)
        self.assertEqual(self.tip()[1]["kl_sharp"], "∞")
        self.assert_sound()

    def test_markup_in_a_name_shows_as_text(self):
        rows = "".join(f"{i % 7},{MARKUP if i % 7 > 3 else '<!--'}\n" for i in range(80))
        (ROOT / "<i>.csv").write_text(f"{MARKUP},<script>y\n{rows}")
        named = Run("named", "--data <i>.csv --chains 200")
        for row in named.rows:
            row[MARKUP] = row["constructor"] = row["t"]
        named.rewrite_curves()
        self.browser.open(named.page)
        self.assertEqual(self.texts("h1"), ["logistic on <i>.csv"])
        self.assertIn(f"<!--, {MARKUP}", self.texts("dd"))
        self.assertIn("<script>y", self.texts("dd"))
        self.assertIn("constructor", self.texts("figure h3"))
        self.assertEqual(len(self.texts("script")), 2)
        self.assertEqual(self.texts("h3 *, dd *, h1 *, body > b"), [])
        for figure in [MARKUP, "density-1"]:
            self.assertIn(MARKUP, self.texts(f'[data-figure="{figure}"] h3')[0])
            self.assertIn(MARKUP, " ".join(svg_texts(self.browser.save_figure(figure))))
