#include "health/link_trial.hpp"

#include <algorithm>

#include "health/work.hpp"
#include "task/list_work.hpp"

namespace halogrid::health {
namespace {

/// Links take turns: the even ones, the odd ones, and one that closes a ring of odd length.
int turn_of(int link, int links) {
  return link > 0 && link == links - 1 && link % 2 == 0 ? 2 : link % 2;
}

}  // namespace

LinkEnd::LinkEnd(const Executor& executor, std::optional<int> peer)
    : executor_(executor),
      peer_(static_cast<std::uint64_t>(peer.value_or(0))),
      words_(peer ? message_bytes(executor.device.info()) / size_of<std::uint64_t> : 0),
      sent_(executor.device, words_),
      received_(executor.device, words_),
      wrong_words_(executor.device) {
  Messages messages{.allocation = received_.data(), .sends = {}, .receives = {}};
  if (peer) {
    messages.sends.push_back({*peer, sent_.data(), words_ * size_of<std::uint64_t>});
    messages.receives.push_back({*peer, received_.data(), words_ * size_of<std::uint64_t>});
  }
  channel_ = executor.connect(std::move(messages));
  const auto seed = static_cast<std::uint64_t>(executor.world.rank());
  run_on_list(executor.device, FillWords{sent_.data(), seed}, words_, wrong_words_);
  // The first exchange sets up the connection, and is not timed.
  exchange();
  seconds_ = longest_seconds_ = 0;
  exchanges_ = 0;
}

void LinkEnd::exchange() {
  if (!channel_) return;
  const Stopwatch stopwatch;
  channel_->exchange(Stream::main);
  executor_.synchronize();
  const double seconds = stopwatch.seconds();
  seconds_ += seconds;
  longest_seconds_ = std::max(longest_seconds_, seconds);
  ++exchanges_;
  run_on_list(executor_.device, CountWrongWords{received_.data(), peer_}, words_, wrong_words_);
  const Watchdog::Guard guard(executor_.watchdog, "the device");
  wrong_ += static_cast<Index>(wrong_words_.take());
}

Figure LinkEnd::figure() const {
  const double seconds = exchanges_ > 1
                             ? (seconds_ - longest_seconds_) / static_cast<double>(exchanges_ - 1)
                             : seconds_;
  return {static_cast<double>(words_ * size_of<std::uint64_t>) / seconds / 1e9, wrong_};
}

LinkResult try_links(const Executor& executor, Seconds duration, const LoadObserver& observe) {
  const Communicator& world = executor.world;
  const int links = link_count(world.size());
  const int turns = links < 2 ? links : 2 + links % 2;
  const int next = world.next();
  const int previous = world.previous();

  LinkResult result;
  for (int turn = 0; turn < turns && !result.cut_short; ++turn) {
    const auto is_due = [&](int link) { return link < links && turn_of(link, links) == turn; };
    std::optional<int> peer;
    if (is_due(world.rank())) peer = next;
    if (is_due(previous)) peer = previous;
    LinkEnd end(executor, peer);
    world.barrier();
    const Stopwatch stopwatch;
    for (bool over = false; !over && !result.cut_short;) {
      end.exchange();
      result.cut_short = world.any(observe(0) != Next::go_on);
      over = world.any(stopwatch.seconds() >= duration.count() / turns);
    }

    const Figure own = end.figure();
    const Figure other = world.all_gather(own)[static_cast<std::size_t>(next)];
    if (is_due(world.rank()))
      result.figure = {std::min(own.rate, other.rate), own.wrong + other.wrong};
  }
  return result;
}

}  // namespace halogrid::health
