#include "problem/survey.hpp"

#include <algorithm>
#include <cmath>

#include "device/scramble.hpp"
#include "device/vectorised.hpp"
#include "grid/partition.hpp"
#include "problem/input.hpp"
#include "problem/slab.hpp"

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
  double smallest_magnitude;
  bool finite;
};

Scan scan(const double* values, Index count) {
  Scan result{};
  cpu::vectorised([&] {
    double low = Extremes{}.low;
    double high = Extremes{}.high;
    double smallest = low;
    // Stays 0 unless a value is infinite or NaN.
    double poison = 0;
#pragma omp simd reduction(min : low, smallest) reduction(max : high) reduction(+ : poison)
    for (Index i = 0; i < count; ++i) {
      const double value = values[i];
      const double magnitude = std::abs(value);
      low = value < low ? value : low;
      high = value > high ? value : high;
      smallest = magnitude < smallest ? magnitude : smallest;
      poison += 0 * value;
    }
    result = {{low, high}, smallest, poison == 0};
  });
  return result;
}

class Surveyor {
 public:
  explicit Surveyor(const System& system)
      : system_(system), shape_(system.shape()), slab_(system) {}

  [[nodiscard]] const Survey& survey() const { return survey_; }

  void visit(const Block& whole) {
    slab_.for_each(whole, [&](const Block& block) {
      PerTerm<const double*> values;
      for (const Term term : all_terms) {
        values[term] = slab_.read(term, block);
        visit_term(term, block, values[term]);
      }
      if (!survey_.leaks) look_for_leaks(block, values);
    });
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
  Slab slab_;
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
  Surveyor surveyor(system);
  agree(world, [&] {
    if (!system.uniform_inside()) {
      surveyor.visit(own);
      return;
    }
    // The rim, and one column that stands for all the others.
    const Range west = own.columns.within({0, 2});
    const Range east = own.columns.within({std::max(west.end, shape.nx - 1), shape.nx});
    const Range between{west.end, east.begin};
    surveyor.visit({own.rows, west});
    surveyor.visit({own.rows, east});
    surveyor.visit({own.rows.within({0, 1}), between});
    surveyor.visit({own.rows.within({std::max<Index>(1, shape.ny - 1), shape.ny}), between});
  });

  Survey total;
  for (const Survey& part : world.all_gather(surveyor.survey())) {
    for (const Term term : all_terms) {
      total.all[term].include(part.all[term]);
      total.inside[term].include(part.inside[term]);
    }
    total.smallest_center = std::min(total.smallest_center, part.smallest_center);
    total.leaks = total.leaks || part.leaks;
    total.has_uncoupled_cells = total.has_uncoupled_cells || part.has_uncoupled_cells;
    total.one_way_faces ^= part.one_way_faces;
  }
  return total;
}

}  // namespace halogrid
