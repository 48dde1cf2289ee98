#include "algebraic/tasks.hpp"
#include "task/cuda_tasks.cuh"

template struct halogrid::cuda::TaskKernels<halogrid::algebraic::Tasks>;
