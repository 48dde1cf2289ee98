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

/// The names of its variables.
struct Launcher {
  const char* size;
  const char* rank;
};

/// The innermost counts: mpirun may itself run inside a step of many tasks.
std::optional<Launcher> find_launcher() {
  for (const Launcher launcher :
       {Launcher{"OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_RANK"}, Launcher{"PMI_SIZE", "PMI_RANK"},
        Launcher{"SLURM_STEP_NUM_TASKS", "SLURM_PROCID"}}) {
    if (!variable(launcher.size).empty()) return launcher;
  }
  return std::nullopt;
}

}  // namespace

bool is_first_task() {
  const std::optional<Launcher> launcher = find_launcher();
  const std::string rank = launcher ? variable(launcher->rank) : "";
  return rank.empty() || rank == "0";
}

std::optional<std::string> detect_lone_task(const Communicator& world) {
  const std::optional<Launcher> launcher = find_launcher();
  if (world.size() > 1 || !launcher || variable(launcher->size) == "1") return std::nullopt;
  return fmt::format(
      "the launcher started {} tasks ({}), but each is an MPI job of its own; "
      "use srun --mpi=pmix, or the mpirun that belongs to {}",
      variable(launcher->size), launcher->size, mpi_version());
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
