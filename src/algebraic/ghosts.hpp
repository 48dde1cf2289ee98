#pragma once

#include <algorithm>
#include <vector>

#include "algebraic/sparse_rows.hpp"
#include "grid/partition.hpp"
#include "runtime/communicator.hpp"

namespace halogrid::algebraic {

/// A rank's rows of a matrix, followed by those of the ground and of its ghosts.
struct ExtendedRows {
  const SparseRows& own;
  SparseRows outside;

  [[nodiscard]] std::span<const Entry> operator[](Index local) const {
    return local < own.size() ? own[local] : outside[local - own.size()];
  }
};

/// Fetches what other ranks know of the unknowns that some rows refer to. All but the accessors
/// are collective.
class Ghosts {
 public:
  Ghosts(const Communicator& world, const RowPartition& owners,
         std::initializer_list<const SparseRows*> users);

  [[nodiscard]] const LocalColumns& local() const { return local_; }
  /// The local positions that other ranks ask for, in rank order, and how many each asks for.
  [[nodiscard]] const std::vector<Index>& wanted() const { return wanted_; }
  [[nodiscard]] const Communicator::Counts& sent() const { return sent_; }
  [[nodiscard]] const Communicator::Counts& received() const { return received_; }

  /// Brings the ghosts in a list of `local().size()` values up to date.
  template <class T>
  void refresh(List<T>& values) const {
    std::vector<T> outgoing;
    outgoing.reserve(wanted_.size());
    for (const Index position : wanted_) outgoing.push_back(values[position]);
    Index ghost = local_(ground);
    for (const T& value : world_.all_to_all(outgoing, sent_, received_)) values[++ghost] = value;
  }

  /// The ground's row is the ground itself.
  [[nodiscard]] ExtendedRows extend(const SparseRows& rows) const;

 private:
  const Communicator& world_;
  LocalColumns local_;
  Communicator::Counts received_;
  Communicator::Counts sent_;
  std::vector<Index> wanted_;
};

/// Collective. This rank's rows of the transpose, without the ground, with ascending columns.
SparseRows transpose(const Communicator& world, const SparseRows& rows, Index first_row,
                     const RowPartition& columns);

}  // namespace halogrid::algebraic
