#pragma once

#include <variant>

#include "device/scramble.hpp"
#include "solve/fine_system.hpp"
#include "task/task.hpp"

namespace halogrid {

template <class To>
struct Rescale {
  Plane<double> from;
  double factor;
  Plane<To> to;

  HALOGRID_HOST_DEVICE void operator()(Index row, Index column) const {
    to(row, column) = static_cast<To>(factor * from(row, column));
  }
};

struct Weigh {
  Plane<double> from;
  Plane<double> weights;
  Plane<double> to;

  HALOGRID_HOST_DEVICE void operator()(Index row, Index column) const {
    to(row, column) = weights(row, column) * from(row, column);
  }
};

template <class T>
struct Dot {
  Plane<T> one;
  Plane<T> other;

  HALOGRID_HOST_DEVICE Total operator()(Index row, Index column) const {
    return {static_cast<double>(one(row, column)) * static_cast<double>(other(row, column))};
  }
};

/// The dot product with a fixed random vector, which needs no memory.
struct DotWithShadow {
  Plane<double> values;
  Index first_row;

  HALOGRID_HOST_DEVICE Total operator()(Index row, Index column) const {
    const auto cell = static_cast<std::uint64_t>((first_row + row) * GridShape::max_nx + column);
    const auto random = static_cast<std::int32_t>(scramble(cell + 1));
    return {0x1p-31 * random * values(row, column)};
  }
};

/// The values of A direction, in f64.
template <class T>
struct Product {
  Stencil<double> stencil;
  Plane<T> direction;

  HALOGRID_HOST_DEVICE double operator()(Index row, Index column) const {
    return stencil.equation<false>(row, column)
        .times(Around<T>{&direction(row, column), direction.pitch});
  }
};

/// Stores a product, and returns its dot product with its direction.
template <class T>
struct Multiply {
  Product<T> product;
  Plane<double> stored;

  HALOGRID_HOST_DEVICE Total operator()(Index row, Index column) const {
    const auto own = static_cast<double>(product.direction(row, column));
    const double result = product(row, column);
    stored(row, column) = result;
    return {own * result};
  }
};

struct Projection {
  Total along;
  Total squares;

  HALOGRID_HOST_DEVICE void merge(const Projection& other) {
    along.merge(other.along);
    squares.merge(other.squares);
  }
};

/// A product's dot products with the residual and with itself.
template <class T>
struct Project {
  Product<T> product;
  Plane<double> residual;

  HALOGRID_HOST_DEVICE Projection operator()(Index row, Index column) const {
    const double value = product(row, column);
    return {{value * residual(row, column)}, {value * value}};
  }
};

struct StepTally {
  ResidualTally residual;
  double largest_change = 0;

  HALOGRID_HOST_DEVICE void merge(const StepTally& other) {
    residual.merge(other.residual);
    largest_change = std::max(largest_change, other.largest_change);
  }
};

/// Moves x along a direction, and the residual along its product with A, which `Values` holds or
/// evaluates.
template <class T, class Values = Plane<double>>
struct Advance {
  Plane<double> x;
  Plane<T> direction;
  double x_factor;
  Plane<double> residual;
  Values product;
  double residual_factor;
  /// Gets the new residual times `rhs_factor`. It may be the residual itself.
  Plane<T> cycle_rhs;
  double rhs_factor;

  HALOGRID_HOST_DEVICE StepTally operator()(Index row, Index column) const {
    const double change = x_factor * static_cast<double>(direction(row, column));
    const double moved = x(row, column) + change;
    const double left = residual(row, column) - residual_factor * product(row, column);
    x(row, column) = moved;
    residual(row, column) = left;
    cycle_rhs(row, column) = static_cast<T>(rhs_factor * left);
    return {ResidualTally::of(left, moved, change != 0), std::abs(change)};
  }
};

/// Adds up what `Advance` is about to lose by rounding x.
template <class T>
struct KeepRemainder {
  Plane<double> x;
  Plane<T> direction;
  double x_factor;
  Plane<double> remainder;

  HALOGRID_HOST_DEVICE void operator()(Index row, Index column) const {
    Total moved{x(row, column), remainder(row, column)};
    moved.add(x_factor * static_cast<double>(direction(row, column)));
    remainder(row, column) = moved.remainder;
  }
};

/// The next direction of conjugate gradients.
template <class T>
struct Conjugate {
  Plane<T> preconditioned;
  T beta;
  Plane<T> direction;

  HALOGRID_HOST_DEVICE void operator()(Index row, Index column) const {
    direction(row, column) = preconditioned(row, column) + beta * direction(row, column);
  }
};

/// The next direction of BiCGStab. It takes the place of the residual in `cycle_rhs`.
template <class T>
struct Biconjugate {
  Plane<T> cycle_rhs;
  double beta;
  double omega;
  Plane<double> product;
  Plane<T> direction;

  HALOGRID_HOST_DEVICE void operator()(Index row, Index column) const {
    const double old = static_cast<double>(direction(row, column)) - omega * product(row, column);
    const T next = cycle_rhs(row, column) + static_cast<T>(beta * old);
    direction(row, column) = next;
    cycle_rhs(row, column) = next;
  }
};

using KrylovTasks =
    std::variant<Rescale<float>, Rescale<double>, Weigh, KeepRemainder<float>,
                 KeepRemainder<double>, Dot<float>, Dot<double>, DotWithShadow, Multiply<float>,
                 Multiply<double>, Advance<float>, Advance<double>, Advance<float, Product<float>>,
                 Advance<double, Product<double>>, Project<float>, Project<double>,
                 Conjugate<float>, Conjugate<double>, Biconjugate<float>, Biconjugate<double>>;

}  // namespace halogrid
