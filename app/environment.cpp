#include "environment.hpp"

#include <array>
#include <cstdlib>
#include <ctime>

#include <fmt/chrono.h>

#include "device/cuda_device.hpp"
#include "grid/transport.hpp"
#include "io/claim_file.hpp"
#include "io/hdf5.hpp"
#include "version.hpp"

namespace halogrid::app {
namespace {

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

std::string job_id() { return variable("SLURM_JOB_ID"); }

std::string mpi_version() {
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> text{};
  int length = 0;
  check_mpi(MPI_Get_library_version(text.data(), &length), "MPI_Get_library_version");
  const std::string whole = text.data();
  return whole.substr(0, whole.find_first_of(",\n"));
}

}  // namespace

std::optional<LoneTask> detect_lone_task(const Communicator& world) {
  if (world.size() > 1) return std::nullopt;
  // The innermost launcher counts: mpirun may itself run inside a step of many tasks.
  constexpr std::array<std::pair<const char*, const char*>, 3> launchers{
      {{"OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_RANK"},
       {"PMI_SIZE", "PMI_RANK"},
       {"SLURM_STEP_NUM_TASKS", "SLURM_PROCID"}}};
  for (const auto& [size, rank] : launchers) {
    const std::string tasks = variable(size);
    if (tasks.empty()) continue;
    if (tasks == "1") break;
    return LoneTask{.is_first = variable(rank).empty() || variable(rank) == "0",
                    .message = fmt::format(
                        "the launcher started {} tasks ({}), but each is an MPI job of its own; "
                        "use srun --mpi=pmix, or the mpirun that belongs to {}",
                        tasks, size, mpi_version())};
  }
  return std::nullopt;
}

std::optional<Seconds> rest_of_allocation() {
  const Seconds end(std::strtod(variable("SLURM_JOB_END_TIME").c_str(), nullptr));
  const Seconds rest = end - std::chrono::system_clock::now().time_since_epoch();
  // A job that outlives it has been given more time.
  return rest.count() > 0 ? std::optional(rest) : std::nullopt;
}

std::string default_output_name() {
  const std::string job = job_id();
  const std::string stem =
      job.empty() ? fmt::format("{:%Y%m%d-%H%M%S}", fmt::gmtime(std::time(nullptr))) : job;
  return fmt::format("halogrid-{}-{}.h5", stem, random_tag());
}

std::vector<Attribute> provenance(const DeviceInfo& device) {
  std::vector<Attribute> attributes{
      {"version", version},
      {"commit", commit},
      {"start_time", fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", fmt::gmtime(std::time(nullptr)))},
      {"job_id", job_id()},
      {"mpi_version", mpi_version()},
      {"hdf5_version", hdf5::version()}};
  if constexpr (with_cuda) {
    if (device.is_gpu) {
      attributes.push_back({"cuda_version", cuda::runtime_version()});
      attributes.push_back({"driver_version", cuda::driver_version()});
      attributes.push_back({"nccl_version", nccl_version()});
    }
  }
  return attributes;
}

}  // namespace halogrid::app
