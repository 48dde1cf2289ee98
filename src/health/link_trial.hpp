#pragma once

#include <memory>
#include <optional>

#include "grid/executor.hpp"
#include "health/figures.hpp"
#include "workloads/load.hpp"

namespace halogrid::health {

/// One rank's end of a link.
class LinkEnd {
 public:
  /// Collective. Without a peer, it only keeps in step.
  LinkEnd(const Executor& executor, std::optional<int> peer);

  /// So many that latency, and the ranks' starting apart, count for little.
  static Index message_bytes(const DeviceInfo& device) {
    return Index{device.is_gpu ? 128 : 8} << 20;
  }
  static Index bytes(const DeviceInfo& device) {
    return 2 * message_bytes(device) + Checksum::bytes;
  }

  /// Together with the peer. Times a message each way, and verifies the one that arrives.
  void exchange();

  /// Without the slowest of several exchanges, since the host may stall once.
  [[nodiscard]] Figure figure() const;

 private:
  Executor executor_;
  std::uint64_t peer_;
  Index words_;
  Buffer<std::uint64_t> sent_;
  Buffer<std::uint64_t> received_;
  Checksum wrong_words_;
  std::unique_ptr<Channel> channel_;
  double seconds_ = 0;
  double longest_seconds_ = 0;
  Index exchanges_ = 0;
  Index wrong_ = 0;
};

struct LinkResult {
  /// Of the link to the next rank, if there is one.
  Figure figure;
  bool cut_short = false;
};

/// Collective. Exchanges seeded messages over every link through the executor's transport, and
/// verifies each. No rank has two links in use at once, so that a slow one holds up no other.
LinkResult try_links(const Executor& executor, Seconds duration, const LoadObserver& observe);

}  // namespace halogrid::health
