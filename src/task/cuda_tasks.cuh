#pragma once

#include <bit>
#include <utility>
#include <variant>

#include "device/cuda_launch.cuh"
#include "device/cuda_primitives.cuh"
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
template <TwoStepTask Task>
struct TwoStepShape {
  using Loaded = decltype(std::declval<Task>().load(0, 0));
  static constexpr int columns = 64;
  static constexpr int rows = sizeof(Loaded) > 64 ? 16 : 32;
  static constexpr int thread_rows = sizeof(Loaded) > 32 ? 4 : 8;
  static constexpr int threads = columns * rows / thread_rows;
};

template <TwoStepTask Task>
__global__ void __launch_bounds__(TwoStepShape<Task>::threads, 2)
    task_kernel(const __grid_constant__ Task task, const __grid_constant__ Tiles tiles,
                void* /*tallies*/) {
  using Shape = TwoStepShape<Task>;
  using Values = std::array<typename Task::Value, std::size_t{Shape::rows} * Shape::columns>;
  __shared__ Values first;
  __shared__ Values second;
  const int x = static_cast<int>(threadIdx.x) % Shape::columns;
  const int y = static_cast<int>(threadIdx.x) / Shape::columns * Shape::thread_rows;
  const int row = tiles.first_row(blockIdx.x) - 2 + y;
  const int column = tiles.first_column(blockIdx.x) - 2 + x;
  const auto end_row = static_cast<int>(tiles.region.rows.end);
  const auto end_column = static_cast<int>(tiles.region.columns.end);
  const auto slot = [&](int i) { return (y + i) * Shape::columns + x; };
  const auto inside = [&](int i, int margin) {
    return x >= margin && x < Shape::columns - margin && y + i >= margin &&
           y + i < Shape::rows - margin;
  };

  std::array<typename Shape::Loaded, Shape::thread_rows> loaded;
  std::array<typename Task::Value, Shape::thread_rows> starts;
#pragma unroll
  for (int i = 0; i < Shape::thread_rows; ++i) {
    // Where the tile overhangs the region, any cell will do.
    const int stored_row = min(row + i, end_row + 1);
    const int stored_column = min(column, end_column + 1);
    loaded[i] = task.load(stored_row, stored_column);
    starts[i] = task.start(loaded[i], stored_row, stored_column);
  }
#pragma unroll
  for (int i = 0; i < Shape::thread_rows; ++i) first[slot(i)] = starts[i];
  __syncthreads();
#pragma unroll
  for (int i = 0; i < Shape::thread_rows; ++i) {
    if (inside(i, 1)) second[slot(i)] = task.advance(loaded[i], {&first[slot(i)], Shape::columns});
  }
  __syncthreads();
#pragma unroll
  for (int i = 0; i < Shape::thread_rows; ++i) {
    if (inside(i, 2) && row + i < end_row && column < end_column)
      task.finish(loaded[i], {&second[slot(i)], Shape::columns}, row + i, column);
  }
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
  constexpr int usual_rows = 4;
  const Index widest = region.rows.size() < usual_rows ? cell_threads : cell_threads / usual_rows;
  const auto columns = static_cast<int>(
      std::bit_ceil(static_cast<unsigned>(std::min(region.columns.size(), widest))));
  const Tiles tiles(region, cell_threads / columns, columns);
  Index blocks = std::min<Index>(tiles.count, Index{device.info().units} * resident_blocks<Task>());
  if constexpr (TallyTask<Task>)
    blocks = std::min(blocks, tally_space_bytes / size_of<TallyOf<Task>>);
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
  using Shape = TwoStepShape<Task>;
  const Tiles tiles(region, Shape::rows - 4, Shape::columns - 4);
  launch(task_kernel<Task>,
         {.blocks = tiles.count,
          .threads = Shape::threads,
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
