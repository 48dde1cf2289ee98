#pragma once

/// Marks the arithmetic of one cell, which the CPU and the GPU share.
#ifdef __CUDACC__
#define HALOGRID_HOST_DEVICE __host__ __device__ __forceinline__
#else
#define HALOGRID_HOST_DEVICE inline
#endif
