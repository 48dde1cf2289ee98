#pragma once

#include <algorithm>
#include <array>

#include "device/vectorised.hpp"
#include "sweep/kernel.hpp"
#include "sweep/tiling.hpp"

namespace halogrid::cpu {

/// Each thread walks north through a tile, with the last three rows of every sweep in its cache.
template <SweepRule Rule>
class Kernel final : public SweepKernel<typename Rule::Value> {
  using T = typename Rule::Value;

 public:
  Kernel(Device& device, const Rule& rule)
      : rule_(rule), rings_(device, device.info().units * ring_size, Memory::host) {}

  [[nodiscard]] PassDepths depths() const override { return {.step = 1, .deepest = deepest}; }

  /// A CPU's work is done when it is queued, so no exchange could run beside it.
  [[nodiscard]] PassSchedule schedule(const PassGeometry& /*geometry*/, Index height,
                                      int /*exchange_units*/) const override {
    return undivided(height);
  }

  void run(const Pass<T>& pass, Stream /*stream*/, int units) override {
    const int depth = pass.geometry.depth;
    const Tiling tiling = plan_tiling(
        pass.geometry, {.strip_width = strip_width, .overlap = depth, .start_rows = depth}, units);
#pragma omp parallel for num_threads(units)
    for (int thread = 0; thread < units; ++thread) {
      for (int tile = thread; tile < tiling.count(); tile += units) {
        vectorised([&] {
          sweep_tile(pass, tiling.tile(pass.geometry, tile), rings_.data() + thread * ring_size);
        });
      }
    }
  }

 private:
  static constexpr int deepest = 10;
  static constexpr Index strip_width = 4096 / size_of<T>;
  static constexpr Index margin = round_up(deepest, 64 / size_of<T>);
  static constexpr Index ring_pitch = strip_width + 2 * margin;
  static constexpr Index ring_size = ring_pitch * 3 * deepest;

  /// Pointers to the tile's first column.
  struct Rows {
    const T* south;
    const T* center;
    const T* north;
    std::array<const T*, Rule::field_count> fields;
    T* result;
  };

  static void sweep_row(const Rule rule, const Rows rows, Range columns) {
#pragma omp simd
    for (Index j = columns.begin; j < columns.end; ++j) rows.result[j] = sweep_cell(rule, rows, j);
  }

  static T sweep_cell(const Rule& rule, const Rows& rows, Index j) {
    std::array<T, Rule::field_count> fields;
    for (std::size_t f = 0; f < fields.size(); ++f) fields[f] = rows.fields[f][j];
    return rule(
        {rows.center[j], rows.center[j - 1], rows.center[j + 1], rows.south[j], rows.north[j]},
        fields);
  }

  void sweep_tile(const Pass<T>& pass, const Tile& tile, T* ring) const {
    const PassGeometry& geometry = pass.geometry;
    const int depth = geometry.depth;
    const Index west = tile.columns.begin;
    const auto offset = [&](Index row) { return row * geometry.pitch + west; };
    const auto output = [&](int level, Index row) {
      if (level == depth) return pass.target + offset(row);
      return ring + (Index{3} * level + wrap(row, 3)) * ring_pitch + margin;
    };
    const auto input = [&](int level, Index row) -> const T* {
      return level == 1 ? pass.source + offset(row) : output(level - 1, row);
    };

    for (Index front = tile.rows.begin - depth + 2; front < tile.rows.end + depth; ++front) {
      for (int level = 1; level <= depth; ++level) {
        const Index row = front - level;
        const Index reach = depth - level;
        if (!tile.rows.grown(reach).within(geometry.stored_rows).contains(row)) continue;
        const Range columns =
            tile.columns.grown(reach).within(geometry.stored_columns).shifted(-west);
        Range moving{columns.end, columns.end};
        Rows rows{.south = nullptr,
                  .center = input(level, row),
                  .north = nullptr,
                  .fields = {},
                  .result = output(level, row)};
        if (geometry.moving_rows.contains(row)) {
          moving = columns.within(geometry.moving_columns.shifted(-west));
          rows.south = input(level, row - 1);
          rows.north = input(level, row + 1);
          for (std::size_t f = 0; f < rows.fields.size(); ++f)
            rows.fields[f] = pass.fields[f] + offset(row);
          sweep_row(rule_, rows, moving);
        }
        for (const Range fixed :
             {Range{columns.begin, moving.begin}, Range{moving.end, columns.end}}) {
          std::copy(rows.center + fixed.begin, rows.center + fixed.end, rows.result + fixed.begin);
        }
      }
    }
  }

  Rule rule_;
  Buffer<T> rings_;
};

}  // namespace halogrid::cpu
