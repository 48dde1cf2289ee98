#include "io/packing.hpp"

#include <algorithm>
#include <cmath>

namespace halogrid {
namespace {

/// What netCDF writes for a missing real number where no attribute says otherwise.
constexpr double default_fill = 9.9692099683868690e+36;

bool has_default_fill(const hdf5::Handle& dataset) {
  const hdf5::Handle creation(H5Dget_create_plist(dataset.get()), "H5Dget_create_plist");
  double fill = 0;
  // It fails where the dataset has none.
  return H5Pget_fill_value(creation.get(), H5T_NATIVE_DOUBLE, &fill) >= 0 && fill == default_fill;
}

}  // namespace

Packing::Packing(const hdf5::Handle& dataset)
    : scale_(hdf5::read_number(dataset, "scale_factor").value_or(1)),
      offset_(hdf5::read_number(dataset, "add_offset").value_or(0)) {
  for (const char* name : {"_FillValue", "missing_value"}) {
    if (const std::optional<double> value = hdf5::read_number(dataset, name))
      missing_.push_back(*value);
  }
  if (has_default_fill(dataset)) missing_.push_back(default_fill);
}

void Packing::unpack(std::span<double> values) const {
  for (const double missing : missing_) std::ranges::replace(values, missing, std::nan(""));
  if (scale_ == 1 && offset_ == 0) return;
  for (double& value : values) value = value * scale_ + offset_;
}

}  // namespace halogrid
