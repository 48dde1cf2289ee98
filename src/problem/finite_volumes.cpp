#include "problem/finite_volumes.hpp"

#include <numeric>

#include "device/vectorised.hpp"
#include "problem/conductances.hpp"

namespace halogrid {
namespace {

class FiniteVolumes final : public FromInput<Material> {
 public:
  explicit FiniteVolumes(MaterialInput input)
      : FromInput(input.layout), input_(std::move(input)), conductances_(input_) {
    const auto [dx, dy] = input_.cell_size;
    if (!std::isnormal(dx * dy) || !std::isnormal(dx / dy) || !std::isnormal(dy / dx)) {
      throw InputError(
          "{}: dx is {} and dy is {}; their product or ratio is out of the range of f64", name(),
          dx, dy);
    }
  }

  [[nodiscard]] CellSize cell_size() const override { return input_.cell_size; }

  void read(Term term, const Block& block, std::span<double> values) const override {
    if (term == Term::rhs) {
      read_rhs(block, values);
    } else if (term == Term::start) {
      input_.start.read(block, values);
      set_each(block, values, [&](Index row, Index column) {
        const double start = values[position_in(block, row, column)];
        return conductances_.of_all_faces(row, column) > 0 ? start : 0;
      });
    } else if (term == Term::center) {
      set_each(block, values, [&](Index row, Index column) {
        const double sum = conductances_.of_all_faces(row, column);
        return sum > 0 ? sum : 1;
      });
    } else {
      // Unlike a negation, this gives a closed face +0.
      set_each(block, values, [&, term](Index row, Index column) {
        return 0 - conductances_.of_face(term, row, column);
      });
    }
  }

  void read_active(const Block& block, std::span<bool> active) const override {
    set_each(block, active,
             [&](Index row, Index column) { return !conductances_.is_obstacle(row, column); });
  }

  void read_source(const Block& block, std::span<double> values) const override {
    input_.source.read(block, values);
    if (!input_.source.is_scalar(0)) integrate_source(block, values);
    for (const Term side : neighbour_terms) add_given_inflow(side, block, values);
    conductances_.move_to(block);
    for_each_cell(block, [&](Index row, Index column) {
      const double added = values[position_in(block, row, column)];
      if (added == 0 || conductances_.of_all_faces(row, column) > 0) return;
      throw InputError(
          "{}: the cell at row {}, column {} has no open face, so its source and inflow of {} "
          "cannot balance",
          name(), row, column, added);
    });
  }

  void add_given_inflow(Term side, const Block& block, std::span<double> values) const override {
    if (!has_given_inflow(side)) return;
    const double length = is_west_or_east(side) ? input_.cell_size.dy : input_.cell_size.dx;
    add_on_side(side, block, values, [&](Index row, Index column) {
      return conductances_.is_obstacle(row, column) ? 0 : length;
    });
  }

  [[nodiscard]] double given_inflow(Term side) const override {
    if (!has_given_inflow(side)) return 0;
    long double sum = 0;
    for_each_slab(cells_on_side(shape(), side, all_cells(shape())), [&](const Block& block) {
      std::vector<double> inflows;
      add_given_inflow(side, block, sized_for(block, inflows));
      sum = std::accumulate(inflows.begin(), inflows.end(), sum);
    });
    return static_cast<double>(sum);
  }

  void read_side_values(Term side, Range faces, std::span<double> values) const override {
    if (input_.sides[side].kind == ConditionKind::fixed_value) {
      read_condition(side, faces, values);
    } else {
      std::ranges::fill(values, 0);
    }
  }

 private:
  [[nodiscard]] bool has_given_inflow(Term side) const {
    const SideCondition& condition = input_.sides[side];
    return condition.kind == ConditionKind::given_inflow && !condition.values.is_scalar(0);
  }

  template <class T, class ValueOf>
  void set_each(const Block& block, std::span<T> values, ValueOf value_of) const {
    if (block.cells() == 0) return;
    conductances_.move_to(block);
    cpu::vectorised([=] {
      for_each_cell(block, [=](Index row, Index column) {
        values[position_in(block, row, column)] = value_of(row, column);
      });
    });
  }

  void read_rhs(const Block& block, std::span<double> values) const {
    read_source(block, values);
    for (const Term side : neighbour_terms) {
      if (input_.sides[side].kind != ConditionKind::fixed_value) continue;
      add_on_side(side, block, values, [&](Index row, Index column) {
        return conductances_.of_face(side, row, column);
      });
    }
  }

  void integrate_source(const Block& block, std::span<double> values) const {
    const double area = input_.cell_size.dx * input_.cell_size.dy;
    set_each(block, values, [&](Index row, Index column) {
      const double source = values[position_in(block, row, column)];
      if (source != 0 && conductances_.is_obstacle(row, column)) {
        refuse_cell(name(), input_.source.name, source, row, column,
                    "that cell is an obstacle, so its source must be 0");
      }
      if (!std::isfinite(source))
        refuse_cell(name(), input_.source.name, source, row, column, must_be_finite);
      return source * area;
    });
  }

  /// Adds the condition's value times `factor(row, column)` to the block's cells on a side.
  template <class Factor>
  void add_on_side(Term side, const Block& block, std::span<double> values, Factor factor) const {
    const Block edge = cells_on_side(shape(), side, block);
    if (edge.cells() == 0) return;
    std::vector<double> given;
    read_condition(side, faces_beside(edge, side), sized_for(edge, given));
    conductances_.move_to(block);
    for_each_cell(edge, [&](Index row, Index column) {
      values[position_in(block, row, column)] +=
          factor(row, column) * given[position_in(edge, row, column)];
    });
  }

  void read_condition(Term side, Range faces, std::span<double> values) const {
    if (faces.empty()) return;
    const InputValues& given = input_.sides[side].values;
    given.read({{0, 1}, faces}, values);
    for (Index face = faces.begin; face < faces.end; ++face) {
      const double value = values[static_cast<std::size_t>(face - faces.begin)];
      if (std::isfinite(value)) continue;
      throw InputError("{}: '{}' is {} at face {} of the {} side; {}", name(), given.name,
                       describe_value(value), face, term_names[side], must_be_finite);
    }
  }

  MaterialInput input_;
  /// Callers read one block's terms in turn, and all need the same conductances.
  mutable Conductances conductances_;
};

}  // namespace

std::unique_ptr<Material> discretise(MaterialInput input) {
  return std::make_unique<FiniteVolumes>(std::move(input));
}

}  // namespace halogrid
