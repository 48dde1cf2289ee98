#include "task/list_work.cuh"
#include "workloads/fieldmul_work.hpp"

namespace halogrid {

template <class Prime>
__device__ Word fieldmul::MultiplyInCache<Prime>::operator()(Index i) const {
  const auto load = [](const Uint256& source) {
    const uint4 low = cuda::load_from_l2(source.words.data());
    const uint4 high = cuda::load_from_l2(source.words.data() + 4);
    return Uint256{{low.x, low.y, low.z, low.w, high.x, high.y, high.z, high.w}};
  };
  Word sum = 0;
  HALOGRID_ROLLED
  for (Index r = 0; r < repetitions; ++r)
    sum += once.store(i, load(once.vectors.a[i]), load(once.vectors.b[i]));
  return sum;
}

HALOGRID_LIST_KERNEL(fieldmul::Fill<Bn254>);
HALOGRID_LIST_KERNEL(fieldmul::Fill<Bls12381>);
HALOGRID_LIST_KERNEL(fieldmul::Multiply<Bn254>);
HALOGRID_LIST_KERNEL(fieldmul::MultiplyInCache<Bn254>);
HALOGRID_LIST_KERNEL(fieldmul::Multiply<Bls12381>);
HALOGRID_LIST_KERNEL(fieldmul::MultiplyInCache<Bls12381>);
HALOGRID_LIST_KERNEL(fieldmul::CountWrong<Bn254>);
HALOGRID_LIST_KERNEL(fieldmul::CountWrong<Bls12381>);
HALOGRID_LIST_KERNEL(fieldmul::SumProducts);

}  // namespace halogrid
