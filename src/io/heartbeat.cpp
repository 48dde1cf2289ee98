#include "io/heartbeat.hpp"

#include <algorithm>
#include <utility>

#include "io/claim_file.hpp"
#include "runtime/system_call.hpp"
#include "runtime/topology.hpp"

namespace halogrid {

Heartbeat::Heartbeat(const Communicator& world, std::filesystem::path claim, Seconds timeout,
                     Watchdog::GiveUp give_up)
    : claim_(std::move(claim)),
      timeout_(timeout),
      give_up_(std::move(give_up)),
      rank_(world.rank()),
      watched_(world.previous()),
      watched_host_(world.all_gather(host_name())[static_cast<std::size_t>(watched_)]),
      watchdog_(timeout, give_up_),
      ticker_([this] { return beat(); }) {}

Seconds Heartbeat::beat() {
  const Seconds pause = std::min(timeout_ / 10, Seconds(30));
  const Watchdog::Guard guard(watchdog_, "the output's file system");
  // Opened anew each time, because NFS shares changes only on opening and closing.
  const Descriptor file(claim_, O_RDWR);
  ++own_beats_;
  Index seen = watched_beats_;
  const bool works =
      file && file.write(beat_offset(rank_), std::as_bytes(std::span(&own_beats_, 1))) &&
      file.read(beat_offset(watched_), std::as_writable_bytes(std::span(&seen, 1))) >= 0;
  silence_ = std::exchange(watched_beats_, seen) == seen ? silence_ + pause : Seconds(0);

  // Before any watchdog, which could not name the rank.
  if (watched_ != rank_ && silence_ > 0.65 * timeout_) {
    give_up_(works ? fmt::format("rank {} on {} is frozen or gone: no sign of life for {:.3g} s "
                                 "(--timeout)",
                                 watched_, watched_host_, silence_.count())
                   : fmt::format("cannot use {}: {}", claim_.string(), errno_text()));
  }
  return pause;
}

}  // namespace halogrid
