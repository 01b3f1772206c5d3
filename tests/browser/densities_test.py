"""The densities and their slider, against densities.npz."""

import array
import ast
import math
import zipfile

from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.wait import WebDriverWait

from browser import PATIENCE_SECONDS
from support import PageTest, Run, number, run

MARGINAL = '[data-figure="density-1"] .plot'


def read_row(made: Run, name: str, *index: int) -> list[float]:
    """All of the array that lies at these first indices."""
    with zipfile.ZipFile(made.folder / "densities.npz") as archive:
        header, values = archive.read(f"{name}.npy")[10:].split(b"\n", 1)
    fields = ast.literal_eval(header.decode())
    row = array.array({"<f8": "d", "<f4": "f", "<i8": "q"}[fields["descr"]], values)
    for depth, at in enumerate(index):
        size = math.prod(fields["shape"][depth + 1 :])
        row = row[at * size : (at + 1) * size]
    return list(row)


def bin_of(edges: list[float], text: str) -> int:
    middle = sum(map(number, text.split(" to "))) / 2
    return sum(edge < middle for edge in edges) - 1


def count_in(value: str) -> int:
    return int(value.split("(")[1].strip(")").replace(",", ""))


class Densities(PageTest):
    def setUp(self):
        super().setUp()
        self.made = run("usual")
        self.browser.open(self.made.page)

    def slide(self, *keys: str) -> float:
        self.browser.centre(".slider input").send_keys(*keys)
        return number(self.texts(".slider output")[0])

    def test_the_slider_moves_the_histograms_through_time(self):
        self.assertEqual(number(self.texts(".slider output")[0]), self.made.result["best"]["t"])
        for keys, time in [([Keys.HOME], 0), ([Keys.RIGHT] * 2, 2), ([Keys.END], 20)]:
            self.assertEqual(self.slide(*keys), float(self.made.rows[time]["t"]))
            self.press(".slider", "Zoom")
            self.hover(f"{MARGINAL} g[clip-path] path:last-child", 0.55)
            heading, values = self.tip()
            index = bin_of(read_row(self.made, "edges", time, 0), heading)
            self.assertEqual(
                count_in(values["chains"]), read_row(self.made, "counts", time, 0)[index]
            )
            mass = 100 * read_row(self.made, "prior_mass", time, 0)[index]
            self.assertAlmostEqual(number(values["prior"]), mass, delta=0.01 * mass)
        self.assertIn("chains at t = 125", self.browser.save_figure("density-1"))

    def test_a_pair_is_drawn_the_right_way_round(self):
        self.slide(Keys.END)
        first, second = map(int, read_row(self.made, "pairs", 0))
        plot = f'[data-figure="density-{first + 1}-{second + 1}"] .plot'
        counts = read_row(self.made, "pair_counts", 20, 0)

        def count_under_pointer() -> int:
            heading, values = self.tip()
            column, row = (
                bin_of(read_row(self.made, "edges", 20, axis)[::2], text)
                for axis, text in zip([first, second], heading.split(", "), strict=True)
            )
            self.assertEqual(count_in(values["chains"]), counts[32 * column + row])
            return counts[32 * column + row]

        darkest = self.browser.find(f'{plot} [fill-opacity="1"]').get_attribute("d")
        left, bottom, right, top = map(
            float, darkest[1:].translate(str.maketrans("HV", "  ")).split()[:4]
        )
        size = self.browser.find(f"{plot} svg").rect
        self.hover(
            f"{plot} svg", (left + right) / 2 / size["width"], (top + bottom) / 2 / size["height"]
        )
        self.assertGreater(count_under_pointer(), 0.95 * max(counts))
        self.hover(f"{plot} [shape-rendering]", 0.35, 0.45)
        self.assertLess(count_under_pointer(), max(counts))

    def test_a_point_start_and_a_divergence_can_be_slid_to(self):
        for made in [Run("point", "--init-std 0 --lambda 0 --chains 100"), run("diverged")]:
            self.browser.open(made.page)
            for key in [Keys.HOME, Keys.RIGHT * 2, Keys.END]:
                self.slide(key)
                self.hover(MARGINAL)
                self.assert_sound()
        self.assertIn("had diverged", self.texts("section > .note")[0])

    def test_play_runs_to_the_end_and_stops(self):
        self.slide(Keys.END, Keys.LEFT * 2)
        self.press(".slider", "Play")
        WebDriverWait(self.browser.driver, PATIENCE_SECONDS, poll_frequency=0.05).until(
            lambda _: not self.texts('.slider [aria-pressed="true"]')
        )
        self.assertEqual(self.texts(".slider output"), ["t = 125"])
