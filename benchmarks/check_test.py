"""The check passes each peer, and fails one whose step is 5 % off.

Usage: check_test.py PROGRAM, with the packages of requirements-torch.txt.
"""

import sys
import tempfile
import unittest
from dataclasses import replace
from pathlib import Path

import peers
from check import Check, CheckError, with_wrong_step
from shoal_side import Shoal
from sides import Form, Side
from workloads import NETWORK, WIDE, Job, Workload

# As `wide`, but quick.
NARROW = replace(WIDE, features=40, hidden=16, rows=1000, checked=Job(384, (16, 32)))


class Checks(unittest.TestCase):
    program: Path

    def require_only_the_right_step_passes(self, check: Check, form: Form) -> None:
        def wrong(workload: Workload) -> Side:
            return form(with_wrong_step(workload))

        check.require_same_curves(form, form(check.workload))
        with self.assertRaisesRegex(CheckError, "differs from shoal"):
            check.require_same_curves(wrong, wrong(check.workload))

    def test_only_the_right_step_passes(self) -> None:
        for workload in (NETWORK, NARROW):
            with tempfile.TemporaryDirectory() as scratch:
                check = Check(Shoal(self.program, Path(scratch), "cpu", None), workload)
            for key in peers.keys_for(workload, "cpu", None):
                with self.subTest(workload=workload.name, peer=key):
                    peers.open_peer(key, "cpu")
                    form = peers.forms(key, workload, "cpu")[0]
                    self.require_only_the_right_step_passes(check, form)


if __name__ == "__main__":
    if len(sys.argv) < 2:
        raise SystemExit(__doc__)
    Checks.program = Path(sys.argv.pop(1)).resolve()
    unittest.main()
