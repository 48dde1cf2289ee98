#pragma once

#include <filesystem>
#include <vector>

#include "command.hpp"

namespace halogrid::app {

/// `report` is no part of a job: it takes files, no config can name it, and it runs without MPI.
struct ReportRequest {
  /// Its own, and those for the whole run.
  Options options;
  std::vector<std::filesystem::path> files;
};

const Command& report_command();

/// Throws an InputError before it prints or writes anything, or a RunError if the disk fails.
void run_report(const ReportRequest& request);

}  // namespace halogrid::app
