#include "solve/regions.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <numeric>
#include <ranges>
#include <set>
#include <utility>

#include "grid/pass_north.hpp"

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

/// Calls `visit` with the position of each of the runs, which are in storage order, that has cells
/// in a part of a row.
void for_each_run_in(const std::vector<FlaggedRun>& runs, Index row, Range columns,
                     const auto& visit) {
  auto run = std::ranges::partition_point(runs, [&](const FlaggedRun& candidate) {
    return std::pair(candidate.row, candidate.columns.end) <= std::pair(row, columns.begin);
  });
  for (; run != runs.end() && run->row == row && run->columns.begin < columns.end; ++run)
    visit(static_cast<std::size_t>(run - runs.begin()));
}

/// Joins each run with those across its open faces.
Sets connect(const std::vector<FlaggedRun>& runs, const GridShape& shape) {
  Sets sets(runs.size());
  for (std::size_t i = 0; i < runs.size(); ++i) {
    const auto& [row, columns, flags] = runs[i];
    const Index west = wrap(columns.begin - 1, shape.nx);
    const auto join = [&](std::size_t other) { sets.join(i, other); };
    if ((flags & cell_flags::open_west) != 0) for_each_run_in(runs, row, {west, west + 1}, join);
    if ((flags & cell_flags::open_south) != 0)
      for_each_run_in(runs, wrap(row - 1, shape.ny), columns, join);
  }
  return sets;
}

/// Two ranks' pieces of one region.
using Link = std::array<Region, 2>;

/// Collective. The links through the faces south of this rank's first row, each once.
std::vector<Link> find_links(const Communicator& world, const Subgrid& grid,
                             const std::vector<FlaggedRun>& runs, const auto& piece_of) {
  const Range rows = grid.global_rows();
  const Range whole_row{0, grid.shape.nx};
  std::vector<FlaggedRun> last_runs;
  std::vector<Region> last_pieces;
  for_each_run_in(runs, rows.end - 1, whole_row, [&](std::size_t run) {
    last_runs.push_back(runs[run]);
    last_pieces.push_back(piece_of(run));
  });
  const std::vector<FlaggedRun> south_runs = pass_north(world, grid, last_runs);
  const std::vector<Region> south_pieces = pass_north(world, grid, last_pieces);

  std::vector<Link> links;
  std::set<std::pair<Index, Index>> known;
  for_each_run_in(runs, rows.begin, whole_row, [&](std::size_t run) {
    if ((runs[run].flags & cell_flags::open_south) == 0) return;
    for_each_run_in(south_runs, wrap(rows.begin - 1, grid.shape.ny), runs[run].columns,
                    [&](std::size_t south) {
                      const Link link{south_pieces[south], piece_of(run)};
                      if (known.emplace(link[0].first_cell, link[1].first_cell).second)
                        links.push_back(link);
                    });
  });
  return links;
}

/// Returns the whole region for each linked piece's first cell.
std::map<Index, Region> join_pieces(const std::vector<Link>& links) {
  Sets sets(links.size());
  // With the first link that names it.
  std::map<Index, std::pair<Region, std::size_t>> pieces;
  for (std::size_t i = 0; i < links.size(); ++i) {
    for (const Region& piece : links[i])
      sets.join(i, pieces.try_emplace(piece.first_cell, piece, i).first->second.second);
  }

  std::map<std::size_t, Region> regions;
  for (const auto& [piece, link] : std::views::values(pieces))
    merge(regions.try_emplace(sets.find(link), Region{piece.first_cell}).first->second, piece);
  std::map<Index, Region> wholes;
  for (const auto& [piece, link] : std::views::values(pieces))
    wholes[piece.first_cell] = regions[sets.find(link)];
  return wholes;
}

void add_in_parts(const CellRun& run, std::vector<CellRun>& runs) {
  constexpr Index longest = 256;
  for (Index west = run.columns.begin; west < run.columns.end; west += longest)
    runs.push_back({run.row, run.columns.within({west, west + longest}), run.region});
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

FoundRegions RegionFinder::finish(const Communicator& world) const {
  const GridShape& shape = grid_.shape;
  const Range rows = grid_.global_rows();
  Sets sets = connect(runs_, shape);
  std::vector<Region> pieces(runs_.size());
  for (std::size_t i = 0; i < runs_.size(); ++i) {
    const auto& [row, columns, flags] = runs_[i];
    pieces[i].first_cell = row * shape.nx + columns.begin;
    merge(pieces[sets.find(i)], {.cells = columns.size(), .flags = flags});
  }
  const auto piece_of = [&](std::size_t run) { return pieces[sets.find(run)]; };
  const std::map<Index, Region> wholes =
      join_pieces(world.concatenate(find_links(world, grid_, runs_, piece_of)));

  FoundRegions found;
  SingularRegions& singular = found.singular;
  std::map<Index, std::size_t> numbers;
  const auto number_of = [&](const Region& region) {
    const auto [entry, is_new] = numbers.try_emplace(region.first_cell, singular.regions.size());
    if (is_new) singular.regions.push_back(region);
    return entry->second;
  };
  for (const auto& [first_cell, region] : wholes) {
    if (region.singular() && !region.idle()) number_of(region);
  }
  singular.shared = singular.regions.size();
  for (std::size_t i = 0; i < runs_.size(); ++i) {
    const Region piece = piece_of(i);
    const auto whole = wholes.find(piece.first_cell);
    const Region& region = whole == wholes.end() ? piece : whole->second;
    const Index row = runs_[i].row - rows.begin;
    if (region.idle()) {
      add_in_parts({row, runs_[i].columns, 0}, found.idle_runs);
      continue;
    }
    if (region.first_cell == pieces[i].first_cell) ++found.driven_count;
    if (region.singular()) add_in_parts({row, runs_[i].columns, number_of(region)}, singular.runs);
  }
  world.sum_in_place(std::span(&found.driven_count, 1));
  return found;
}

}  // namespace halogrid
