#include "solve/regions.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

namespace halogrid {
namespace {

using FlaggedRun = RegionFinder::FlaggedRun;

/// Disjoint sets, each of which goes by its smallest member.
class Sets {
 public:
  explicit Sets(std::size_t size) : parents_(size) {
    std::iota(parents_.begin(), parents_.end(), 0);
  }

  std::size_t find(std::size_t member) {
    while (parents_[member] != member) member = parents_[member] = parents_[parents_[member]];
    return member;
  }

  void join(std::size_t one, std::size_t other) {
    const auto [low, high] = std::minmax({find(one), find(other)});
    parents_[high] = low;
  }

 private:
  std::vector<std::size_t> parents_;
};

void merge(Region& region, const Region& part) {
  region.cells += part.cells;
  region.flags |= part.flags;
}

/// Joins each of the runs, which are in storage order, with those across its open faces. Rows wrap
/// around after `rows`.
Sets connect(const std::vector<FlaggedRun>& runs, Index rows, Index width) {
  Sets sets(runs.size());
  const auto join_with = [&](std::size_t run, Index row, Range columns) {
    auto other = std::ranges::partition_point(runs, [&](const FlaggedRun& candidate) {
      return std::pair(candidate.row, candidate.columns.end) <= std::pair(row, columns.begin);
    });
    for (; other != runs.end() && other->row == row && other->columns.begin < columns.end; ++other)
      sets.join(run, static_cast<std::size_t>(other - runs.begin()));
  };
  for (std::size_t i = 0; i < runs.size(); ++i) {
    const auto& [row, columns, flags] = runs[i];
    const Index west = wrap(columns.begin - 1, width);
    if ((flags & cell_flags::open_west) != 0) join_with(i, row, {west, west + 1});
    if ((flags & cell_flags::open_south) != 0) join_with(i, wrap(row - 1, rows), columns);
  }
  return sets;
}

/// A run in a rank's first or last row, with the piece of a region that it is in on that rank.
struct EdgeRun {
  FlaggedRun run;
  Region piece;
};

/// Joins the pieces. Returns the whole region for each piece's first cell.
std::map<Index, Region> join_pieces(const std::vector<EdgeRun>& edges, const GridShape& shape) {
  std::vector<FlaggedRun> runs;
  for (const EdgeRun& edge : edges) runs.push_back(edge.run);
  Sets sets = connect(runs, shape.ny, shape.nx);
  std::map<Index, std::size_t> edge_of_piece;
  for (std::size_t i = 0; i < edges.size(); ++i)
    sets.join(i, edge_of_piece.try_emplace(edges[i].piece.first_cell, i).first->second);

  std::map<std::size_t, Region> regions;
  for (const auto& [first_cell, edge] : edge_of_piece) {
    Region& region = regions.try_emplace(sets.find(edge), Region{first_cell}).first->second;
    merge(region, edges[edge].piece);
  }
  std::map<Index, Region> wholes;
  for (const auto& [first_cell, edge] : edge_of_piece)
    wholes[first_cell] = regions[sets.find(edge)];
  return wholes;
}

}  // namespace

void RegionFinder::add(const Block& block, std::span<const std::uint8_t> flags) {
  const Index width = block.columns.size();
  for (Index row = block.rows.begin; row < block.rows.end; ++row) {
    const std::uint8_t* line = flags.data() + (row - block.rows.begin) * width;
    for (Index begin = 0, end = 0; begin < width; begin = end) {
      const std::uint8_t first = line[begin];
      const auto differs = [&](std::uint8_t next) {
        return next != (first | cell_flags::open_west);
      };
      end = std::find_if(line + begin + 1, line + width, differs) - line;
      if ((first & cell_flags::live) == 0) continue;
      runs_.push_back(
          {grid_.global_rows().begin + row, Range{begin, end}.shifted(block.columns.begin), first});
    }
  }
}

SingularRegions RegionFinder::finish(const Communicator& world) const {
  const GridShape& shape = grid_.shape;
  const Range rows = grid_.global_rows();
  Sets sets = connect(runs_, shape.ny, shape.nx);
  std::vector<Region> pieces(runs_.size());
  for (std::size_t i = 0; i < runs_.size(); ++i) {
    const auto& [row, columns, flags] = runs_[i];
    pieces[i].first_cell = row * shape.nx + columns.begin;
    merge(pieces[sets.find(i)], {.cells = columns.size(), .flags = flags});
  }
  std::vector<EdgeRun> edges;
  for (std::size_t i = 0; i < runs_.size(); ++i) {
    if (runs_[i].row == rows.begin || runs_[i].row == rows.end - 1)
      edges.push_back({runs_[i], pieces[sets.find(i)]});
  }
  const std::map<Index, Region> wholes = join_pieces(world.concatenate(edges), shape);

  SingularRegions found;
  std::map<Index, std::size_t> numbers;
  const auto number_of = [&](const Region& region) {
    const auto [entry, is_new] = numbers.try_emplace(region.first_cell, found.regions.size());
    if (is_new) found.regions.push_back(region);
    return entry->second;
  };
  for (const auto& [first_cell, region] : wholes) {
    if (region.singular()) number_of(region);
  }
  found.shared = found.regions.size();
  for (std::size_t i = 0; i < runs_.size(); ++i) {
    const Region& piece = pieces[sets.find(i)];
    const auto whole = wholes.find(piece.first_cell);
    const Region& region = whole == wholes.end() ? piece : whole->second;
    if (region.singular())
      found.runs.push_back({runs_[i].row - rows.begin, runs_[i].columns, number_of(region)});
  }
  return found;
}

}  // namespace halogrid
