#include "solve/row_weights.hpp"

#include <map>
#include <queue>
#include <ranges>
#include <set>
#include <vector>

#include "grid/halo_field.hpp"
#include "grid/pass_north.hpp"
#include "runtime/list.hpp"
#include "solve/row_weight_tasks.hpp"

namespace halogrid {
namespace {

constexpr Index host_bytes_per_cell = 40;

/// A cell's weight, if that of the first cell of its piece is 1. A piece is what is connected
/// within a rank's rows, and goes by the global number of that cell.
struct Relative {
  Index piece = -1;
  double weight = 1;
};

/// The weights of the piece `to` need `factor` times the factor that those of `from` get.
struct Link {
  Index from;
  Index to;
  double factor;
};

/// Passes weights on from cell to cell. The ratios are those of the neighbours west and south.
List<Relative> weigh_pieces(const Subgrid& grid, const List<double>& west,
                            const List<double>& south) {
  const Index width = grid.shape.nx;
  const Index count = grid.local_cells().cells();
  List<Relative> cells(count);
  std::queue<Index> front;
  for (Index first = 0; first < count; ++first) {
    if (cells[first].piece >= 0) continue;
    cells[first].piece = grid.global_rows().begin * width + first;
    for (front.push(first); !front.empty(); front.pop()) {
      const Index cell = front.front();
      const auto reach = [&](Index other, double ratio) {
        if (ratio == 0 || !std::isfinite(ratio) || cells[other].piece >= 0) return;
        cells[other] = {cells[cell].piece, cells[cell].weight * ratio};
        front.push(other);
      };
      const auto beside = [&](Index step) {
        return cell - cell % width + wrap(cell + step, width);
      };
      reach(beside(-1), west[cell]);
      reach(beside(1), 1 / west[beside(1)]);
      if (cell >= width) reach(cell - width, south[cell]);
      if (cell + width < count) reach(cell + width, 1 / south[cell + width]);
    }
  }
  return cells;
}

/// Collective. The links through the faces south of this rank's first row, one for each pair of
/// pieces.
std::vector<Link> find_links(const Communicator& world, const Subgrid& grid,
                             const List<Relative>& cells, const List<double>& south) {
  const Index width = grid.height() > 0 ? grid.shape.nx : 0;
  const std::vector<Relative> below =
      pass_north(world, grid, std::vector(cells.values().end() - width, cells.values().end()));
  std::vector<Link> links;
  std::set<std::pair<Index, Index>> known;
  for (Index column = 0; column < width; ++column) {
    const Relative& own = cells[column];
    const Relative& other = below[static_cast<std::size_t>(column)];
    if (south[column] != 0 && known.emplace(own.piece, other.piece).second)
      links.push_back({own.piece, other.piece, own.weight * south[column] / other.weight});
  }
  return links;
}

/// The factor for each linked piece. It is 1 for the first piece of a region.
std::map<Index, double> join_pieces(const std::vector<Link>& links) {
  std::map<Index, std::vector<Link>> leaving;
  for (const Link& link : links) {
    leaving[link.from].push_back(link);
    leaving[link.to].push_back({link.to, link.from, 1 / link.factor});
  }
  std::map<Index, double> factors;
  std::queue<Index> front;
  for (const Index first : std::views::keys(leaving)) {
    if (!factors.try_emplace(first, 1).second) continue;
    for (front.push(first); !front.empty(); front.pop()) {
      for (const auto& [from, to, factor] : leaving.at(front.front())) {
        if (factors.try_emplace(to, factors.at(from) * factor).second) front.push(to);
      }
    }
  }
  return factors;
}

}  // namespace

std::optional<Field<double>> find_row_weights(const TaskSpace& space, const Subgrid& grid,
                                              const FineSystem& system) {
  const Executor& executor = space.executor;
  const Runner<RowWeightTasks> run(space);
  const Index count = grid.local_cells().cells();
  space.budget.require(Field<double>::bytes(grid), count * host_bytes_per_cell);
  Field<double> field(executor.device, grid);
  const auto ratios_towards = [&](int dy, int dx) {
    List<double> ratios(count);
    run(FindWeightRatios{system.stencil, dy, dx, field.plane()}, grid.local_cells());
    field.download(grid.own_cells(), ratios.data());
    executor.synchronize();
    return ratios;
  };
  const List<double> south = ratios_towards(-1, 0);
  const List<Relative> cells = weigh_pieces(grid, ratios_towards(0, -1), south);
  const std::map<Index, double> factors =
      join_pieces(executor.world.concatenate(find_links(executor.world, grid, cells, south)));

  List<double> weights(count);
  for (Index cell = 0; cell < count; ++cell) {
    const auto factor = factors.find(cells[cell].piece);
    weights[cell] = cells[cell].weight * (factor == factors.end() ? 1 : factor->second);
  }
  field.upload(grid.own_cells(), weights.data());
  update_halo(executor, grid, field);
  if (run.tally(CheckRowWeights{system.stencil, field.plane()}, grid.local_cells()).value() > 0)
    return std::nullopt;
  return field;
}

}  // namespace halogrid
