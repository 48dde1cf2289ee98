#pragma once

#include <span>
#include <vector>

#include "problem/system.hpp"

namespace halogrid {

/// Holds terms of a system for one block at a time.
class Slab {
 public:
  explicit Slab(const System& system) : system_(system) {}

  /// Calls `visit` with blocks that cover `whole`, in the order that reads fastest.
  template <class Visit>
  void for_each(const Block& whole, Visit visit) const {
    const Index width = system_.panel_columns();
    for (Index west = whole.columns.begin; west < whole.columns.end; west += width) {
      for_each_slab({whole.rows, whole.columns.within({west, west + width})}, visit);
    }
  }

  /// The result is valid until the same term is read again.
  const double* read(Term term, const Block& block) {
    std::vector<double>& values = values_[term];
    values.resize(static_cast<std::size_t>(block.cells()));
    system_.read(term, block, values);
    return values.data();
  }

 private:
  const System& system_;
  PerTerm<std::vector<double>> values_;
};

}  // namespace halogrid
