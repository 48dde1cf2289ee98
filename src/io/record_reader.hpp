#pragma once

#include <vector>

#include "io/hdf5.hpp"
#include "io/record.hpp"

// What record_writer.hpp has written. These throw a RunError if they cannot read it.

namespace halogrid {

/// Leaves out those that are not of the kinds that halogrid writes.
Record read_attributes(const hdf5::Handle& object);

/// A group's attributes, and its values for each rank.
Record read_record(const hdf5::Handle& group);

/// What the table of ranks holds of each.
std::vector<RankInfo> read_ranks(const hdf5::Handle& table);

/// A short vector of numbers or texts.
template <class T>
std::vector<T> read_values(const hdf5::Handle& dataset);

}  // namespace halogrid
