"""Holds the direction of includes: a folder may include itself and the levels before its own."""

import re
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
INCLUDE_PATH = ("include", "kernels", "host", "kernels/cuda/gpu")

# Folders on one level know nothing of each other.
LEVELS = (
    "public",
    "shoal",
    "chain",
    "models algorithms",
    "backend",
    "lock_step",
    "cpu cuda",
    "base",
    "data bounds",
    "stats",
    "config estimates",
    "plan",
    "engine",
    "analysis cluster",
    "search flow",
    "io",
    "workflows",
    "api",
    "cli",
)
LEVEL_OF = {name: level for level, names in enumerate(LEVELS) for name in names.split()}


def layer_of(file):
    parts = file.relative_to(ROOT).parts
    if parts[0] != "include":
        return parts[1]
    if len(parts) == 3:
        return "shoal" if file.stem in ("lane", "portability") else "public"
    return "shoal" if parts[2] == "random" else parts[2]


def may_include(layer, other):
    if layer == "cli":
        return other in ("cli", "public")
    return layer == other or LEVEL_OF[other] < LEVEL_OF[layer]


def includes():
    for top in INCLUDE_PATH[:3]:
        for file in (ROOT / top).rglob("*"):
            if file.suffix not in (".hpp", ".cpp", ".cu"):
                continue
            for name in re.findall(r'^#include "(.+)"', file.read_text(), re.MULTILINE):
                (found,) = (path for at in INCLUDE_PATH if (path := ROOT / at / name).exists())
                yield file, found


class Layers(unittest.TestCase):
    def test_no_include_turns_back(self):
        pairs = list(includes())
        self.assertGreater(len(pairs), 500)
        wrong = [f"{a}: {b}" for a, b in pairs if not may_include(layer_of(a), layer_of(b))]
        self.assertEqual(wrong, [])

    def test_the_rule_refuses_what_it_should(self):
        for layer, other in (("engine", "io"), ("cpu", "cuda"), ("api", "cli"), ("cli", "config")):
            self.assertFalse(may_include(layer, other), (layer, other))


if __name__ == "__main__":
    unittest.main()
