#pragma once

#include "prime/uint256.hpp"

// `reciprocal` is 2^(bits + 255) / value, rounded down. With it, Barrett's estimate of a quotient
// falls short by at most `corrections`, and leaves a remainder below 2^256. For BLS12-381 that is
// close: the estimate errs by 0.552 for the product's dropped bits, by 0.629 for the reciprocal's,
// and by under 1 for its own, and 2^256 is 2.208 times the prime.
// `negated_inverse` is -1 / value modulo 2^32.

namespace halogrid {

/// The prime of BN254's base field.
struct Bn254 {
  static constexpr const char* name = "bn254";
  static constexpr unsigned bits = 254;
  static constexpr Uint256 value =
      Uint256::of(0x30644e72e131a029, 0xb85045b68181585d, 0x97816a916871ca8d, 0x3c208c16d87cfd47);
  static constexpr Uint256 reciprocal =
      Uint256::of(0xa948e8c4c474094f, 0x560e94b0d00e6027, 0x5d2cbc2ecf9a9810, 0xde75db14337f21ca);
  static constexpr int corrections = 1;
  static constexpr Word negated_inverse = 0xe4866389;
};

/// The prime of BLS12-381's scalar field.
struct Bls12381 {
  static constexpr const char* name = "bls12-381";
  static constexpr unsigned bits = 255;
  static constexpr Uint256 value =
      Uint256::of(0x73eda753299d7d48, 0x3339d80809a1d805, 0x53bda402fffe5bfe, 0xffffffff00000001);
  static constexpr Uint256 reciprocal =
      Uint256::of(0x8d54253b7fb78ddf, 0x0e2d772dc1f823b4, 0xd9410fad2f92eb5c, 0x509cde80830358e4);
  static constexpr int corrections = 2;
  static constexpr Word negated_inverse = 0xffffffff;
};

}  // namespace halogrid
