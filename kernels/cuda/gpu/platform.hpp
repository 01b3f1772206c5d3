// The few lines that only a GPU can execute. tests/emulator/platform.hpp takes their place on a
// grid of host threads; the include path decides which of the two a build gets.
//
// The host's calls go to the device that their thread last chose, in that thread's own stream.
#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <cstdint>
#include <mutex>
#include <string>

#include "cuda/advice.hpp"
#include "cuda/thread.hpp"
#include "shoal/backend/backend.hpp"
#include "shoal/errors.hpp"
#include "shoal/portability.hpp"

#ifdef __CUDA_ARCH__
#define SHOAL_OUT_OF_LINE __host__ __device__ __noinline__ inline
#else
#define SHOAL_OUT_OF_LINE __host__ __device__ inline
#endif

namespace shoal::cuda {

// Combines the 32 lanes' values pairwise, so that each lane gets the same bits.
template <class Value, class Combine>
SHOAL_INLINE Value warp_fold(Value value, [[maybe_unused]] const Combine& combine) {
#ifdef __CUDA_ARCH__
  SHOAL_UNROLL
  for (int mask = kWarpThreads / 2; mask > 0; mask /= 2) {
    value = combine(value, __shfl_xor_sync(0xFFFFFFFFU, value, mask));
  }
#endif
  return value;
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

inline void check(cudaError_t status, const char* doing,
                  const char* remedy = "Check the GPU with nvidia-smi, or use --device cpu") {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // or this thread's next launch would report it again
  throw SystemError(std::string("CUDA failed while ") + doing + ": " + cudaGetErrorString(status),
                    remedy);
}

inline int chosen_device() {
  int gpu = 0;
  check(cudaGetDevice(&gpu), "reading the GPU's number");
  return gpu;
}

inline unsigned read_attribute(cudaDeviceAttr attribute) {
  int value = 0;
  check(cudaDeviceGetAttribute(&value, attribute, chosen_device()), "reading the GPU's properties");
  return static_cast<unsigned>(value);
}

// Multiply-adds a second in float32, at the top clock and without tensor cores.
inline double multiprocessor_limit() {
  const unsigned architecture = 10 * read_attribute(cudaDevAttrComputeCapabilityMajor) +
                                read_attribute(cudaDevAttrComputeCapabilityMinor);
  const double lanes = architecture >= 70 && architecture <= 80 ? 64 : 128;
  return lanes * 1e3 * read_attribute(cudaDevAttrClockRate);
}

inline CardSizes card_sizes() {
  return {read_attribute(cudaDevAttrMultiProcessorCount),
          read_attribute(cudaDevAttrMaxSharedMemoryPerMultiprocessor),
          read_attribute(cudaDevAttrL2CacheSize)};
}

template <class Kernel>
__global__ void __launch_bounds__(kBlockThreads, kBlocksAtOnce<Kernel>)
    run_kernel(const __grid_constant__ Kernel kernel, std::uint32_t first_block) {
  extern __shared__ float4 shared[];
  kernel(Thread{first_block + blockIdx.x, threadIdx.x, reinterpret_cast<float*>(shared)});
}

// Where this thread's launches go, which is elsewhere while it records a graph.
inline thread_local cudaStream_t own_stream = cudaStreamPerThread;
// Held while any thread records one, and by the calls that may wait for a whole device, which would
// spoil it.
inline std::mutex recording_mutex;

// Returns at once.
template <class Kernel>
void launch(const Kernel& kernel, std::uint32_t blocks, std::size_t shared_bytes,
            std::uint32_t first_block = 0) {
  if (shared_bytes > kSharedBytesOfAnyCard) {
    // Always the same amount, since other threads may launch this kernel with other sizes.
    check(cudaFuncSetAttribute(run_kernel<Kernel>, cudaFuncAttributeMaxDynamicSharedMemorySize,
                               static_cast<int>(card_sizes().shared_limit())),
          "asking for shared memory");
  }
  run_kernel<<<blocks, kBlockThreads, shared_bytes, own_stream>>>(kernel, first_block);
  check(cudaGetLastError(), "launching a kernel");
}

inline void finish_launches() {
  check(cudaStreamSynchronize(cudaStreamPerThread), "running a kernel");
}

// Null if the memory has run out.
inline void* allocate(std::size_t bytes) {
  const std::scoped_lock lock(recording_mutex);
  void* address = nullptr;
  const cudaError_t status = cudaMalloc(&address, bytes);
  if (status == cudaErrorMemoryAllocation) {
    cudaGetLastError();
    return nullptr;
  }
  check(status, "allocating memory");
  return address;
}

// This fails only after an earlier fault, and that is the one to report.
inline void release(unsigned gpu, void* address) noexcept {
  if (cudaSetDevice(static_cast<int>(gpu)) != cudaSuccess) return;
  cudaStreamSynchronize(cudaStreamPerThread);
  const std::scoped_lock lock(recording_mutex);
  cudaFree(address);
}

inline double free_device_bytes() {
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total), "reading the GPU's free memory");
  return static_cast<double>(free);
}

inline Versions versions() {
  Versions found{CUDART_VERSION};
  check(cudaDriverGetVersion(&found.driver), "looking for the driver");
  return found;
}

// At least 1, or it throws the reason. It gives no GPU a context.
inline unsigned count_devices() {
  require_driver(versions());
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaErrorNoDevice || (status == cudaSuccess && count == 0)) {
    throw NoGpu("no GPU is visible",
                "Check nvidia-smi and CUDA_VISIBLE_DEVICES, or use --device cpu");
  }
  check(status, "looking for a GPU");
  return static_cast<unsigned>(count);
}

// A thread calls this before all else, or its calls would go to GPU 0.
inline void choose_device(unsigned gpu) {
  check(cudaSetDevice(static_cast<int>(gpu)), ("opening GPU " + std::to_string(gpu)).c_str());
}

template <class Unused>
__global__ void empty_kernel() {}

// Of the chosen device. Throws if this build has no kernels for it.
inline DeviceInfo describe_device() {
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, chosen_device()), "reading the GPU's properties");
  const int architecture = 10 * properties.major + properties.minor;
  const std::string name = std::string(properties.name) + ", sm_" + std::to_string(architecture);
  cudaFuncAttributes attributes{};
  const cudaError_t status = cudaFuncGetAttributes(&attributes, empty_kernel<void>);
  check(
      status, ("loading this build's kernels on " + name).c_str(),
      remedy_for_card(architecture, versions(), status == cudaErrorUnsupportedPtxVersion).c_str());
  return {"cuda", name, cuda_name(versions().driver)};
}

}  // namespace shoal::cuda
