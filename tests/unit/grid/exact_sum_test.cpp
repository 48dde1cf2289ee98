#include "grid/exact_sum.hpp"

#include <cmath>
#include <limits>

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

namespace halogrid {
namespace {

using Limits = std::numeric_limits<double>;

double sum_of(const std::vector<double>& terms) {
  ExactSum sum{};
  for (const double term : terms) sum.add(term);
  return sum.value();
}

RC_GTEST_PROP(ExactSum, AgreesWithIntegersAtAnyScale, (const std::vector<std::uint32_t>& counts)) {
  const int exponent = *rc::gen::resize(100, rc::gen::inRange(-1074, 980));
  std::vector<double> terms;
  std::uint64_t total = 0;
  for (const std::uint32_t count : counts) {
    terms.push_back(std::ldexp(count, exponent));
    total += count;
  }
  RC_ASSERT(sum_of(terms) == std::ldexp(static_cast<double>(total), exponent));
}

TEST(ExactSum, KeepsWhatRoundingWouldLose) {
  std::vector<double> terms(1025, 0x1p-60);
  terms.front() = 1;
  EXPECT_EQ(sum_of(terms), 1 + 0x1p-50);
}

TEST(ExactSum, HoldsTheEndsOfTheRange) {
  EXPECT_EQ(sum_of({Limits::max()}), Limits::max());
  EXPECT_EQ(sum_of({Limits::denorm_min(), 0}), Limits::denorm_min());
  EXPECT_EQ(sum_of({Limits::max(), Limits::max()}), Limits::infinity());
  EXPECT_EQ(sum_of({1, Limits::infinity()}), Limits::infinity());
  EXPECT_TRUE(std::isnan(sum_of({Limits::infinity(), -Limits::quiet_NaN()})));
}

}  // namespace
}  // namespace halogrid
