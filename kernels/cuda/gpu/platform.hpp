// The few lines that only a GPU can execute. tests/stand_in/platform.hpp takes their place on a
// grid of host threads; the include path decides which of the two a build gets.
#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <cstdint>
#include <string>

#include "cuda/thread.hpp"
#include "shoal/backend/backend.hpp"
#include "shoal/errors.hpp"
#include "shoal/portability.hpp"

namespace shoal::cuda {

inline void check(cudaError_t status, const char* doing,
                  const char* remedy = "Check the GPU with nvidia-smi, or use --device cpu") {
  if (status == cudaSuccess) return;
  throw SystemError(std::string("CUDA failed while ") + doing + ": " + cudaGetErrorString(status),
                    remedy);
}

SHOAL_INLINE float shuffle_xor(float value, [[maybe_unused]] std::uint32_t lane_mask) {
#ifdef __CUDA_ARCH__
  return __shfl_xor_sync(0xFFFFFFFFU, value, static_cast<int>(lane_mask));
#else
  return value;
#endif
}

SHOAL_INLINE void sync_warp() {
#ifdef __CUDA_ARCH__
  __syncwarp();
#endif
}

SHOAL_INLINE void sync_block() {
#ifdef __CUDA_ARCH__
  __syncthreads();
#endif
}

SHOAL_INLINE void atomic_add([[maybe_unused]] std::uint32_t* total,
                             [[maybe_unused]] std::uint32_t term) {
#ifdef __CUDA_ARCH__
  atomicAdd(total, term);
#endif
}

// Asking for three blocks a multiprocessor allows 168 registers. Left to itself, ptxas spills to
// raise the occupancy.
template <class Kernel>
__global__ void __launch_bounds__(kBlockThreads, 3)
    run_kernel(const __grid_constant__ Kernel kernel) {
  extern __shared__ float shared[];
  kernel(Thread{blockIdx.x, threadIdx.x, shared});
}

// Returns when the kernel has finished.
template <class Kernel>
void launch(const Kernel& kernel, std::uint32_t blocks, std::size_t shared_bytes) {
  run_kernel<<<blocks, kBlockThreads, shared_bytes>>>(kernel);
  check(cudaGetLastError(), "launching a kernel");
  check(cudaDeviceSynchronize(), "running a kernel");
}

inline double free_device_bytes() {
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total), "reading the GPU's free memory");
  return static_cast<double>(free);
}

template <class Unused>
__global__ void empty_kernel() {}

// Describes the first visible GPU, or throws the reason why there is none to use.
inline DeviceInfo find_device() {
  int driver = 0;
  check(cudaDriverGetVersion(&driver), "looking for the driver");
  if (driver == 0) {
    throw SystemError("no NVIDIA driver is installed", "Install one, or use --device cpu");
  }
  int count = 0;
  check(cudaGetDeviceCount(&count), "looking for a GPU");
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, 0), "reading the GPU's properties");
  const std::string architecture = std::to_string(10 * properties.major + properties.minor);
  const std::string rebuild = "If the GPU is sm_75 or later, rebuild with " +
                              ("-DCMAKE_CUDA_ARCHITECTURES=" + architecture) +
                              "; otherwise use --device cpu";
  cudaFuncAttributes attributes{};
  check(cudaFuncGetAttributes(&attributes, empty_kernel<void>), "loading this build's kernels",
        rebuild.c_str());
  return {"cuda", std::string(properties.name) + ", sm_" + architecture,
          "CUDA " + std::to_string(driver / 1000) + "." + std::to_string(driver % 1000 / 10)};
}

}  // namespace shoal::cuda
