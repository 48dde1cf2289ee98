#pragma once

#include <span>
#include <vector>

#include "problem/system.hpp"

namespace halogrid {

/// Holds terms of a system for one block at a time.
class Slab {
 public:
  explicit Slab(const System& system) : system_(system) {}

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
