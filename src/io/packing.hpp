#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "io/hdf5.hpp"

namespace halogrid {

/// What netCDF's conventions say that a dataset's stored numbers mean.
class Packing {
 public:
  Packing() = default;
  explicit Packing(const hdf5::Handle& dataset);

  /// A missing value becomes NaN. `label` names the dataset in an InputError.
  void unpack(std::span<double> values, std::string_view label) const;

 private:
  double scale_ = 1;
  double offset_ = 0;
  bool may_be_unsigned_ = false;
  std::vector<double> missing_;
};

}  // namespace halogrid
