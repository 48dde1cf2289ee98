#pragma once

#include <algorithm>
#include <array>

#include "device/vectorised.hpp"
#include "task/task.hpp"

namespace halogrid::cpu {

inline constexpr Index tile_rows = 32;
inline constexpr Index tile_columns = 512;

/// Calls `work(thread, tile)` for tiles that cover `region`, and returns the number of threads.
template <class Work>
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
      vectorised(
          [&] { work(thread, Block{rows.within(region.rows), strip.within(region.columns)}); });
    }
  }
  return threads;
}

template <class Visit>
void for_each_cell(const Block block, const Visit& visit) {
  for (Index row = block.rows.begin; row < block.rows.end; ++row) {
#pragma GCC ivdep
    for (Index column = block.columns.begin; column < block.columns.end; ++column)
      visit(row, column);
  }
}

/// Returns the number of tallies that it leaves in `tallies`.
template <CellTask Task>
int run_task(int threads, const Task& shared, const Block& region, void* tallies) {
  constexpr Index long_run = 8192;
  if constexpr (TallyTask<Task>) {
    auto* parts = static_cast<TallyOf<Task>*>(tallies);
    std::fill_n(parts, threads, TallyOf<Task>{});
    return for_each_tile(threads, region, long_run, [&](int thread, const Block& tile) {
      const Task task = shared;
      TallyOf<Task> tally;
      for_each_cell(tile, [&](Index row, Index column) { tally.merge(task(row, column)); });
      parts[thread].merge(tally);
    });
  } else {
    // In a copy of its own, the compiler knows that no store changes the task.
    for_each_tile(threads, region, long_run,
                  [&](int /*thread*/, const Block& tile) { for_each_cell(tile, Task(shared)); });
    return 0;
  }
}

template <TwoStepTask Task>
int run_task(int threads, const Task& shared, const Block& region, void* /*tallies*/) {
  using T = typename Task::Value;
  constexpr Index pitch = tile_columns + 4;
  for_each_tile(threads, region, tile_columns, [&](int /*thread*/, const Block& tile) {
    const Task task = shared;
    std::array<T, (tile_rows + 4) * pitch> first;
    std::array<T, (tile_rows + 4) * pitch> second;
    const Index corner = (tile.rows.begin - 2) * pitch + tile.columns.begin - 2;
    const auto in = [&](auto& values, Index row, Index column) {
      return values.data() + (row * pitch + column - corner);
    };
    const auto cell = [&](Index row, Index column) { return task.prepare(task.load(row, column)); };
    // Each step follows a row behind the last, while the coefficients are still in the cache.
    for (Index front = tile.rows.begin - 2; front < tile.rows.end + 2; ++front) {
      const auto line = [&](Index step) {
        return Block{Range{front, front + 1}.shifted(-step).within(tile.rows.grown(2 - step)),
                     tile.columns.grown(2 - step)};
      };
      for_each_cell(line(0), [&](Index row, Index column) {
        *in(first, row, column) = task.start(cell(row, column));
      });
      for_each_cell(line(1), [&](Index row, Index column) {
        *in(second, row, column) = task.advance(cell(row, column), {in(first, row, column), pitch});
      });
      for_each_cell(line(2), [&](Index row, Index column) {
        task.finish(cell(row, column), {in(second, row, column), pitch}, row, column);
      });
    }
  });
  return 0;
}

}  // namespace halogrid::cpu
