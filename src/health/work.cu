#include "health/work.hpp"
#include "task/list_work.cuh"

HALOGRID_LIST_KERNEL(halogrid::health::FillCells);
HALOGRID_LIST_KERNEL(halogrid::health::CountWrongCells);
HALOGRID_LIST_KERNEL(halogrid::health::FillWords);
HALOGRID_LIST_KERNEL(halogrid::health::CountWrongWords);
