#include "problem/conductances.hpp"

#include <limits>
#include <utility>

#include "device/vectorised.hpp"

namespace halogrid {
namespace {

/// Leaves room for a center: four faces, each half a cell away.
constexpr double largest_conductance = std::numeric_limits<double>::max() / 8;

/// The same in either order, and with no product or sum that could leave the range.
double harmonic_mean(double one, double other) {
  const double low = std::min(one, other);
  const double high = low > 0 ? std::max(one, other) : 1;
  return low * (2 / (1 + low / high));
}

/// A face's length over the distance between the centers of its cells.
double aspect(const CellSize& size, Term side) {
  return is_west_or_east(side) ? size.dy / size.dx : size.dx / size.dy;
}

Index cells_across(const GridShape& shape, Term side) {
  return is_west_or_east(side) ? shape.nx : shape.ny;
}

}  // namespace

void Conductances::move_to(const Block& block) {
  const Block padded{block.rows.grown(1), block.columns.grown(1)};
  if (padded == padded_) return;
  padded_ = padded;
  for (Direction* across : {&x_, &y_}) {
    across->conductivity.assign(static_cast<std::size_t>(padded.cells()), 0);
  }

  const GridShape& shape = input_.layout.shape;
  const Block inside = overlap(padded, all_cells(shape));
  load(inside, inside);
  for (const Term side : neighbour_terms) {
    const Block edge = cells_on_side(shape, side, block);
    const Index period = cells_across(shape, side);
    // Nothing flows from a cell to itself, so such a face stays closed.
    if (!is_periodic(shape, side) || edge.cells() == 0 || period == 1) continue;
    load(moved_towards(side, edge, 1 - period), moved_towards(side, edge));
  }

  connect_cells(Term::west, x_);
  connect_cells(Term::south, y_);
  for (const Term side : neighbour_terms) {
    if (input_.sides[side].kind == ConditionKind::fixed_value) open_fixed_faces(side, block);
  }
}

void Conductances::load(const Block& cells, const Block& place) {
  if (!input_.active.is_scalar(1)) {
    input_.active.read(cells, sized_for(cells, active_));
    for_each_cell(cells, [&](Index row, Index column) {
      const double active = active_[position_in(cells, row, column)];
      if (std::isfinite(active)) return;
      refuse_cell(input_.layout.name, input_.active.name, active, row, column, must_be_finite);
    });
  }

  read_conductivity(input_.conductivity, cells);
  check_conductivity(input_.conductivity, cells, Term::west);
  place_part(place, values_, padded_, x_.conductivity);

  if (input_.conductivity_y) read_conductivity(*input_.conductivity_y, cells);
  check_conductivity(input_.conductivity_y ? *input_.conductivity_y : input_.conductivity, cells,
                     Term::south);
  place_part(place, values_, padded_, y_.conductivity);
}

void Conductances::read_conductivity(const InputValues& conductivity, const Block& cells) {
  conductivity.read(cells, sized_for(cells, values_));
  if (input_.active.is_scalar(1)) return;
  std::ranges::transform(values_, active_, values_.begin(),
                         [](double value, double active) { return active == 0 ? 0 : value; });
}

void Conductances::check_conductivity(const InputValues& conductivity, const Block& cells,
                                      Term side) const {
  const double ratio = aspect(input_.cell_size, side);
  const auto is_unfit = [ratio](double value) {
    const double conductance = value * ratio;
    return value != 0 &&
           (std::isnan(value) || conductance <= 0 || conductance > largest_conductance);
  };
  // Counting vectorises, and searching does not.
  Index unfit = 0;
  cpu::vectorised([&] { unfit = std::ranges::count_if(values_, is_unfit); });
  if (unfit == 0) return;
  for_each_cell(cells, [&](Index row, Index column) {
    const double value = values_[position_in(cells, row, column)];
    if (!is_unfit(value)) return;
    refuse_cell(input_.layout.name, conductivity.name, value, row, column,
                std::isfinite(value) && value > 0
                    ? "the conductance of its faces is out of the range of f64, so rescale it"
                    : "a conductivity must be finite and not negative");
  });
}

void Conductances::connect_cells(Term side, Direction& across) const {
  const double ratio = aspect(input_.cell_size, side);
  const Index step = is_west_or_east(side) ? 1 : padded_.columns.size();
  const Index count = padded_.cells();
  const double* conductivity = across.conductivity.data();
  double* conductance = sized_for(padded_, across.conductance).data();
  cpu::vectorised([=] {
#pragma omp simd
    for (Index i = step; i < count; ++i)
      conductance[i] = harmonic_mean(conductivity[i - step], conductivity[i]) * ratio;
  });
}

void Conductances::open_fixed_faces(Term side, const Block& block) {
  const double ratio = aspect(input_.cell_size, side);
  Direction& across = is_west_or_east(side) ? x_ : y_;
  for_each_cell(cells_on_side(input_.layout.shape, side, block), [&](Index row, Index column) {
    // The value is on the face, half a cell away.
    across.conductance[face_position(side, row, column)] =
        2 * (across.conductivity[position_in(padded_, row, column)] * ratio);
  });
}

}  // namespace halogrid
