"""The kernel check, on what this toolkit's ptxas really prints."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

from check_kernels import faults, read_kernels

# More values stay alive than 32 registers hold.
SOURCE = """
namespace shoal::cuda {
struct Regime; struct Model; struct Algorithm;
template <class, class, class> struct AdvanceKernel;
template <class Kernel> __global__ void run_kernel(float* data, int steps) {
  data += threadIdx.x;  // or the values would go to the uniform registers
  float x[64];
  for (int i = 0; i < 64; ++i) x[i] = data[i];
  while (steps-- > 0) {
    #pragma unroll
    for (int i = 0; i < 64; ++i) x[i] = x[i] * x[(i + 1) % 64] + 1;
  }
  for (int i = 0; i < 64; ++i) data[i] = x[i];
}
template __global__ void run_kernel<AdvanceKernel<Regime, Model, Algorithm>>(float*, int);
}
"""


def kernels_with(registers):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "k.cu").write_text(SOURCE)
        flags = ["-std=c++20", "-cubin", "-arch=sm_75", "-Xptxas=-v", f"-maxrregcount={registers}"]
        command = [os.environ["NVCC"], *flags, "k.cu"]
        return read_kernels(
            subprocess.check_output(command, cwd=folder, stderr=subprocess.STDOUT, text=True)
        )


class KernelCheck(unittest.TestCase):
    def test_a_kernel_that_fits_passes(self):
        self.assertEqual(faults(kernels_with(255)), [])

    def test_a_kernel_that_spills_fails(self):
        self.assertEqual(
            faults(kernels_with(32)), ["Advance Regime Model Algorithm uses local memory"]
        )

    def test_a_report_without_kernels_fails(self):
        self.assertNotEqual(faults(read_kernels("")), [])


if __name__ == "__main__":
    unittest.main()
