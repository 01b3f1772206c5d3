// Lets one header serve nvcc and every SIMD target of the host compiler.
#pragma once

// Inlining is forced on the host too: an out-of-line copy built for AVX-512 could otherwise be
// the one that the linker keeps for every CPU.
#ifdef __CUDACC__
#define SHOAL_INLINE __host__ __device__ __forceinline__
#define SHOAL_INLINE_LAMBDA
#define SHOAL_UNROLL _Pragma("unroll")
#define SHOAL_KEEP_LOOP _Pragma("unroll 1")
#elif defined(SHOAL_EMULATOR) || defined(SHOAL_SANITIZED)  // where that would be slow to compile
#define SHOAL_INLINE inline
#define SHOAL_INLINE_LAMBDA
#define SHOAL_UNROLL
#define SHOAL_KEEP_LOOP
#else
#define SHOAL_INLINE inline __attribute__((always_inline))
#define SHOAL_INLINE_LAMBDA __attribute__((always_inline))  // where flattening misses one
#define SHOAL_UNROLL _Pragma("GCC unroll 16")
#define SHOAL_KEEP_LOOP _Pragma("GCC unroll 1")
#endif
