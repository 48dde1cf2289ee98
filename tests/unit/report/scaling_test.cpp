#include "report/scaling.hpp"

#include <gmock/gmock.h>

namespace halogrid::report {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;

TEST(Scaling, ComparesWithTheFewestRanksAndTakesTheMedianOfRepeats) {
  const std::vector<Timing> timings{
      {"a", 8, 100, 30}, {"a", 2, 100, 10}, {"a", 8, 100, 1}, {"a", 8, 100, 31}};
  EXPECT_THAT(
      find_scaling(timings),
      ElementsAre(FieldsAre("a", Growth::strong, 1,
                            ElementsAre(FieldsAre(2, 10, 1, 1), FieldsAre(8, 30, 3, 0.75)))));
}

TEST(Scaling, AGridThatGrowsNearlyInProportionIsWeak) {
  const std::vector<Timing> timings{{"a", 1, 100 * 100, 10}, {"a", 2, 141 * 141, 15}};
  EXPECT_EQ(find_scaling(timings).at(0).growth, Growth::weak);
}

TEST(Scaling, OtherSizesAreUneven) {
  const std::vector<Timing> timings{{"a", 1, 100, 10}, {"a", 2, 150, 15}};
  EXPECT_EQ(find_scaling(timings).at(0).growth, Growth::uneven);
}

TEST(Scaling, NeedsOneKindOnSeveralNumbersOfRanks) {
  const std::vector<Timing> timings{{"a", 1, 100, 10}, {"a", 1, 100, 11}, {"b", 2, 100, 20}};
  EXPECT_THAT(find_scaling(timings), testing::IsEmpty());
}

}  // namespace
}  // namespace halogrid::report
