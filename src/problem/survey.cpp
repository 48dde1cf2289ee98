#include "problem/survey.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "device/scramble.hpp"
#include "device/vectorised.hpp"
#include "grid/fingerprint.hpp"
#include "grid/partition.hpp"
#include "problem/input.hpp"
#include "problem/piece_reader.hpp"

namespace halogrid {
namespace {

/// Loose enough for coefficients that were saved in single precision.
constexpr double row_sum_tolerance = 1e-6;

Block inside_of(Term term, const GridShape& shape) {
  const auto trim = [term](Term side, bool periodic) {
    return !periodic && (term == side || term == Term::rhs) ? 1 : 0;
  };
  return {{trim(Term::south, shape.periodic_y), shape.ny - trim(Term::north, shape.periodic_y)},
          {trim(Term::west, shape.periodic_x), shape.nx - trim(Term::east, shape.periodic_x)}};
}

struct Scan {
  Extremes extremes;
  double smallest_magnitude = std::numeric_limits<double>::infinity();
  bool finite = true;
};

Scan scan(const double* values, Index count) {
  Scan result;
  cpu::vectorised([&] {
    // Lanes of their own stay in registers; GCC keeps OpenMP's reductions in memory.
    constexpr std::size_t lanes = 16;
    std::array<double, lanes> low{};
    low.fill(Extremes{}.low);
    std::array<double, lanes> high{};
    high.fill(Extremes{}.high);
    std::array<double, lanes> smallest = low;
    // Stays 0 unless a value is infinite or NaN.
    std::array<double, lanes> poison{};
    const auto take = [&](const double* batch, std::size_t size) {
#pragma omp simd
      for (std::size_t i = 0; i < size; ++i) {
        const double value = batch[i];
        const double magnitude = std::abs(value);
        low[i] = value < low[i] ? value : low[i];
        high[i] = value > high[i] ? value : high[i];
        smallest[i] = magnitude < smallest[i] ? magnitude : smallest[i];
        poison[i] += 0 * value;
      }
    };
    const std::size_t rest = static_cast<std::size_t>(count) % lanes;
    take(values, rest);
    for (const double* batch = values + rest; batch < values + count; batch += lanes)
      take(batch, lanes);

    for (std::size_t i = 0; i < std::min(lanes, static_cast<std::size_t>(count)); ++i) {
      result.extremes.include({low[i], high[i]});
      result.smallest_magnitude = std::min(result.smallest_magnitude, smallest[i]);
      result.finite = result.finite && poison[i] == 0;
    }
  });
  return result;
}

/// Adds the survey of other cells.
void merge(Survey& total, const Survey& part) {
  for (const Term term : all_terms) {
    total.all[term].include(part.all[term]);
    total.inside[term].include(part.inside[term]);
  }
  total.smallest_center = std::min(total.smallest_center, part.smallest_center);
  total.leaks = total.leaks || part.leaks;
  total.has_uncoupled_cells = total.has_uncoupled_cells || part.has_uncoupled_cells;
  total.one_way_faces ^= part.one_way_faces;
  total.hash += part.hash;
}

/// One thread's survey, on cache lines of its own.
class alignas(64) Surveyor {
 public:
  explicit Surveyor(const System& system) : system_(system), shape_(system.shape()) {}

  [[nodiscard]] const Survey& survey() const { return survey_; }

  void visit(Slab& slab, const Block& block) {
    PerTerm<const double*> values;
    for (const Term term : all_terms) {
      // Only the search for leaks needs several terms at once.
      values[term] = survey_.leaks ? slab.read_briefly(term, block) : slab.read(term, block);
      visit_term(term, block, values[term]);
      survey_.hash += fingerprint(block, shape_.nx, values[term], size_of<double>,
                                  static_cast<Index>(term) * GridShape::max_cells);
    }
    if (!survey_.leaks) look_for_leaks(block, values);
  }

 private:
  void visit_term(Term term, const Block& block, const double* values) {
    const Scan all = scan(values, block.cells());
    if (!all.finite) {
      refuse(
          term, block, values, [](double value) { return !std::isfinite(value); }, must_be_finite);
    }
    if (term == Term::center) {
      if (all.smallest_magnitude == 0) {
        refuse(
            term, block, values, [](double value) { return value == 0; },
            "each equation is divided by its center, so that must not be 0");
      }
      survey_.smallest_center = std::min(survey_.smallest_center, all.smallest_magnitude);
    }
    survey_.all[term].include(all.extremes);

    // Once the values differ, their extremes are of no further use.
    Extremes& inside = survey_.inside[term];
    const Block region = inside_of(term, shape_);
    const Range rows = region.rows.within(block.rows).shifted(-block.rows.begin);
    const Range columns = region.columns.within(block.columns).shifted(-block.columns.begin);
    for (Index row = rows.begin; row < rows.end && !columns.empty() && inside.uniform(); ++row) {
      if (all.extremes.uniform()) {
        inside.include(all.extremes);
        break;
      }
      inside.include(
          scan(values + row * block.columns.size() + columns.begin, columns.size()).extremes);
    }
  }

  template <class IsBad>
  [[noreturn]] void refuse(Term term, const Block& block, const double* values, IsBad is_bad,
                           std::string_view rule) const {
    const Index at = std::find_if(values, values + block.cells(), is_bad) - values;
    refuse_cell(system_.name(), term_names[term], values[at],
                block.rows.begin + at / block.columns.size(),
                block.columns.begin + at % block.columns.size(), rule);
  }

  void look_for_leaks(const Block& block, const PerTerm<const double*>& values) {
    Index at = 0;
    for (Index row = block.rows.begin; row < block.rows.end; ++row) {
      for (Index column = block.columns.begin; column < block.columns.end; ++column, ++at) {
        double sum = values[Term::center][at];
        bool coupled = false;
        const auto couple = [&](Term term, bool in_grid, Index face) {
          if (!in_grid || values[term][at] == 0) return;
          sum += values[term][at];
          coupled = true;
          survey_.one_way_faces ^= scramble(static_cast<std::uint64_t>(face) + 1);
        };
        // Cell c has the faces 2 c to its east and 2 c + 1 to its north.
        const Index nx = shape_.nx;
        const Index cell = row * nx + column;
        const Index west = column > 0 ? cell - 1 : cell + nx - 1;
        const Index south = row > 0 ? cell - nx : cell + shape_.cells() - nx;
        couple(Term::west, shape_.periodic_x || column > 0, 2 * west);
        couple(Term::east, shape_.periodic_x || column < nx - 1, 2 * cell);
        couple(Term::south, shape_.periodic_y || row > 0, 2 * south + 1);
        couple(Term::north, shape_.periodic_y || row < shape_.ny - 1, 2 * cell + 1);
        if (!coupled) {
          survey_.has_uncoupled_cells = true;
        } else if (std::abs(sum) > row_sum_tolerance * std::abs(values[Term::center][at])) {
          survey_.leaks = true;
          return;
        }
      }
    }
  }

  const System& system_;
  GridShape shape_;
  Survey survey_;
};

}  // namespace

bool Survey::closed() const {
  if (leaks || (has_uncoupled_cells && one_way_faces != 0)) return false;
  return std::ranges::any_of(neighbour_terms,
                             [&](Term term) { return inside[term].largest_magnitude() > 0; });
}

Survey survey_system(const Communicator& world, const System& system) {
  const GridShape shape = system.shape();
  const Block own{RowPartition::even(shape.ny, world.size()).rows(world.rank()), {0, shape.nx}};
  PieceReader reader(system, own.cells());
  std::vector<Surveyor> surveyors(reader.threads(), Surveyor(system));
  const auto visit = [&](const Block& whole) {
    reader.for_each_batch(whole, [&](const Block& block) {
      reader.for_each_piece(block, [&](std::size_t thread, Slab& slab, const Block& piece) {
        surveyors[thread].visit(slab, piece);
      });
    });
  };
  agree(world, [&] {
    if (!system.uniform_inside()) {
      visit(own);
      return;
    }
    // The rim, and one column that stands for all the others.
    const Range west = own.columns.within({0, 2});
    const Range east = own.columns.within({std::max(west.end, shape.nx - 1), shape.nx});
    const Range between{west.end, east.begin};
    visit({own.rows, west});
    visit({own.rows, east});
    visit({own.rows.within({0, 1}), between});
    visit({own.rows.within({std::max<Index>(1, shape.ny - 1), shape.ny}), between});
  });

  Survey own_part;
  for (const Surveyor& surveyor : surveyors) merge(own_part, surveyor.survey());
  Survey total;
  total.hash = fingerprint(shape);
  for (const Survey& part : world.all_gather(own_part)) merge(total, part);
  return total;
}

}  // namespace halogrid
