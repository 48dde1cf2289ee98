#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "io/record.hpp"

namespace halogrid {

/// The units of a dataset that is already in the file.
struct DatasetUnits {
  std::string path;
  std::string units;
};

/// Adds everything but the bulk datasets to a closed result file. One rank does this alone,
/// because parallel HDF5 cannot write text of variable length.
void append_records(const std::filesystem::path& path, const JobRecord& job,
                    const std::vector<DatasetUnits>& bulk_datasets);

}  // namespace halogrid
