#include "job_settings.hpp"

#include <charconv>
#include <iostream>

#include <CLI/StringTools.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "config.hpp"
#include "runtime/quantities.hpp"

namespace halogrid::app {

const std::vector<OptionSpec>& job_options() {
  static const std::vector<OptionSpec> options{
      {"device", "auto|gpu|cpu", "auto takes the CPU only if no rank has a GPU"},
      {"gpu-map", "auto|LIST", "Entry r is the GPU of a node's r-th rank; auto takes the nearest"},
      {"share-gpus", "", "Let ranks share a GPU, for tests and debugging"},
      {"device-memory", "BYTES", "The most to take of a device (all; solve: 160 per unknown)"},
      {"transport", "nccl|peer|mpi", "How halos move (nccl on GPUs, mpi on CPUs)"},
      {"precision", "f64|f32", "For workloads that do not set their own (f64)"},
      {"output", "FILE", "The HDF5 result (a new name, from the job id or the time)"},
      {"overwrite", "", "Replace the output if it exists"},
      {"summary-only", "", "Leave the bulk datasets out of the result"},
      {"config", "FILE", "Read options and workloads from TOML; the command line wins"},
      {"json", "", "Print the summary as one JSON object"},
      {"no-telemetry", "", "Leave the GPUs' sensors alone"},
      {"time-limit", "DURATION", "Stop and save before this much time has passed"},
      {"resume", "FILE", "Go on with the run in this result, and replace it unless -o is given"},
      {"timeout", "DURATION", "Give up on a rank that makes no progress for this long (10m)"},
      {"loopback-halos", "", ""},
  };
  return options;
}

std::optional<std::vector<int>> parse_gpu_map(const std::string& text) {
  if (text == "auto") return std::nullopt;
  std::vector<int> map;
  // The added comma makes an empty last entry show.
  for (std::string entry : CLI::detail::split(text + ",", ',')) {
    CLI::detail::trim(entry);
    const char* end = entry.data() + entry.size();
    const auto [stop, error] = std::from_chars(entry.data(), end, map.emplace_back());
    if (error != std::errc{} || stop != end || map.back() < 0) {
      throw InputError("'{}' is neither auto nor a list of GPUs such as 2,3,0,1", text);
    }
  }
  return map;
}

JobSettings::JobSettings(const Options& options)
    : gpus{.map = options.get("gpu-map", parse_gpu_map).value_or(std::nullopt),
           .share = options.flag("share-gpus")},
      device_memory(options.get("device-memory", parse_size)),
      transport(options.choice("transport", {"nccl", "peer", "mpi"})),
      config(options.path("config")),
      resume(options.path("resume")),
      output(options.has("output") ? options.path("output") : resume),
      overwrite(options.flag("overwrite")),
      summary_only(options.flag("summary-only")),
      json(options.flag("json")),
      no_telemetry(options.flag("no-telemetry")),
      loopback_halos(options.flag("loopback-halos")),
      time_limit(options.get("time-limit", parse_duration)),
      timeout(options.get("timeout", parse_duration).value_or(default_timeout)) {
  // Checked here as well, because every workload may override it.
  static_cast<void>(options.choice("precision", {"f64", "f32"}));
  const std::optional<std::string> device = options.choice("device", {"auto", "gpu", "cpu"});
  if (device == "gpu") device_choice = DeviceChoice::gpu;
  if (device == "cpu") device_choice = DeviceChoice::cpu;
  if (device == "cpu" && gpus.map) {
    throw InputError("a list for --gpu-map cannot go with --device cpu; use --gpu-map auto");
  }
  for (const char* name : {"share-gpus", "no-telemetry"}) {
    if (device == "cpu" && options.flag(name))
      options.refuse(name, "this has no effect with --device cpu");
  }
  if (overwrite && !output) options.refuse("overwrite", "this has no effect without -o");
}

bool JobSettings::resumes_in_place() const {
  std::error_code absent;
  return resume && output && std::filesystem::equivalent(*resume, *output, absent);
}

void JobSettings::print(const Communicator& world, const std::string& text) const {
  if (world.is_root() && !json) std::cout << text << std::flush;
}

std::string JobSettings::transport_for(const DeviceInfo& device) const {
  std::string name = transport.value_or(device.is_gpu ? "nccl" : "mpi");
  if (name != "mpi" && !device.is_gpu) {
    throw InputError("--transport {} needs GPUs; on the CPU, use --transport mpi", name);
  }
  return name;
}

std::vector<Attribute> JobSettings::effective(const DeviceInfo& device) const {
  const bool mapped = device.is_gpu && gpus.map;
  std::vector<Attribute> options{
      {"device", device.is_gpu ? "gpu" : "cpu"},
      {"gpu-map", mapped ? fmt::to_string(fmt::join(*gpus.map, ",")) : "auto"},
      {"share-gpus", device.is_gpu && gpus.share},
      {"transport", transport_for(device)},
      {"summary-only", summary_only},
      duration_attribute("timeout", timeout)};
  if (device_memory) options.push_back({"device-memory", *device_memory});
  if (no_telemetry && device.is_gpu) options.push_back({"no-telemetry", true});
  if (loopback_halos) options.push_back({"loopback-halos", true});
  return options;
}

}  // namespace halogrid::app
