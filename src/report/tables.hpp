#pragma once

#include <string>
#include <vector>

#include "report/document.hpp"
#include "report/run.hpp"

// What a result holds, as it is, for those who look closer.

namespace halogrid::report {

/// Its ranks and its config.
std::vector<Table> job_details(const SavedResult& result);

/// Its attributes, and its values for each rank.
std::vector<Table> run_details(const Run& run);

}  // namespace halogrid::report
