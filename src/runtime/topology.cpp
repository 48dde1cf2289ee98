#include "runtime/topology.hpp"

#include <array>
#include <climits>
#include <new>

#include <hwloc.h>
#include <hwloc/linux.h>
#include <omp.h>
#include <sched.h>
#include <unistd.h>

#include "runtime/errors.hpp"
#include "runtime/system_call.hpp"

namespace halogrid {
namespace {

class CoreSet {
 public:
  explicit CoreSet(const std::vector<int>& cores = {}) {
    if (!bitmap_) throw std::bad_alloc();
    for (const int core : cores) add(core);
  }

  [[nodiscard]] hwloc_bitmap_t get() const { return bitmap_.get(); }

  void add(int core) const {
    check_system(hwloc_bitmap_set(get(), static_cast<unsigned>(core)), "hwloc_bitmap_set");
  }

  [[nodiscard]] std::vector<int> members() const {
    std::vector<int> cores;
    for (int core = hwloc_bitmap_first(get()); core != -1; core = hwloc_bitmap_next(get(), core)) {
      cores.push_back(core);
    }
    return cores;
  }

 private:
  std::unique_ptr<hwloc_bitmap_s, void (*)(hwloc_bitmap_t)> bitmap_{hwloc_bitmap_alloc(),
                                                                    hwloc_bitmap_free};
};

hwloc_topology_t new_topology() {
  hwloc_topology_t topology = nullptr;
  check_system(hwloc_topology_init(&topology), "hwloc_topology_init");
  return topology;
}

}  // namespace

std::vector<int> bound_cores() {
  const CoreSet cores;
  constexpr std::size_t most_cores = 8192;
  std::array<cpu_set_t, most_cores / CPU_SETSIZE> mask{};
  check_system(sched_getaffinity(0, sizeof(mask), mask.data()), "sched_getaffinity");
  for (std::size_t core = 0; core < most_cores; ++core) {
    if (CPU_ISSET_S(core, sizeof(mask), mask.data())) cores.add(static_cast<int>(core));
  }
  // With OMP_PROC_BIND this thread is already pinned, and only the places tell of the other cores.
  for (int place = 0; place < omp_get_num_places(); ++place) {
    std::vector<int> members(static_cast<std::size_t>(omp_get_place_num_procs(place)));
    omp_get_place_proc_ids(place, members.data());
    for (const int core : members) cores.add(core);
  }
  return cores.members();
}

std::string format_core_list(const std::vector<int>& cores) {
  const CoreSet set(cores);
  const int length = hwloc_bitmap_list_snprintf(nullptr, 0, set.get());
  check_system(length, "hwloc_bitmap_list_snprintf");
  std::string text(static_cast<std::size_t>(length), '\0');
  check_system(hwloc_bitmap_list_snprintf(text.data(), text.size() + 1, set.get()),
               "hwloc_bitmap_list_snprintf");
  return text;
}

std::string host_name() {
  std::array<char, HOST_NAME_MAX + 1> name{};
  check_system(gethostname(name.data(), name.size()), "gethostname");
  return name.data();
}

Topology::Topology() : topology_(new_topology(), hwloc_topology_destroy) {
  // Ranks confined to different cgroups must still agree on the cores' positions.
  check_system(hwloc_topology_set_flags(topology_.get(), HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED),
               "hwloc_topology_set_flags");
  check_system(hwloc_topology_load(topology_.get()), "hwloc_topology_load");
}

std::vector<Core> Topology::locate(const std::vector<int>& cores) const {
  std::vector<Core> located;
  for (const int core : cores) {
    hwloc_obj_t thread = hwloc_get_pu_obj_by_os_index(topology_.get(), static_cast<unsigned>(core));
    if (thread == nullptr) continue;
    hwloc_obj_t package =
        hwloc_get_ancestor_obj_by_type(topology_.get(), HWLOC_OBJ_PACKAGE, thread);
    located.push_back(
        {.position = static_cast<int>(thread->logical_index),
         .package = package == nullptr ? 0 : static_cast<int>(package->logical_index)});
  }
  return located;
}

std::vector<Core> Topology::cores_near(const std::string& pci_id) const {
  const CoreSet cores;
  const std::string path = fmt::format("/sys/bus/pci/devices/{}/local_cpus", pci_id);
  if (hwloc_linux_read_path_as_cpumask(path.c_str(), cores.get()) != 0) return {};
  return locate(cores.members());
}

}  // namespace halogrid
