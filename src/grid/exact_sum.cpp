#include "grid/exact_sum.hpp"

#include <cmath>
#include <limits>

namespace halogrid {

double ExactSum::value() const {
  if (words[digit_count + 1] != 0) return std::numeric_limits<double>::quiet_NaN();
  if (words[digit_count] != 0) return std::numeric_limits<double>::infinity();
  constexpr int lowest_exponent = -1074;
  double sum = 0;
  for (std::size_t digit = 0; digit < digit_count; ++digit) {
    if (words[digit] == 0) continue;
    sum += std::ldexp(static_cast<double>(words[digit]),
                      lowest_exponent + static_cast<int>(digit) * digit_bits);
  }
  return sum;
}

}  // namespace halogrid
