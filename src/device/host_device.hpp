#pragma once

/// Marks the arithmetic of one cell, which the CPU and the GPU share.
#ifdef __CUDACC__
#define HALOGRID_HOST_DEVICE __host__ __device__ __forceinline__
#else
#define HALOGRID_HOST_DEVICE inline
#endif

/// Unrolls a short loop whole, so that the arrays that it indexes stay in registers.
#if defined(__CUDA_ARCH__) || defined(__clang__)
#define HALOGRID_UNROLL _Pragma("unroll")
#elif defined(__CUDACC__)
#define HALOGRID_UNROLL
#else
#define HALOGRID_UNROLL _Pragma("GCC unroll 16")
#endif

/// Keeps a GPU's compiler from copying the body of a loop.
#ifdef __CUDA_ARCH__
#define HALOGRID_ROLLED _Pragma("unroll 1")
#else
#define HALOGRID_ROLLED
#endif
