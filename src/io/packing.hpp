#pragma once

#include <span>
#include <vector>

#include "io/hdf5.hpp"

namespace halogrid {

/// What netCDF's conventions say that a dataset's stored numbers mean.
class Packing {
 public:
  Packing() = default;
  explicit Packing(const hdf5::Handle& dataset);

  /// A missing value becomes NaN.
  void unpack(std::span<double> values) const;

 private:
  double scale_ = 1;
  double offset_ = 0;
  std::vector<double> missing_;
};

}  // namespace halogrid
