#include "problem/builtin.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "grid/block_arrays.hpp"
#include "runtime/errors.hpp"

namespace halogrid {
namespace {

constexpr PerTerm<double> uniform_terms(double center, double neighbours, double rhs,
                                        double start) {
  return {{center, neighbours, neighbours, neighbours, neighbours, rhs, start}};
}

/// Calls `visit(row, column)` once for each of the block's cells in one column.
template <class Visit>
void visit_column(const Block& block, Index column, Visit visit) {
  if (!block.columns.contains(column)) return;
  for (Index row = block.rows.begin; row < block.rows.end; ++row) visit(row, column);
}

template <class Visit>
void visit_row(const Block& block, Index row, Visit visit) {
  if (!block.rows.contains(row)) return;
  for (Index column = block.columns.begin; column < block.columns.end; ++column) visit(row, column);
}

double& cell(const Block& block, std::span<double> values, Index row, Index column) {
  return values[position_in(block, row, column)];
}

class Uniform : public System {
 public:
  Uniform(std::string_view name, GridShape shape, PerTerm<double> terms)
      : name_(name), shape_(shape), terms_(terms) {}

  [[nodiscard]] std::string name() const override { return name_; }
  [[nodiscard]] GridShape shape() const override { return shape_; }
  [[nodiscard]] bool uniform_inside() const override { return true; }

  void read(Term term, const Block& /*block*/, std::span<double> values) const override {
    std::ranges::fill(values, terms_[term]);
  }

 private:
  std::string name_;
  GridShape shape_;
  PerTerm<double> terms_;
};

/// The problem of NVIDIA's multi-GPU Jacobi sample: a sine wave beyond both ends of the rows.
class Laplace final : public Uniform {
 public:
  Laplace(Index nx, Index ny)
      : Uniform("laplace", {.nx = nx, .ny = ny, .periodic_y = true}, uniform_terms(4, -1, 0, 0)) {}

  void read(Term term, const Block& block, std::span<double> values) const override {
    Uniform::read(term, block, values);
    if (term != Term::rhs) return;
    const auto period = static_cast<double>(shape().ny + 1);
    for (const Index end : {Index{0}, shape().nx - 1}) {
      visit_column(block, end, [&](Index row, Index column) {
        cell(block, values, row, column) +=
            std::sin(2 * std::numbers::pi * static_cast<double>(row + 1) / period);
      });
    }
  }
};

/// A source and a sink in a box whose walls let nothing through.
class Dipole final : public Uniform {
 public:
  Dipole(Index nx, Index ny)
      : Uniform("dipole", {.nx = nx, .ny = ny}, uniform_terms(4, -1, 0, 0)) {}

  [[nodiscard]] bool uniform_inside() const override { return false; }

  void read(Term term, const Block& block, std::span<double> values) const override {
    Uniform::read(term, block, values);
    const Index nx = shape().nx;
    const Index ny = shape().ny;
    if (term == Term::center) {
      const auto wall = [&](Index row, Index column) { cell(block, values, row, column) -= 1; };
      for (const Index column : {Index{0}, nx - 1}) visit_column(block, column, wall);
      for (const Index row : {Index{0}, ny - 1}) visit_row(block, row, wall);
    } else if (term == Term::rhs && block.rows.contains(ny / 2)) {
      constexpr double strength = 5;
      if (block.columns.contains(nx / 4)) cell(block, values, ny / 2, nx / 4) += strength;
      if (block.columns.contains(3 * nx / 4)) cell(block, values, ny / 2, 3 * nx / 4) -= strength;
    }
  }
};

}  // namespace

std::unique_ptr<System> make_builtin(std::string_view name, Index nx, Index ny) {
  const GridShape shape{.nx = nx, .ny = ny};
  check_limits(shape);
  if (name == "poisson") return std::make_unique<Uniform>(name, shape, uniform_terms(4, -1, 1, 0));
  if (name == "ones") return std::make_unique<Uniform>(name, shape, uniform_terms(1, 1, 1, 1));
  if (name == "laplace") return std::make_unique<Laplace>(nx, ny);
  if (name == "dipole") return std::make_unique<Dipole>(nx, ny);
  throw InputError("there is no built-in problem '{}'", name);
}

}  // namespace halogrid
