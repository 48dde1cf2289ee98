#include "algebraic/sparse_rows.hpp"

#include <map>

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "algebraic/row_sum.hpp"

namespace halogrid::algebraic {
namespace {

using testing::ElementsAre;

/// Row i has the value i in the columns from i on, and i % 3 of them.
SparseRows band(Index rows, int threads) {
  return {rows, threads, [](Index row, std::vector<Entry>& entries) {
            for (Index i = 0; i < row % 3; ++i)
              entries.push_back({row + i, static_cast<double>(row)});
          }};
}

std::vector<Index> columns_in(std::span<const Entry> row) {
  std::vector<Index> columns(row.size());
  std::ranges::transform(row, columns.begin(), &Entry::column);
  return columns;
}

TEST(SparseRows, AnyNumberOfThreadsBuildsAndTransposesAllRows) {
  constexpr Index rows = 41'001;
  for (const int threads : {1, 2, 5}) {
    const SparseRows given = band(rows, threads);
    EXPECT_EQ(given.entry_count(), rows);
    const SparseRows transposed =
        SparseRows::collect(rows, threads, [&](Range some, const auto& add) {
          given.for_each_in(
              some, [&](Index row, const Entry& entry) { add(entry.column, {row, entry.value}); });
        });
    EXPECT_TRUE(transposed[0].empty());
    for (Index row = 1; row < rows; ++row) {
      ASSERT_EQ(std::ssize(given[row]), row % 3);
      ASSERT_THAT(columns_in(transposed[row]), ElementsAre(row % 3 == 0 ? row - 1 : row));
    }
  }
}

TEST(LocalColumns, TheGroundAndThenOtherRanksFollowTheOwnColumns) {
  const SparseRows rows(1, 1, [](Index /*row*/, std::vector<Entry>& entries) {
    entries = {{70, 1}, {ground, 1}, {12, 1}, {3, 1}, {70, 1}};
  });
  const LocalColumns local({10, 20}, {&rows});
  EXPECT_THAT((std::array{local(12), local(ground), local(3), local(70)}),
              ElementsAre(2, 10, 11, 12));
  EXPECT_EQ(local.size(), 13);
}

RC_GTEST_PROP(RowSum, AgreesWithAMap, ()) {
  RowSum sum;
  for (int row = 0; row < 3; ++row) {
    // Enough columns that many share a slot.
    const auto columns =
        *rc::gen::container<std::vector<Index>>(200, rc::gen::inRange<Index>(ground, 9000));
    std::map<Index, double> expected;
    sum.entries().clear();
    for (double value = 1; const Index column : columns) {
      sum.add(column, value);
      expected[column] += value++;
    }
    RC_ASSERT(sum.entries().size() == expected.size());
    for (const auto& [column, value] : sum.entries()) RC_ASSERT(expected.at(column) == value);
  }
}

}  // namespace
}  // namespace halogrid::algebraic
