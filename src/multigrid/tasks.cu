#include "multigrid/tasks.hpp"
#include "task/cuda_tasks.cuh"

template struct halogrid::cuda::TaskKernels<halogrid::MultigridTasks<float>>;
template struct halogrid::cuda::TaskKernels<halogrid::MultigridTasks<double>>;
template struct halogrid::cuda::TaskKernels<halogrid::UnroundedTasks>;
