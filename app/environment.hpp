#pragma once

#include <optional>
#include <string>
#include <vector>

#include "device/device.hpp"
#include "io/record.hpp"
#include "runtime/communicator.hpp"
#include "runtime/stopwatch.hpp"

// What the launcher, the scheduler and the libraries tell about the job.

namespace halogrid::app {

/// Whether a launcher started this task as its first, or none did. It needs no MPI.
bool is_first_task();

/// A message, if this is one of several tasks that a launcher has not joined into one MPI job.
std::optional<std::string> detect_lone_task(const Communicator& world);

/// Until SLURM ends the job, if it says when.
std::optional<Seconds> rest_of_allocation();

/// A file name from the job's id or the time, with a random part.
std::string default_output_name();

/// The result's root attributes that say when, and with what, it was made.
std::vector<Attribute> provenance(const DeviceInfo& device);

}  // namespace halogrid::app
