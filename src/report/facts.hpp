#pragma once

#include <string>
#include <vector>

#include "report/document.hpp"
#include "report/run.hpp"

// A result in words.

namespace halogrid::report {

/// What was run, where, when and with what.
std::vector<Fact> job_facts(const SavedResult& result);

/// What a workload did, and how it went.
std::vector<Fact> run_facts(const Run& run);

/// What was computed, whatever its size: "laplace, periodic in y, f64".
std::string describe_kind(const Run& run);
std::string describe_size(const Run& run);

/// The models, without their numbers.
std::string describe_models(const std::vector<RankInfo>& ranks);

/// These are empty for what is not finite.
std::string describe_time(double seconds);
std::string describe_rate(const Rate& rate);
std::string describe_energy(double joules);

}  // namespace halogrid::report
