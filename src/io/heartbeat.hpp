#pragma once

#include <filesystem>
#include <string>

#include "runtime/communicator.hpp"
#include "runtime/index.hpp"
#include "runtime/watchdog.hpp"

namespace halogrid {

/// Tells a rank that is frozen or gone from one that is slow, wherever the others wait for it. Each
/// rank's thread counts beats in the job's claim, and watches those of the rank before.
///
/// It uses a file because many clusters' MPI cannot serve a second thread.
class Heartbeat {
 public:
  /// Collective.
  Heartbeat(const Communicator& world, std::filesystem::path claim, Seconds timeout,
            Watchdog::GiveUp give_up);

 private:
  Seconds beat();

  std::filesystem::path claim_;
  Seconds timeout_;
  Watchdog::GiveUp give_up_;
  int rank_;
  int watched_;
  std::string watched_host_;
  Index own_beats_ = 0;
  Index watched_beats_ = 0;
  Seconds silence_{};
  /// For a beat that hangs in the file system.
  Watchdog watchdog_;
  Ticker ticker_;
};

}  // namespace halogrid
