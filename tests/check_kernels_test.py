"""The kernel check, on what this toolkit's cuobjdump and nvdisasm really print."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

import sass
from check_kernels import faults, read_kernels
from gpu_model import densest_loop, resident_warps

NVCC = os.environ["NVCC"]
NAME = "Advance Policy"

# More values stay alive than 32 registers hold.
SOURCE = """
namespace shoal::cuda {
struct Policy;
template <class> struct AdvanceKernel;
template <class Kernel> __global__ void run_kernel(float* data, int steps) {
  data += threadIdx.x;  // or the values would go to the uniform registers
  float x[64];
  for (int i = 0; i < 64; ++i) x[i] = data[i];
  #pragma unroll 1
  while (steps-- > 0) {
    #pragma unroll
    for (int i = 0; i < 64; ++i) x[i] = x[i] * x[(i + 1) % 64] + 1;
    IN_LOOP;
  }
  AFTER_LOOP;
  for (int i = 0; i < 64; ++i) data[i] = x[i];
}
template __global__ void run_kernel<AdvanceKernel<Policy>>(float*, int);
}
"""
DOUBLE = "x[0] = x[1] * 0.1 + x[2]"
ATOMIC = "atomicAdd(data + 99, x[0])"


def kernels_with(in_loop="", after_loop="", registers=255):
    with tempfile.TemporaryDirectory() as folder:
        source = SOURCE.replace("IN_LOOP", in_loop).replace("AFTER_LOOP", after_loop)
        Path(folder, "k.cu").write_text(source)
        flags = ["-std=c++20", f"-maxrregcount={registers}", "-arch=sm_90", "-c"]
        subprocess.run([NVCC, *flags, "k.cu"], cwd=folder, check=True)
        return read_kernels(Path(folder, "k.o"), 90)[90]


class Registers(unittest.TestCase):
    def test_a_kernel_that_spills_fails(self):
        self.assertIn(f"{NAME} uses local memory", faults(kernels_with(registers=32)))

    def test_a_report_without_kernels_fails(self):
        self.assertNotEqual(faults([]), [])

    def test_occupancy_follows_the_scarcest_resource(self):
        self.assertEqual([resident_warps(n) for n in (16, 32, 33, 168, 169)], [64, 64, 48, 12, 8])
        self.assertEqual(resident_warps(32, shared_kib=48), 16)


class Loops(unittest.TestCase):
    def test_what_follows_the_loop_passes_and_the_loop_is_counted(self):
        kernels = kernels_with(after_loop=f"{DOUBLE}; {ATOMIC}")
        self.assertEqual(faults(kernels), [])
        code = kernels[0].code
        self.assertEqual(sass.count(code, densest_loop(code), "FFMA"), 64)

    def test_double_precision_fails(self):
        self.assertEqual(faults(kernels_with(DOUBLE)), [f"{NAME} has double precision in a loop"])

    def test_an_atomic_fails_whether_or_not_its_result_is_used(self):
        for atomic in (ATOMIC, f"x[1] = {ATOMIC}"):
            self.assertEqual(
                faults(kernels_with(atomic)), [f"{NAME} has a global atomic in a loop"]
            )

    def test_an_indexed_array_fails(self):
        self.assertIn(
            f"{NAME} has local memory in a loop", faults(kernels_with("x[steps % 64] = 0"))
        )


class Laps(unittest.TestCase):
    LINES = (
        "MOV R0, RZ",
        ".step",
        "@P0 BRA `(.skip)",
        ".row",
        "MUFU.EX2 R1, R1",
        "FFMA R1, R1, R1, R1",
        "@P1 BRA `(.row)",
        ".skip",
        "@P2 EXIT",
        "BRA `(.step)",
        ".end",
        "BRA `(.end)",
    )
    CODE = sass.read_code(
        "\n".join(f"{line}:" if line[0] == "." else f"  /*0000*/  {line} ;" for line in LINES)
    )

    def test_loops_nest(self):
        self.assertEqual(sass.loops(self.CODE), [{1, 2, 3, 4, 5, 6}])
        self.assertEqual(sass.innermost_loops(self.CODE), [{2, 3, 4}])

    def test_a_lap_takes_an_inner_loop_as_often_as_it_must(self):
        (loop,) = sass.loops(self.CODE)
        laps = [sass.shortest_lap(self.CODE, loop, {"MUFU.EX2": rows}) for rows in (0, 1, 8)]
        self.assertEqual(laps, [3, 6, 27])
        self.assertIsNone(sass.shortest_lap(self.CODE, loop, {"MUFU.SIN": 1}))


if __name__ == "__main__":
    unittest.main()
