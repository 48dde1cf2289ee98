#pragma once

#include <array>
#include <cstdint>
#include <utility>

#include "grid/halo_field.hpp"
#include "sweep/kernel.hpp"
#include "sweep/schedule.hpp"

namespace halogrid {

/// Whether the outermost cells of a grid change.
enum class Rim : std::uint8_t { moving, fixed };

/// The host should wait this often, so that progress is real and a stop comes soon. It is the same
/// on every rank.
int passes_per_chunk(const Executor& executor, const GridShape& shape);

/// Collective. The depth of halo for runs of `sweeps`: the most that every rank's kernel offers,
/// but less on a grid so thin that the halo would take much of the memory.
int agree_on_depth(const Executor& executor, Subgrid grid, PassDepths depths, Index sweeps);

/// For the deepest pass, without its bands.
PassGeometry pass_geometry(const Subgrid& grid, Index pitch, Rim rim);

/// Advances a distributed field by passes of a kernel, and keeps its halo current.
template <class T>
class Sweeper {
 public:
  using Fields = std::array<const T*, max_rule_fields>;

  /// Collective. The kernel, and the rule's `fields` with current halos, must outlive it.
  Sweeper(const Executor& executor, const Subgrid& grid, SweepKernel<T>& kernel, Fields fields,
          Rim rim = Rim::moving)
      : device_(executor.device),
        kernel_(kernel),
        fields_(fields),
        height_(grid.height()),
        halo_depth_(grid.depth),
        first_(executor, grid),
        second_(executor, grid),
        geometry_(pass_geometry(grid, first_.field.pitch(), rim)),
        schedule_(first_.halo.has_messages()
                      ? kernel.schedule(geometry_, height_, executor.transport.units())
                      : undivided(height_)) {}
  Sweeper(const Sweeper&) = delete;
  Sweeper& operator=(const Sweeper&) = delete;
  ~Sweeper() = default;

  static Index bytes(const Subgrid& grid) { return 2 * Field<T>::bytes(grid); }

  [[nodiscard]] Field<T>& current() { return current_->field; }
  [[nodiscard]] const Field<T>& current() const { return current_->field; }
  /// Where the next pass writes. Boundary values must be set here as well.
  [[nodiscard]] Field<T>& next() { return next_->field; }

  /// Collective. Call it after writing to the fields.
  void update_halos() {
    current_->halo.update();
    next_->halo.update();
  }

  /// Collective. Queues the deepest pass of at most `sweeps` sweeps, and returns its depth.
  int pass(Index sweeps) {
    const int depth = kernel_.depths().up_to(std::min<Index>(sweeps, halo_depth_));
    const int units = device_.info().units;
    if (schedule_.edge_units == 0) {
      sweep({schedule_.interior, {}}, depth, Stream::main, units);
      next_->halo.exchange_rows(Stream::main);
    } else {
      device_.order(Stream::main, Stream::halo);
      sweep(schedule_.edges, depth, Stream::halo, schedule_.edge_units);
      sweep({schedule_.interior, {}}, depth, Stream::main, units - schedule_.edge_units);
      // The next interior needs these edges, but not the exchange.
      device_.order(Stream::halo, Stream::main);
      next_->halo.exchange_rows(Stream::halo);
    }
    std::swap(current_, next_);
    return depth;
  }

  /// Collective. One sweep, which `queue(pass)` makes over all rows on the main stream.
  template <class Queue>
  void sweep_with(Queue queue) {
    const Range rows{0, height_};
    await_halo();
    queue(make_pass({rows, {}}, 1));
    next_->halo.wrap_columns(rows, Stream::main);
    next_->halo.exchange_rows(Stream::main);
    std::swap(current_, next_);
  }

  /// Returns to the field before the last pass, which is still whole.
  void undo_pass() { std::swap(current_, next_); }

  /// Lets later work on the main stream read the current halo.
  void await_halo() {
    if (schedule_.edge_units != 0) device_.order(Stream::halo, Stream::main);
  }

 private:
  Pass<T> make_pass(std::array<Range, 2> bands, int depth) {
    Pass<T> pass{geometry_, current().origin(), next().origin(), fields_};
    pass.geometry.bands = bands;
    pass.geometry.depth = depth;
    return pass;
  }

  void sweep(std::array<Range, 2> bands, int depth, Stream stream, int units) {
    if (bands[0].empty()) return;
    kernel_.run(make_pass(bands, depth), stream, units);
    for (const Range band : bands) next_->halo.wrap_columns(band, stream);
  }

  Device& device_;
  SweepKernel<T>& kernel_;
  Fields fields_;
  Index height_;
  int halo_depth_;
  HaloField<T> first_;
  HaloField<T> second_;
  HaloField<T>* current_ = &first_;
  HaloField<T>* next_ = &second_;
  PassGeometry geometry_;
  PassSchedule schedule_;
};

}  // namespace halogrid
