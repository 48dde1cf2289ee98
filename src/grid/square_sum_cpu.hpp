#pragma once

#include <array>
#include <cmath>

#include "device/vectorised.hpp"
#include "grid/square_sum.hpp"

namespace halogrid::cpu {

template <CellValues Cells>
double segment_sum(const Cells& cells, Index row, Range columns) {
  std::array<double, segment_columns> storage;
  double* values = storage.data();
  const bool rim_row = row == 0 || row == cells.height - 1;
  const Range inside =
      rim_row ? Range{columns.end, columns.end} : columns.within({1, cells.width - 1});
#pragma omp simd
  for (Index j = inside.begin; j < inside.end; ++j)
    values[j - columns.begin] = cells.inside(row, j);
  for (const Range rim : {Range{columns.begin, inside.begin}, Range{inside.end, columns.end}}) {
    for (Index j = rim.begin; j < rim.end; ++j) values[j - columns.begin] = cells.on_rim(row, j);
  }
  const Index padded = round_up(columns.size(), segment_lanes);
  std::fill(values + columns.size(), values + padded, 0.0);

  std::array<double, segment_lanes> lanes{};
  for (const double* group = values; group < values + padded; group += segment_lanes) {
#pragma omp simd
    for (std::size_t l = 0; l < segment_lanes; ++l)
      lanes[l] = std::fma(group[l], group[l], lanes[l]);
  }
  for (std::size_t half = segment_lanes / 2; half > 0; half /= 2) {
    for (std::size_t l = 0; l < half; ++l) lanes[l] += lanes[l + half];
  }
  return lanes[0];
}

template <CellValues Cells>
void sum_squares(const Device& device, const Cells& cells, SumTarget target) {
  const Index segments_per_row = ceil_div(cells.width, segment_columns);
  const int threads = device.info().units;
  ExactSum total{};
  std::uint64_t* words = total.words.data();
#pragma omp parallel for num_threads(threads) reduction(+ : words[ : ExactSum::word_count])
  for (int thread = 0; thread < threads; ++thread) {
    ExactSum sum{};
    vectorised([&] {
      // A copy, which no store in the loop can alias.
      const Cells local = cells;
      const Range share = Range{0, cells.height * segments_per_row}.part(thread, threads);
      for (Index segment = share.begin; segment < share.end; ++segment) {
        const Index first = segment % segments_per_row * segment_columns;
        sum.add(segment_sum(local, segment / segments_per_row,
                            {first, std::min(first + segment_columns, cells.width)}));
      }
    });
    for (std::size_t i = 0; i < ExactSum::word_count; ++i) words[i] += sum.words[i];
  }
  *target.result = total;
}

}  // namespace halogrid::cpu
