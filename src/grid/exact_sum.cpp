#include "grid/exact_sum.hpp"

#include <cmath>
#include <limits>

namespace halogrid {

void ExactSum::carry() {
  for (std::size_t digit = 0; digit + 1 < digit_count; ++digit) {
    words[digit + 1] += words[digit] >> digit_bits;
    words[digit] &= (std::uint64_t{1} << digit_bits) - 1;
  }
}

double ExactSum::value() const {
  if (words[digit_count + 1] != 0) return std::numeric_limits<double>::quiet_NaN();
  if (words[digit_count] != 0) return std::numeric_limits<double>::infinity();
  constexpr int lowest_exponent = -1074;
  // After carrying, equal sums have equal words, and so round alike.
  ExactSum canonical = *this;
  canonical.carry();
  double sum = 0;
  for (std::size_t digit = 0; digit < digit_count; ++digit) {
    if (canonical.words[digit] == 0) continue;
    sum += std::ldexp(static_cast<double>(canonical.words[digit]),
                      lowest_exponent + static_cast<int>(digit) * digit_bits);
  }
  return sum;
}

}  // namespace halogrid
