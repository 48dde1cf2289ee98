#pragma once

#include <concepts>
#include <type_traits>

#include "device/host_device.hpp"
#include "grid/shape.hpp"

// A task states what happens to one cell. The back ends decide in which order, so no cell may read
// what another one writes.

namespace halogrid {

/// `task(row, column)` does a cell's work. It may return a tally: a struct whose default value is
/// that of no cells, and whose `merge` adds other cells' to it.
template <class Task>
concept CellTask = std::invocable<const Task&, Index, Index>;

/// Calls `run(task, part)` for parts that cover `cells`. A CPU cannot vectorise a task with
/// branches, so such a task has an overload that runs copies in which they are decided.
template <CellTask Task>
void for_each_case(const Task& task, const Block& cells, const auto& run) {
  run(task, cells);
}

/// Applies a stencil twice in one trip through memory. `load` only reads what a cell needs, so that
/// a GPU can wait for many loads together, and `factor` derives what all steps share. `start` gives
/// the cell's first value, `advance` its second from the first ones around it, and `finish` stores
/// what follows from the second ones. The task must be able to load two cells beyond its region.
template <class Task>
concept TwoStepTask = requires(const Task task, Index i) { task.factor(task.load(i, i)); };

/// The values around a cell, by offset in rows and columns.
template <class T>
struct Around {
  const T* cell;
  Index pitch;

  HALOGRID_HOST_DEVICE T operator()(int dy, int dx) const { return cell[dy * pitch + dx]; }
};

template <class Task>
concept TallyTask = CellTask<Task> && !std::is_void_v<std::invoke_result_t<Task, Index, Index>>;

template <TallyTask Task>
using TallyOf = std::invoke_result_t<Task, Index, Index>;

/// Host memory in which a back end leaves a tally for each of its parts of a region.
inline constexpr Index tally_space_bytes = Index{1} << 18;

/// A sum that keeps what rounding takes from it, by Knuth's two-sum. Its value all but never
/// depends on the order of its terms, and so on ranks, threads or the device.
struct Total {
  double rounded = 0;
  double remainder = 0;

  HALOGRID_HOST_DEVICE void add(double term) {
    const double sum = rounded + term;
    const double added = sum - rounded;
    remainder += (rounded - (sum - added)) + (term - added);
    rounded = sum;
  }

  HALOGRID_HOST_DEVICE void merge(const Total& other) {
    add(other.rounded);
    remainder += other.remainder;
  }

  [[nodiscard]] constexpr double value() const { return rounded + remainder; }
};

/// The region of a task that runs over a list. The position in the list is the column.
constexpr Block list_of(Index count) { return {{0, 1}, {0, count}}; }

}  // namespace halogrid
