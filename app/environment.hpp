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

/// One of several tasks that a launcher started without joining them into one MPI job.
struct LoneTask {
  bool is_first = false;
  std::string message;
};

std::optional<LoneTask> detect_lone_task(const Communicator& world);

/// Until SLURM ends the job, if it says when.
std::optional<Seconds> rest_of_allocation();

/// A file name from the job's id or the time, with a random part.
std::string default_output_name();

/// The result's root attributes that say when, and with what, it was made.
std::vector<Attribute> provenance(const DeviceInfo& device);

}  // namespace halogrid::app
