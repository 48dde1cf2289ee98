#include "report/axis.hpp"

#include <limits>
#include <set>

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "runtime/column_of.hpp"

namespace halogrid::report {
namespace {

using testing::ElementsAre;

std::vector<std::string> labels_of(const Axis& axis) {
  return column_of(std::vector(axis.ticks().begin(), axis.ticks().end()), &Tick::label);
}

TEST(Axis, TicksAreRoundNumbers) {
  EXPECT_THAT(labels_of(Axis::rounded("", {0, 93})),
              ElementsAre("0", "20", "40", "60", "80", "100"));
  EXPECT_THAT(labels_of(Axis::exact("", {-0.13, 0.21}, 3)), ElementsAre("-0.1", "0", "0.1", "0.2"));
  EXPECT_THAT(labels_of(Axis::counting("", {-0.5, 1.5})), ElementsAre("0", "1"));
  EXPECT_THAT(labels_of(Axis::decades("", {0.02, 10})), ElementsAre("1e-2", "1e-1", "1e0", "1e1"));
  EXPECT_THAT(labels_of(Axis::doublings("", {2, 6})), ElementsAre("2", "4", "8"));
}

TEST(Axis, PlacesValuesBetweenItsEnds) {
  EXPECT_DOUBLE_EQ(Axis::exact("", {2, 10}).share(4), 0.25);
  EXPECT_DOUBLE_EQ(Axis::exact("", {2, 10}).share(11), 1);
  EXPECT_DOUBLE_EQ(Axis::decades("", {1, 1e4}).share(10), 0.25);
  EXPECT_DOUBLE_EQ(Axis::decades("", {1, 1e4}).share(0), 0);
  constexpr double largest = std::numeric_limits<double>::max();
  EXPECT_DOUBLE_EQ(Axis::exact("", {-largest, largest}).share(0), 0.5);
}

RC_GTEST_PROP(Axis, AnyExtentHasAFewDistinctTicks, (int mantissa)) {
  const auto power = [](int least, int most) {
    return std::ldexp(1.0, *rc::gen::resize(100, rc::gen::inRange(least, most)));
  };
  const double start = mantissa * power(-1074, 1024);
  Extent extent;
  extent.include(start);
  extent.include(start + start * power(-60, 4) * *rc::gen::element(-1, 1));
  for (const Axis& axis : {Axis::exact("", extent), Axis::rounded("", extent)}) {
    const std::vector<std::string> labels = labels_of(axis);
    RC_ASSERT(labels.size() >= 2U);
    RC_ASSERT(labels.size() <= 10U);
    RC_ASSERT(std::set(labels.begin(), labels.end()).size() == labels.size());
  }
}

}  // namespace
}  // namespace halogrid::report
