#pragma once

#include <bit>
#include <utility>
#include <variant>

#include "device/cuda_launch.cuh"
#include "device/cuda_primitives.cuh"
#include "device/unrolled.hpp"
#include "task/cuda_tasks.hpp"

namespace halogrid::cuda {

inline constexpr int cell_threads = 256;

/// Cuts a region into tiles, which are counted row by row.
struct Tiles {
  Tiles(const Block& whole, int tile_rows, int tile_columns)
      : region(whole),
        rows(tile_rows),
        columns(tile_columns),
        across(static_cast<unsigned>(ceil_div(whole.columns.size(), columns))),
        count(static_cast<unsigned>(across * ceil_div(whole.rows.size(), rows))) {}

  [[nodiscard]] __device__ int first_row(unsigned tile) const {
    return static_cast<int>(region.rows.begin + tile / across * rows);
  }
  [[nodiscard]] __device__ int first_column(unsigned tile) const {
    return static_cast<int>(region.columns.begin + tile % across * columns);
  }

  Block region;
  int rows;
  int columns;
  unsigned across;
  unsigned count;
};

/// Calls `visit` with this thread's cell in each of its block's tiles.
template <class Visit>
__device__ __forceinline__ void for_each_cell(const Tiles& tiles, Visit visit) {
  const auto row_in_tile = static_cast<int>(threadIdx.x) / tiles.columns;
  const auto column_in_tile = static_cast<int>(threadIdx.x) % tiles.columns;
  for (unsigned tile = blockIdx.x; tile < tiles.count; tile += gridDim.x) {
    const int row = tiles.first_row(tile) + row_in_tile;
    const int column = tiles.first_column(tile) + column_in_tile;
    if (holds(tiles.region.rows, row) && holds(tiles.region.columns, column)) visit(row, column);
  }
}

template <CellTask Task>
__global__ void __launch_bounds__(cell_threads)
    task_kernel(const __grid_constant__ Task task, const __grid_constant__ Tiles tiles,
                void* tallies) {
  if constexpr (TallyTask<Task>) {
    TallyOf<Task> tally;
    for_each_cell(tiles, [&](int row, int column) { tally.merge(task(row, column)); });
    auto* parts = reinterpret_cast<TallyOf<Task>*>(shared_packets<double>());
    for (unsigned half = cell_threads / 2; half > 0; half /= 2) {
      if (threadIdx.x >= half && threadIdx.x < 2 * half) parts[threadIdx.x] = tally;
      __syncthreads();
      if (threadIdx.x < half) tally.merge(parts[threadIdx.x + half]);
    }
    if (threadIdx.x == 0) static_cast<TallyOf<Task>*>(tallies)[blockIdx.x] = tally;
  } else {
    for_each_cell(tiles, task);
  }
}

/// A block's tile with the two cells around it. Each thread holds what it loads for some cells of
/// a column in registers, and the values pass through shared memory.
struct TwoStepShape {
  static constexpr int columns = 64;
  static constexpr int rows = 16;
  static constexpr int thread_rows = rows * columns / cell_threads;
};

template <TwoStepTask Task>
__global__ void __launch_bounds__(cell_threads, 2)
    task_kernel(const __grid_constant__ Task task, const __grid_constant__ Tiles tiles,
                void* /*tallies*/) {
  using Shape = TwoStepShape;
  using T = typename Task::Value;
  // With room around the tile, its rim needs no branch. What is computed there reaches no result.
  constexpr int margin = Shape::columns + 1;
  using Values = std::array<T, Shape::rows * Shape::columns + 2 * margin>;
  __shared__ Values first;
  __shared__ Values second;
  const int x = static_cast<int>(threadIdx.x) % Shape::columns;
  const int y = static_cast<int>(threadIdx.x) / Shape::columns * Shape::thread_rows;
  const int row = tiles.first_row(blockIdx.x) - 2 + y;
  const int column = tiles.first_column(blockIdx.x) - 2 + x;
  const auto end_row = static_cast<int>(tiles.region.rows.end);
  const auto end_column = static_cast<int>(tiles.region.columns.end);
  const auto slot = [&](int i) { return margin + (y + i) * Shape::columns + x; };
  const auto each_cell = [](auto visit) { unrolled<0, Shape::thread_rows - 1>(visit); };

  std::array<decltype(task.load(0, 0)), Shape::thread_rows> cells;
  std::array<T, Shape::thread_rows> factors;
  // Where the tile overhangs the region, any cell will do.
  each_cell(
      [&](int i) { cells[i] = task.load(min(row + i, end_row + 1), min(column, end_column + 1)); });
  each_cell([&](int i) {
    factors[i] = task.factor(cells[i]);
    first[slot(i)] = task.start(cells[i], factors[i]);
  });
  __syncthreads();
  each_cell([&](int i) {
    second[slot(i)] =
        task.advance(cells[i], factors[i], Around<T>{&first[slot(i)], Shape::columns});
  });
  __syncthreads();
  if (x < 2 || x >= Shape::columns - 2 || column >= end_column) return;
  each_cell([&](int i) {
    if (y + i >= 2 && y + i < Shape::rows - 2 && row + i < end_row)
      task.finish(cells[i], factors[i], Around<T>{&second[slot(i)], Shape::columns}, row + i,
                  column);
  });
}

template <class Task>
constexpr int shared_bytes_of() {
  if constexpr (TallyTask<Task>) return cell_threads * sizeof(TallyOf<Task>);
  return 0;
}

/// The blocks that a multiprocessor holds at once. Asking loads the kernel.
template <class Task>
int resident_blocks() {
  static const int blocks = [] {
    int count = 0;
    check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&count, task_kernel<Task>, cell_threads,
                                                        shared_bytes_of<Task>()),
          "cudaOccupancyMaxActiveBlocksPerMultiprocessor");
    return count;
  }();
  return blocks;
}

template <CellTask Task>
int run_task(const Device& device, const Task& task, const Block& region, void* tallies) {
  constexpr int usual_rows = 2;
  const Index widest = region.rows.size() < usual_rows ? cell_threads : cell_threads / usual_rows;
  const auto columns = static_cast<int>(
      std::bit_ceil(static_cast<unsigned>(std::min(region.columns.size(), widest))));
  const Tiles tiles(region, cell_threads / columns, columns);
  Index blocks = tiles.count;
  if constexpr (TallyTask<Task>) {
    blocks = std::min({blocks, Index{device.info().units} * resident_blocks<Task>(),
                       tally_space_bytes / size_of<TallyOf<Task>>});
  }
  launch(task_kernel<Task>,
         {.blocks = blocks,
          .threads = cell_threads,
          .shared_bytes = shared_bytes_of<Task>(),
          .stream = native_stream(device, Stream::main)},
         task, tiles, tallies);
  return static_cast<int>(blocks);
}

template <TwoStepTask Task>
int run_task(const Device& device, const Task& task, const Block& region, void* tallies) {
  const Tiles tiles(region, TwoStepShape::rows - 4, TwoStepShape::columns - 4);
  launch(task_kernel<Task>,
         {.blocks = tiles.count,
          .threads = cell_threads,
          .stream = native_stream(device, Stream::main)},
         task, tiles, tallies);
  return 0;
}

template <class Tasks>
void TaskKernels<Tasks>::load() {
  []<class... Task>(const std::variant<Task...>* /*list*/) {
    (resident_blocks<Task>(), ...);
  }(static_cast<const Tasks*>(nullptr));
}

template <class Tasks>
int TaskKernels<Tasks>::run(const Device& device, const Tasks& task, const Block& region,
                            void* tallies) {
  return std::visit([&](const auto& one) { return run_task(device, one, region, tallies); }, task);
}

}  // namespace halogrid::cuda
