#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <string_view>
#include <utility>

#include "problem/system.hpp"
#include "runtime/errors.hpp"

namespace halogrid {

/// An array that can be read piece by piece, or a scalar that stands for one. A vector is row 0.
struct InputValues {
  /// For messages.
  std::string name;
  double scalar = 0;
  std::function<void(const Block&, std::span<double>)> read_array = nullptr;

  [[nodiscard]] bool is_scalar(double value) const { return !read_array && scalar == value; }

  void read(const Block& block, std::span<double> values) const {
    if (read_array) {
      read_array(block, values);
    } else {
      std::ranges::fill(values, scalar);
    }
  }
};

/// What is known of an input before its arrays are read. See `System` for the members.
struct InputLayout {
  std::string name;
  GridShape shape;
  bool uniform_inside = true;
  Index panel_columns = GridShape::max_nx;
  int piece_readers = 0;
  std::vector<std::filesystem::path> files;
};

/// A kind of `System` that answers from an input's layout.
template <class Base>
class FromInput : public Base {
 public:
  explicit FromInput(InputLayout layout) : layout_(std::move(layout)) {}

  [[nodiscard]] std::string name() const final { return layout_.name; }
  [[nodiscard]] GridShape shape() const final { return layout_.shape; }
  [[nodiscard]] bool uniform_inside() const final { return layout_.uniform_inside; }
  [[nodiscard]] Index panel_columns() const final { return layout_.panel_columns; }
  [[nodiscard]] int piece_readers() const final { return layout_.piece_readers; }
  [[nodiscard]] std::vector<std::filesystem::path> files() const final { return layout_.files; }

 private:
  InputLayout layout_;
};

inline constexpr std::string_view must_be_finite = "every value must be finite";

inline std::string describe_value(double value) {
  return std::isnan(value) ? "NaN" : fmt::format("{}", value);
}

/// Throws an InputError that names a cell's value and the rule that it breaks.
[[noreturn]] inline void refuse_cell(std::string_view input, std::string_view array, double value,
                                     Index row, Index column, std::string_view rule) {
  throw InputError("{}: '{}' is {} at row {}, column {}; {}", input, array, describe_value(value),
                   row, column, rule);
}

}  // namespace halogrid
