#pragma once

#include <string>
#include <vector>

#include "device/rank_info.hpp"
#include "health/figures.hpp"

namespace halogrid::health {

/// Of the median of their like. Healthy GPUs of one kind differ by some percent, and links by more.
inline constexpr double least_share_of_devices = 0.85;
inline constexpr double least_share_of_links = 0.7;

/// A figure, and what it is held against. Either is `unmeasured` if there is none.
struct Judged {
  Figure figure;
  double peak = unmeasured;
  double median = unmeasured;
  bool slow = false;
};

struct RankVerdict {
  PerTrial<Judged> loads;
  bool throttled = false;
  Judged link;
  /// "within a node" or "between nodes", or empty if the rank has no link to the next.
  std::string link_kind;

  /// "ok", or those of "wrong", "slow" and "throttled" that apply.
  [[nodiscard]] std::string device_words() const;
  /// The same, or empty if the link was not measured.
  [[nodiscard]] std::string link_words() const;
};

struct Verdict {
  std::vector<RankVerdict> ranks;
  /// A line for each fault, which names the host, rank and PCI id. None if all is healthy.
  std::vector<std::string> findings;
  bool has_wrong_values = false;
};

/// Devices are alike if they have the same name, size and number of ranks. Links are alike if both
/// are within a node, or neither is.
Verdict judge(const std::vector<RankInfo>& ranks, const std::vector<RankFigures>& figures);

}  // namespace halogrid::health
