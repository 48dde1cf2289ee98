#include "io/packing.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "runtime/errors.hpp"

namespace halogrid {
namespace {

using hdf5::Handle;

/// What netCDF writes for a missing value of each type where no attribute says otherwise. That of
/// an unsigned byte is left out, since 255 also serves as true.
constexpr std::array default_fills{-127.0,       -32767.0, 65535.0, -2147483647.0,
                                   4294967295.0, -0x1p63,  0x1p64,  9.969209968386869e36};

std::optional<double> default_fill_of(const Handle& dataset) {
  const Handle creation(H5Dget_create_plist(dataset.get()), "H5Dget_create_plist");
  double fill = 0;
  // It fails where the dataset has none.
  const bool has_one = H5Pget_fill_value(creation.get(), H5T_NATIVE_DOUBLE, &fill) >= 0;
  return has_one && std::ranges::count(default_fills, fill) > 0 ? std::optional(fill)
                                                                : std::nullopt;
}

}  // namespace

Packing::Packing(const Handle& dataset)
    : scale_(hdf5::read_number(dataset, "scale_factor").value_or(1)),
      offset_(hdf5::read_number(dataset, "add_offset").value_or(0)),
      may_be_unsigned_(hdf5::has_attribute(dataset, "_Unsigned")) {
  for (const std::optional<double> value :
       {hdf5::read_number(dataset, "_FillValue"), hdf5::read_number(dataset, "missing_value"),
        default_fill_of(dataset)}) {
    if (!value || std::isnan(*value)) continue;
    missing_.push_back(*value);
    // The attribute may be more precise than the dataset.
    const auto rounded = static_cast<double>(static_cast<float>(*value));
    if (rounded != *value) missing_.push_back(rounded);
  }
}

void Packing::unpack(std::span<double> values, std::string_view label) const {
  for (const double missing : missing_) std::ranges::replace(values, missing, std::nan(""));
  if (may_be_unsigned_ && std::ranges::any_of(values, [](double value) { return value < 0; }))
    throw InputError("{} has '_Unsigned' and negative values; save it in its true type", label);
  if (scale_ == 1 && offset_ == 0) return;
  for (double& value : values) value = value * scale_ + offset_;
}

}  // namespace halogrid
