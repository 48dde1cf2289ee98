#include "poseidon/work.hpp"
#include "task/list_work.cuh"

namespace halogrid {

HALOGRID_LIST_KERNEL(poseidon::Hash<2>);
HALOGRID_LIST_KERNEL(poseidon::Hash<4>);
HALOGRID_LIST_KERNEL(poseidon::Hash<8>);
HALOGRID_LIST_KERNEL(poseidon::Hash<11>);
HALOGRID_LIST_KERNEL(poseidon::CountUp);

}  // namespace halogrid
