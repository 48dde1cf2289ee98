#pragma once

#include <algorithm>
#include <array>
#include <bit>

#include "device/unrolled.hpp"
#include "device/vectorised.hpp"
#include "task/task.hpp"

namespace halogrid::cpu {

inline constexpr Index tile_rows = 64;
inline constexpr Index two_step_columns = 1024;

/// Calls `work(thread, tile)` for tiles that cover `region`, and returns the number of threads.
template <BoundBy Bound, class Work>
int for_each_tile(int most_threads, const Block& region, Index columns, const Work& work) {
  constexpr Index cells_per_thread = 4096;
  const Index across = ceil_div(region.columns.size(), columns);
  const Index tiles = across * ceil_div(region.rows.size(), tile_rows);
  const auto threads =
      static_cast<int>(std::clamp<Index>(region.cells() / cells_per_thread, 1, most_threads));
#pragma omp parallel for num_threads(threads)
  for (int thread = 0; thread < threads; ++thread) {
    const Range share = Range{0, tiles}.part(thread, threads);
    for (Index tile = share.begin; tile < share.end; ++tile) {
      const Range rows = Range{0, tile_rows}.shifted(region.rows.begin + tile / across * tile_rows);
      const Range strip = Range{0, columns}.shifted(region.columns.begin + tile % across * columns);
      vectorised<Bound>(
          [&] { work(thread, Block{rows.within(region.rows), strip.within(region.columns)}); });
    }
  }
  return threads;
}

/// Here and below, tasks are copied so that the compiler knows that no store changes them.
template <class Visit>
void for_each_cell(const Block block, const Visit visit) {
  for (Index row = block.rows.begin; row < block.rows.end; ++row) {
#ifndef __clang__
#pragma GCC ivdep
#endif
    for (Index column = block.columns.begin; column < block.columns.end; ++column)
      visit(row, column);
  }
}

/// A tally for each of some adjacent columns, stored by member. Adding a row to them is work for
/// vector units, which may not reorder the sums of a single tally.
template <class Tally>
class ColumnTallies {
 public:
  static constexpr Index width = 64;

  ColumnTallies() {
    for (Index column = 0; column < width; ++column) store(column, Tally{});
  }

  void merge(Index column, const Tally& cell) {
    Tally tally = load(column);
    tally.merge(cell);
    store(column, tally);
  }

  [[nodiscard]] Tally total() const {
    Tally tally;
    for (Index column = 0; column < width; ++column) tally.merge(load(column));
    return tally;
  }

 private:
  static constexpr int count = sizeof(Tally) / sizeof(double);
  using Members = std::array<double, count>;

  [[nodiscard]] Tally load(Index column) const {
    Members members;
    unrolled<0, count - 1>(
        [&](Index i) { members.data()[i] = values_.data()[i * width + column]; });
    return std::bit_cast<Tally>(members);
  }

  void store(Index column, const Tally& tally) {
    const auto members = std::bit_cast<Members>(tally);
    unrolled<0, count - 1>(
        [&](Index i) { values_.data()[i * width + column] = members.data()[i]; });
  }

  std::array<double, count * width> values_;
};

template <TallyTask Task>
TallyOf<Task> tally_of(const Task task, const Block tile) {
  ColumnTallies<TallyOf<Task>> tallies;
  for (Index row = tile.rows.begin; row < tile.rows.end; ++row) {
    for (Index west = tile.columns.begin; west < tile.columns.end; west += tallies.width) {
      for_each_cell(
          {{row, row + 1}, {west, std::min(west + tallies.width, tile.columns.end)}},
          [&](Index /*row*/, Index column) { tallies.merge(column - west, task(row, column)); });
    }
  }
  return tallies.total();
}

/// Returns the number of tallies that it leaves in `tallies`.
template <CellTask Task>
int run_task(int threads, const Task& shared, const Block& region, void* tallies) {
  constexpr Index long_run = 8192;
  if constexpr (TallyTask<Task>) {
    auto* parts = static_cast<TallyOf<Task>*>(tallies);
    std::fill_n(parts, threads, TallyOf<Task>{});
    return for_each_tile<BoundBy::memory>(
        threads, region, long_run, [&](int thread, const Block& tile) {
          for_each_case(shared, tile, [&](const Task& task, const Block& part) {
            if (part.cells() > 0) parts[thread].merge(tally_of(task, part));
          });
        });
  } else {
    for_each_tile<BoundBy::memory>(
        threads, region, long_run, [&](int /*thread*/, const Block& tile) {
          for_each_case(shared, tile,
                        [](const Task& task, const Block& part) { for_each_cell(part, task); });
        });
    return 0;
  }
}

/// The last few rows of a tile's values, with the two cells on either side.
template <class T>
class RecentRows {
 public:
  explicit RecentRows(const Block& tile) : west_(tile.columns.begin - 2) {}

  T& operator()(Index row, Index column) {
    return values_.data()[(row & 3) * pitch + column - west_];
  }

  [[nodiscard]] auto around(Index row, Index column) {
    return [this, row, column](int dy, int dx) { return (*this)(row + dy, column + dx); };
  }

 private:
  static constexpr Index pitch = two_step_columns + 16;

  Index west_;
  alignas(64) std::array<T, 4 * pitch> values_;
};

/// Each step follows a row behind the last, while the coefficients are still in the cache.
template <TwoStepTask Task>
void run_two_steps(const Task task, const Block tile) {
  RecentRows<typename Task::Value> factors(tile);
  RecentRows<typename Task::Value> first(tile);
  RecentRows<typename Task::Value> second(tile);
  for (Index front = tile.rows.begin - 2; front < tile.rows.end + 2; ++front) {
    const auto line = [&](Index step) {
      return Block{Range{front, front + 1}.shifted(-step).within(tile.rows.grown(2 - step)),
                   tile.columns.grown(2 - step)};
    };
    for_each_cell(line(0), [&](Index row, Index column) {
      const auto cell = task.load(row, column);
      const auto factor = task.factor(cell);
      factors(row, column) = factor;
      first(row, column) = task.start(cell, factor);
    });
    for_each_cell(line(1), [&](Index row, Index column) {
      second(row, column) =
          task.advance(task.load(row, column), factors(row, column), first.around(row, column));
    });
    for_each_cell(line(2), [&](Index row, Index column) {
      task.finish(task.load(row, column), factors(row, column), second.around(row, column), row,
                  column);
    });
  }
}

template <TwoStepTask Task>
int run_task(int threads, const Task& task, const Block& region, void* /*tallies*/) {
  for_each_tile<BoundBy::arithmetic>(
      threads, region, two_step_columns,
      [&](int /*thread*/, const Block& tile) { run_two_steps(task, tile); });
  return 0;
}

}  // namespace halogrid::cpu
