#include "solve/krylov_tasks.hpp"
#include "solve/region_tasks.hpp"
#include "solve/row_weight_tasks.hpp"
#include "solve/system_tasks.hpp"
#include "task/cuda_tasks.cuh"

template struct halogrid::cuda::TaskKernels<halogrid::KrylovTasks>;
template struct halogrid::cuda::TaskKernels<halogrid::RegionTasks>;
template struct halogrid::cuda::TaskKernels<halogrid::RowWeightTasks>;
template struct halogrid::cuda::TaskKernels<halogrid::SystemTasks>;
