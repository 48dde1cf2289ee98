#pragma once

#include <vector>

#include "grid/block_arrays.hpp"
#include "problem/system.hpp"

namespace halogrid {

/// Holds terms of a system for one block at a time.
class Slab {
 public:
  explicit Slab(const System& system) : system_(system) {}

  /// Calls `visit` with blocks that cover `whole`, in the order that reads fastest.
  template <class Visit>
  void for_each(const Block& whole, Visit visit) const {
    for_each_slab_in_panels(whole, system_.panel_columns(), visit);
  }

  /// The result is valid until the same term is read again.
  const double* read(Term term, const Block& block) {
    return read_into(values_[term], term, block);
  }

  /// The result is valid until the next such call. Reusing the memory keeps it in the cache.
  const double* read_briefly(Term term, const Block& block) {
    return read_into(brief_, term, block);
  }

 private:
  const double* read_into(std::vector<double>& values, Term term, const Block& block) const {
    system_.read(term, block, sized_for(block, values));
    return values.data();
  }

  const System& system_;
  PerTerm<std::vector<double>> values_;
  std::vector<double> brief_;
};

}  // namespace halogrid
