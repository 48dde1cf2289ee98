#pragma once

#include "device/scramble.hpp"
#include "prime/element.hpp"
#include "prime/montgomery.hpp"
#include "task/list_work.hpp"

namespace halogrid::fieldmul {

/// Each is padded with zeros to a multiple of `padding`.
struct Vectors {
  static constexpr int padding = 512;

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

template <class Prime>
struct Multiply {
  /// As measured on an H200, where it gains 2% at the power limit.
  static constexpr ListShape shape{.block_threads = Vectors::padding, .padded = true};

  Vectors vectors;

  HALOGRID_HOST_DEVICE Word operator()(Index i) const {
    return store(i, vectors.a[i], vectors.b[i]);
  }

  [[nodiscard]] HALOGRID_HOST_DEVICE Word store(Index i, Uint256 a, Uint256 b) const {
    const Uint256 product = (Element<Prime>{a} * Element<Prime>{b}).value;
    vectors.product[i] = product;
    return product.word_sum();
  }
};

/// For a GPU alone, and vectors in its L2 cache, where a pass takes less time than a launch.
template <class Prime>
struct MultiplyInCache {
  Multiply<Prime> once;
  Index repetitions;

#ifdef __CUDACC__
  __device__ Word operator()(Index i) const;
#endif
};

/// Counts the wrong products. It reduces by Montgomery's method, where `Multiply` uses Barrett's.
template <class Prime>
struct CountWrong {
  Vectors vectors;

  HALOGRID_HOST_DEVICE Word operator()(Index i) const {
    const Uint256 product = vectors.product[i];
    const Uint256 wanted = montgomery_product<Prime>(vectors.a[i], vectors.b[i]);
    const Uint256 found = ProductSum<2 * Uint256::size>(product.words).reduce<Prime>();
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
