#include "device/placement.hpp"

#include <algorithm>

#include <nlohmann/json.hpp>
#include <omp.h>

#include "device/cpu_device.hpp"
#include "device/cuda_device.hpp"
#include "runtime/errors.hpp"
#include "runtime/topology.hpp"

namespace halogrid {

// The forms in which these travel between ranks.
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Core, position, package)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(VisibleGpu, uuid, cores)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RankView, rank, cores, gpus)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(DeviceInfo, is_gpu, name, uuid, pci_id, ordinal, units,
                                   host_threads, compute_capability, memory_bytes, cache_bytes,
                                   peak_gbytes_per_second, peak_fmas_per_second,
                                   peak_products_per_second)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RankInfo, host, cores, device)

namespace {

template <class T>
std::vector<T> gather(const Communicator& ranks, const T& value) {
  std::vector<T> values;
  for (const std::string& text : ranks.all_gather(nlohmann::json(value).dump())) {
    values.push_back(nlohmann::json::parse(text).get<T>());
  }
  return values;
}

/// This rank's GPUs. Either every rank has some or none has.
std::vector<DeviceInfo> find_gpus(const Communicator& world, DeviceChoice choice) {
  std::vector<DeviceInfo> gpus;
  if (choice == DeviceChoice::cpu) return gpus;
  if constexpr (with_cuda) gpus = cuda::visible_gpus();

  const std::vector<std::size_t> counts = world.all_gather(gpus.size());
  const auto without = std::ranges::count(counts, 0U);
  agree(world, [&] {
    if (!gpus.empty()) return;
    if (without < world.size()) {
      throw InputError(
          "{} of {} ranks see no GPU, the first being rank {} on {}; give every rank "
          "a GPU, or use --device cpu",
          without, world.size(), world.rank(), host_name());
    }
    if (choice == DeviceChoice::gpu) {
      throw InputError("--device gpu, but {}",
                       with_cuda ? "no rank sees a GPU" : "this halogrid was built without CUDA");
    }
  });
  return gpus;
}

RankView view_of_node(int rank, const std::vector<int>& cores,
                      const std::vector<DeviceInfo>& gpus) {
  RankView view{.rank = rank, .cores = {}, .gpus = {}};
  for (const DeviceInfo& gpu : gpus) view.gpus.push_back({.uuid = gpu.uuid, .cores = {}});
  if (gpus.size() == 1) return view;

  const Topology topology;
  view.cores = topology.locate(cores);
  for (std::size_t i = 0; i < gpus.size(); ++i) {
    view.gpus[i].cores = topology.cores_near(gpus[i].pci_id);
  }
  return view;
}

std::unique_ptr<Device> open_gpu(const Communicator& world, const Communicator& node,
                                 const std::vector<int>& cores, const std::vector<DeviceInfo>& gpus,
                                 const GpuPolicy& policy) {
  const std::vector<RankView> views = gather(node, view_of_node(world.rank(), cores, gpus));
  int ordinal = 0;
  agree(world, [&] {
    ordinal = choose_gpus(host_name(), views, policy).at(static_cast<std::size_t>(node.rank()));
  });
  const DeviceInfo& gpu = gpus.at(static_cast<std::size_t>(ordinal));
  const auto sharers = static_cast<int>(std::ranges::count(node.all_gather(gpu.uuid), gpu.uuid));
  if constexpr (with_cuda) return cuda::open_device(gpu, sharers);
  return nullptr;
}

/// Ranks with cores in common divide them, so that threads never outnumber cores.
int share_of_cores(const Communicator& node, const std::vector<int>& cores) {
  const auto sharers =
      std::ranges::count_if(gather(node, cores), [&](const std::vector<int>& other) {
        return std::ranges::find_first_of(other, cores) != other.end();
      });
  const auto threads = static_cast<int>(std::ssize(cores) / std::max<Index>(sharers, 1));
  return std::clamp(threads, 1, omp_get_max_threads());
}

}  // namespace

Placement place_ranks(const Communicator& world, DeviceChoice choice, const GpuPolicy& policy) {
  std::vector<DeviceInfo> gpus = find_gpus(world, choice);
  const Communicator node = world.node();
  const std::vector<int> cores = bound_cores();
  const int threads = share_of_cores(node, cores);
  for (DeviceInfo& gpu : gpus) gpu.host_threads = threads;

  Placement placement;
  placement.device = gpus.empty() ? cpu::open_device(threads, node.size())
                                  : open_gpu(world, node, cores, gpus, policy);
  placement.ranks =
      gather(world, RankInfo{host_name(), format_core_list(cores), placement.device->info()});
  placement.shares_gpus = share_gpus(placement.ranks);
  return placement;
}

}  // namespace halogrid
