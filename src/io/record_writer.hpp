#pragma once

#include <cstdint>
#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include "io/record.hpp"

// One rank writes all but the bulk datasets, alone and to a closed file, because parallel HDF5
// cannot write text of variable length.

namespace halogrid {

inline constexpr Index format_version = 1;

struct DatasetUnits {
  std::string path;
  std::string units;
};

/// A dataset that is already in the file.
struct BulkDataset {
  DatasetUnits name;
  std::uint64_t checksum = 0;
};

/// Starts a file with the root's attributes, the ranks, and some groups of an earlier result.
void create_result(const std::filesystem::path& path, const JobRecord& head,
                   const std::filesystem::path& earlier, const std::set<std::string>& carried);

/// Also seals the file.
void append_records(const std::filesystem::path& path, const std::vector<Group>& groups,
                    const std::vector<BulkDataset>& bulk_datasets, bool complete);

}  // namespace halogrid
