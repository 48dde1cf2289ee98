#include "runtime/gpu_choice.hpp"

#include <algorithm>
#include <cstdlib>
#include <limits>
#include <map>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "runtime/assignment.hpp"
#include "runtime/errors.hpp"

namespace halogrid {
namespace {

// The costs of a choice. Each outweighs any sum of the later ones.
constexpr Index unseen_gpu_cost = Index{1} << 54;
constexpr Index sharing_cost = Index{1} << 44;
constexpr Index other_package_cost = Index{1} << 34;
constexpr Index core_gap_cost = Index{1} << 20;

/// The mean, over the rank's cores, of the way to the nearest of the GPU's.
Index distance_cost(const std::vector<Core>& rank_cores, const std::vector<Core>& gpu_cores) {
  if (rank_cores.empty() || gpu_cores.empty()) return 0;
  Index total = 0;
  for (const Core& from : rank_cores) {
    Index nearest = std::numeric_limits<Index>::max();
    for (const Core& to : gpu_cores) {
      nearest = std::min(nearest, (from.package == to.package ? 0 : other_package_cost) +
                                      std::abs(from.position - to.position) * core_gap_cost);
    }
    total += nearest;
  }
  return total / std::ssize(rank_cores);
}

std::vector<int> nearest_gpus(const std::vector<RankView>& ranks) {
  std::map<std::string, std::size_t> number_of;
  for (const RankView& rank : ranks) {
    for (const VisibleGpu& gpu : rank.gpus) number_of.try_emplace(gpu.uuid, number_of.size());
  }

  // Every GPU has a seat for every rank, each dearer than the one before.
  const std::size_t gpus = number_of.size();
  std::vector cost(ranks.size(), std::vector(gpus * ranks.size(), unseen_gpu_cost));
  for (std::size_t r = 0; r < ranks.size(); ++r) {
    for (const VisibleGpu& gpu : ranks[r].gpus) {
      const std::size_t number = number_of.at(gpu.uuid);
      // Among equally near GPUs, ranks take them in order.
      const Index disorder = static_cast<Index>(number) - static_cast<Index>(r);
      const Index base = distance_cost(ranks[r].cores, gpu.cores) + disorder * disorder;
      for (std::size_t seat = 0; seat < ranks.size(); ++seat) {
        cost[r][seat * gpus + number] = base + static_cast<Index>(seat) * sharing_cost;
      }
    }
  }

  const std::vector<std::size_t> seats = cheapest_assignment(cost);
  std::vector<int> choice;
  for (std::size_t r = 0; r < ranks.size(); ++r) {
    const auto gpu = std::ranges::find(ranks[r].gpus, seats[r] % gpus,
                                       [&](const VisibleGpu& g) { return number_of.at(g.uuid); });
    choice.push_back(static_cast<int>(gpu - ranks[r].gpus.begin()));
  }
  return choice;
}

std::vector<int> mapped_gpus(const std::string& host, const std::vector<RankView>& ranks,
                             std::vector<int> map) {
  if (map.size() < ranks.size()) {
    throw InputError("--gpu-map {} is too short for the {} ranks on {}: rank {} gets no GPU",
                     fmt::join(map, ","), ranks.size(), host, ranks[map.size()].rank);
  }
  map.resize(ranks.size());
  for (std::size_t r = 0; r < ranks.size(); ++r) {
    const Index visible = std::ssize(ranks[r].gpus);
    if (map[r] < visible) continue;
    throw InputError("--gpu-map gives GPU {} to rank {} on {}, which sees only {}", map[r],
                     ranks[r].rank, host,
                     visible == 1 ? "GPU 0; where the launcher binds GPUs, use --gpu-map auto"
                                  : fmt::format("GPUs 0 to {}", visible - 1));
  }
  return map;
}

void refuse_sharing(const std::string& host, const std::vector<RankView>& ranks,
                    const std::vector<int>& choice, const char* remedy) {
  const auto uuid = [&](std::size_t r) {
    return ranks[r].gpus[static_cast<std::size_t>(choice[r])].uuid;
  };
  for (std::size_t first = 0; first < ranks.size(); ++first) {
    std::vector<int> users;
    for (std::size_t r = first; r < ranks.size(); ++r) {
      if (uuid(r) == uuid(first)) users.push_back(ranks[r].rank);
    }
    if (users.size() == 1) continue;
    throw InputError("ranks {} on {} would share GPU {} ({}); {}, or allow it with --share-gpus",
                     fmt::join(users, ", "), host, choice[first], uuid(first), remedy);
  }
}

}  // namespace

std::vector<int> choose_gpus(const std::string& host, const std::vector<RankView>& ranks,
                             const GpuPolicy& policy) {
  std::vector<int> choice =
      policy.map ? mapped_gpus(host, ranks, *policy.map) : nearest_gpus(ranks);
  if (!policy.share) {
    refuse_sharing(host, ranks, choice,
                   policy.map ? "give each its own in --gpu-map" : "start one rank per GPU");
  }
  return choice;
}

}  // namespace halogrid
