#include "solve/loaded_system.hpp"

#include <algorithm>
#include <cmath>

#include "grid/block_arrays.hpp"
#include "problem/load_field.hpp"
#include "problem/material.hpp"
#include "problem/piece_reader.hpp"
#include "problem/saved_iterate.hpp"
#include "problem/sides.hpp"
#include "runtime/errors.hpp"

namespace halogrid {
namespace {

constexpr std::array stencil_terms{Term::south, Term::west, Term::center, Term::east, Term::north};

void load_fields(Device& device, const Subgrid& grid, const System& system, bool has_start,
                 LoadedSystem& loaded) {
  std::vector<std::pair<Term, Field<double>*>> targets{{Term::rhs, &loaded.rhs}};
  for (std::size_t i = 0; i < stencil_terms.size(); ++i)
    targets.emplace_back(stencil_terms[i], &loaded.coefficients[i]);
  if (has_start) targets.emplace_back(Term::start, &loaded.x.field);

  PieceReader reader(system, grid.own_cells().cells());
  const Index capacity = reader.batch_cells();
  // One half is filled while the other is on its way.
  const Buffer<double> staging(device, 2 * capacity, Memory::host);
  Index turn = 0;
  reader.for_each_batch(grid.own_cells(), [&](const Block& block) {
    for (const auto& target : targets) {
      double* half = staging.data() + turn++ % 2 * capacity;
      reader.for_each_piece(block, [&](std::size_t /*thread*/, Slab& /*slab*/, const Block& piece) {
        const std::span values(half + position_in(block, piece.rows.begin, piece.columns.begin),
                               static_cast<std::size_t>(piece.cells()));
        if (system.material() != nullptr && target.first == Term::rhs) {
          system.material()->read_source(piece, values);
        } else {
          system.read(target.first, piece, values);
        }
      });
      device.synchronize(Stream::main);
      target.second->upload(block, half);
    }
  });
  device.synchronize(Stream::main);
}

void load_sides(const Executor& executor, const Subgrid& grid, const Material& material,
                double row_scale, LoadedSystem& loaded) {
  const auto magnitude = [](double value) { return std::abs(value); };
  double nearest_zero = HUGE_VAL;
  for (std::size_t i = 0; i < neighbour_terms.size(); ++i) {
    const Term side = neighbour_terms[i];
    const Block cells = cells_on_side(grid.shape, side, grid.own_cells());
    bool any_open = false;
    if (cells.cells() > 0 && !is_periodic(grid.shape, side)) {
      std::vector<double> conductances(static_cast<std::size_t>(cells.cells()));
      std::vector<double> values(conductances.size());
      material.read(side, cells, conductances);
      material.read_side_values(side, faces_beside(cells, side), values);
      for (std::size_t face = 0; face < values.size(); ++face) {
        if (conductances[face] == 0) continue;
        conductances[face] *= -row_scale;
        nearest_zero = std::ranges::min(nearest_zero, values[face], {}, magnitude);
        any_open = true;
      }
      loaded.view.sides[i] = {loaded.fixed_faces.upload(conductances),
                              loaded.fixed_faces.upload(values)};
      executor.device.synchronize(Stream::main);
    }
    loaded.has_fixed_faces[side] = executor.world.any(any_open);
    loaded.given_inflows[side] = material.given_inflow(side);
  }
  nearest_zero = std::ranges::min(executor.world.all_gather(nearest_zero), {}, magnitude);
  loaded.start_level = std::isfinite(nearest_zero) ? nearest_zero : 0;
}

Index side_bytes(const Subgrid& grid) {
  return 4 * (Arena::bytes_for<double>(grid.height()) + Arena::bytes_for<double>(grid.shape.nx));
}

}  // namespace

Scales::Scales(const System& system, const Survey& survey) {
  const double center = survey.all[Term::center].largest_magnitude();
  const double rhs = survey.all[Term::rhs].largest_magnitude();
  const double start = survey.all[Term::start].largest_magnitude();
  rows = scale_for(center);
  const double size = rhs > 0 ? rhs * rows : start;
  if (rhs == 0 && start == 0) return;
  constexpr double limit = 1e280;
  if (size <= 1 / limit || size >= limit) {
    throw InputError("{}: {} is out of the range of f64; rescale the system", system.name(),
                     rhs > 0 ? "the largest 'rhs' over the largest 'center'" : "the largest 'x0'");
  }
  if (start > 1e100 * size)
    throw InputError("{}: 'x0' is over 1e100 times as large as 'rhs' over 'center'", system.name());
  unit = scale_for(size);
}

LoadedSystem::LoadedSystem(const Executor& executor, const Subgrid& grid, const System& system,
                           const Survey& survey, const Scales& scales, const InputValues* start)
    : rhs(executor.device, grid),
      x(executor, grid),
      residual(executor.device, grid),
      fixed_faces(executor.device, system.material() != nullptr ? side_bytes(grid) : 0),
      view{.stencil = {.pitch = rhs.pitch()},
           .rhs = rhs.plane(),
           .x = x.field.plane(),
           .residual = residual.plane(),
           .unit = scales.unit,
           .shape = grid.shape,
           .rows = grid.global_rows(),
           .is_material = system.material() != nullptr} {
  unrolled_square<-1, 1>([&](int dy, int dx) {
    if (dy == 0 || dx == 0)
      view.stencil.planes[point_at(dy, dx)] =
          coefficients.emplace_back(executor.device, grid).origin();
  });
  const bool has_start = survey.all[Term::start].largest_magnitude() > 0;
  load_fields(executor.device, grid, system, has_start && start == nullptr, *this);
  if (start != nullptr) load_field(executor.device, grid, *start, x.field);
  if (const Material* material = system.material())
    load_sides(executor, grid, *material, scales.rows, *this);
  if (has_start || start != nullptr) start_level = 0;
}

}  // namespace halogrid
