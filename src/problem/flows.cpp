#include "problem/flows.hpp"

#include <cmath>

#include "grid/block_arrays.hpp"
#include "grid/total.hpp"
#include "problem/sides.hpp"

namespace halogrid {

template <class T>
FaceFlows<T>::FaceFlows(Device& device, const Material& material, const Field<T>& u,
                        const Field<T>* remainder)
    : device_(device),
      material_(material),
      u_(u),
      remainder_(remainder),
      own_(device, slab_cells, Memory::host),
      beyond_(device, slab_cells, Memory::host) {}

template <class T>
void FaceFlows<T>::add_rises(const Field<T>& field, Term side, const Block& cells,
                             const Block& edge) {
  field.download(cells, own_.data());
  field.download(moved_towards(side, cells), beyond_.data());
  device_.synchronize(Stream::main);
  for_each_cell(cells, [&](Index row, Index column) {
    const std::size_t at = position_in(cells, row, column);
    const double beyond = edge.rows.contains(row) && edge.columns.contains(column)
                              ? side_values_[position_in(edge, row, column)]
                              : static_cast<double>(beyond_.data()[at]);
    rises_[at] += beyond - static_cast<double>(own_.data()[at]);
  });
}

template <class T>
std::span<double> FaceFlows<T>::into_cells(Term side, const Block& cells) {
  const GridShape shape = material_.shape();
  const Block edge = is_periodic(shape, side) ? Block{} : cells_on_side(shape, side, cells);
  if (edge.cells() > 0)
    material_.read_side_values(side, faces_beside(edge, side), sized_for(edge, side_values_));
  rises_.assign(static_cast<std::size_t>(cells.cells()), 0);
  add_rises(u_, side, cells, edge);
  if (remainder_ != nullptr) add_rises(*remainder_, side, cells, Block{});

  const std::span<double> flows = sized_for(cells, flows_);
  material_.read(side, cells, flows);
  // The term is minus the conductance. Subtracting from 0 gives a closed face +0.
  for (std::size_t i = 0; i < flows.size(); ++i) flows[i] = 0 - flows[i] * rises_[i];
  material_.add_given_inflow(side, cells, flows_);
  return flows_;
}

template <class T>
void FaceFlows<T>::through_faces(Term side, const Block& faces, std::span<double> flows) {
  const GridShape shape = material_.shape();
  const Block cells = overlap(faces, all_cells(shape));
  if (cells.cells() > 0) place_part(cells, into_cells(side, cells), faces, flows);

  const Term opposite = side == Term::west ? Term::east : Term::north;
  const Block last_cells = cells_on_side(shape, opposite, moved_towards(side, faces));
  if (last_cells.cells() == 0) return;
  const std::span<double> last_flows = into_cells(opposite, last_cells);
  for (double& flow : last_flows) flow = 0 - flow;
  place_part(moved_towards(opposite, last_cells), last_flows, faces, flows);
}

template <class T>
Inflows side_inflows(const Executor& executor, const Material& material, const Subgrid& grid,
                     const Field<T>& u) {
  FaceFlows<T> flows(executor.device, material, u);
  Inflows inflows;
  for (const Term side : neighbour_terms) {
    ExactSum inward{};
    ExactSum outward{};
    for_each_slab(cells_on_side(grid.shape, side, grid.own_cells()), [&](const Block& cells) {
      for (const double flow : flows.into_cells(side, cells))
        (flow < 0 ? outward : inward).add(std::abs(flow));
    });
    inflows[side] = total_of(executor.world, inward);
    inflows[side] -= total_of(executor.world, outward);
  }
  return inflows;
}

template class FaceFlows<float>;
template class FaceFlows<double>;
template Inflows side_inflows(const Executor&, const Material&, const Subgrid&,
                              const Field<float>&);
template Inflows side_inflows(const Executor&, const Material&, const Subgrid&,
                              const Field<double>&);

}  // namespace halogrid
