#include "task/list_work.cuh"
#include "workloads/fieldmul_work.hpp"

namespace halogrid {

HALOGRID_LIST_KERNEL(fieldmul::Fill<Bn254>);
HALOGRID_LIST_KERNEL(fieldmul::Fill<Bls12381>);
HALOGRID_LIST_KERNEL(fieldmul::Multiply<Bn254, false>);
HALOGRID_LIST_KERNEL(fieldmul::Multiply<Bn254, true>);
HALOGRID_LIST_KERNEL(fieldmul::Multiply<Bls12381, false>);
HALOGRID_LIST_KERNEL(fieldmul::Multiply<Bls12381, true>);
HALOGRID_LIST_KERNEL(fieldmul::CountWrong<Bn254>);
HALOGRID_LIST_KERNEL(fieldmul::CountWrong<Bls12381>);
HALOGRID_LIST_KERNEL(fieldmul::SumProducts);

}  // namespace halogrid
