#pragma once

#include "device/scramble.hpp"
#include "prime/element.hpp"
#include "runtime/index.hpp"

#ifdef __CUDACC__
#include "device/cuda_primitives.cuh"
#endif

// See task/list_work.hpp.

namespace halogrid::fieldmul {

struct Vectors {
  Uint256* a;
  Uint256* b;
  Uint256* product;
};

/// Gives a and b values that depend on nothing but the seed and the global index.
template <class Prime>
struct Fill {
  Vectors vectors;
  Index first;
  std::uint64_t seed;

  HALOGRID_HOST_DEVICE Word operator()(Index i) const {
    vectors.a[i] = drawn(2 * (first + i));
    vectors.b[i] = drawn(2 * (first + i) + 1);
    return 0;
  }

  [[nodiscard]] HALOGRID_HOST_DEVICE Uint256 drawn(Index position) const {
    const auto digit = [&](Index which) { return seeded_bits(seed, 4 * position + which); };
    return Element<Prime>::lowered(
        Uint256::of(digit(3) >> (256 - Prime::bits), digit(2), digit(1), digit(0)));
  }
};

/// `InCache` is for vectors that a GPU repeats within one launch. It then loads and stores past
/// the registers and the multiprocessor's own cache.
template <class Prime, bool InCache>
struct Multiply {
  Vectors vectors;

  HALOGRID_HOST_DEVICE Word operator()(Index i) const {
    const Uint256 product =
        (Element<Prime>{load(vectors.a + i)} * Element<Prime>{load(vectors.b + i)}).value;
    vectors.product[i] = product;
    return product.word_sum();
  }

  HALOGRID_HOST_DEVICE static Uint256 load(const Uint256* source) {
#ifdef __CUDA_ARCH__
    if constexpr (InCache) {
      const auto* halves = reinterpret_cast<const uint4*>(source);
      const uint4 low = cuda::load_from_l2(halves);
      const uint4 high = cuda::load_from_l2(halves + 1);
      return {{low.x, low.y, low.z, low.w, high.x, high.y, high.z, high.w}};
    }
#endif
    return *source;
  }
};

/// Counts the wrong products. It reduces by Montgomery's method, where `Multiply` uses Barrett's.
template <class Prime>
struct CountWrong {
  Vectors vectors;

  HALOGRID_HOST_DEVICE Word operator()(Index i) const {
    const Uint256 product = vectors.product[i];
    const Uint256 wanted = product_of(vectors.a[i], vectors.b[i]).reduce<Prime>();
    const Uint256 found = ProductSum<2 * Uint256::size>(product).reduce<Prime>();
    const bool right = Element<Prime>::lowered(product) == product &&
                       Element<Prime>::lowered(wanted) == Element<Prime>::lowered(found);
    return right ? 0 : 1;
  }
};

struct SumProducts {
  Vectors vectors;

  HALOGRID_HOST_DEVICE Word operator()(Index i) const {
    const Uint256 product = vectors.product[i];
    return product.word_sum();
  }
};

}  // namespace halogrid::fieldmul
