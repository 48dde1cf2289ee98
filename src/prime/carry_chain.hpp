#pragma once

#include "device/host_device.hpp"
#include "prime/uint256.hpp"

namespace halogrid {

/// Additions, each of which takes in the carry of the one before. A GPU keeps that in a flag, so
/// the steps of two chains must not mix.
class CarryChain {
 public:
  HALOGRID_HOST_DEVICE Word add(Word one, Word other) {
#ifdef __CUDA_ARCH__
    if (begun_) {
      asm volatile("addc.cc.u32 %0, %0, %1;" : "+r"(one) : "r"(other));
    } else {
      asm volatile("add.cc.u32 %0, %0, %1;" : "+r"(one) : "r"(other));
    }
    begun_ = true;
    return one;
#else
    const std::uint64_t sum = std::uint64_t{one} + other + carry_;
    carry_ = static_cast<Word>(sum >> word_bits);
    return static_cast<Word>(sum);
#endif
  }

  /// Adds a product to two words. On a GPU that is one instruction.
  HALOGRID_HOST_DEVICE void add_product(Word one, Word other, Word& low, Word& high) {
#ifdef __CUDA_ARCH__
    if (begun_) {
      asm volatile("madc.lo.cc.u32 %0, %2, %3, %0; madc.hi.cc.u32 %1, %2, %3, %1;"
                   : "+&r"(low), "+r"(high)
                   : "r"(one), "r"(other));
    } else {
      asm volatile("mad.lo.cc.u32 %0, %2, %3, %0; madc.hi.cc.u32 %1, %2, %3, %1;"
                   : "+&r"(low), "+r"(high)
                   : "r"(one), "r"(other));
    }
    begun_ = true;
#else
    const std::uint64_t product = std::uint64_t{one} * other + low + carry_;
    const std::uint64_t upper = (product >> word_bits) + high;
    low = static_cast<Word>(product);
    high = static_cast<Word>(upper);
    carry_ = static_cast<Word>(upper >> word_bits);
#endif
  }

 private:
#ifdef __CUDA_ARCH__
  bool begun_ = false;
#else
  Word carry_ = 0;
#endif
};

/// -word, for a factor of `add_product`. ptxas would fold a plain negation into the product's low
/// half, and then spend two instructions on the product.
HALOGRID_HOST_DEVICE Word negated(Word word) {
  Word result = word - 1;
#ifdef __CUDA_ARCH__
  asm("not.b32 %0, %0;" : "+r"(result));
  return result;
#else
  return ~result;
#endif
}

}  // namespace halogrid
