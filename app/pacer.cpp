#include "pacer.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <iostream>
#include <utility>

#include "runtime/quantities.hpp"

namespace halogrid::app {
namespace {

/// By default, checkpoints are this far apart, or so far that they take a hundredth of the time.
constexpr double least_checkpoint_seconds = 60;
constexpr double work_per_checkpoint = 100;
/// A shared disk may be slower than it was.
constexpr double caution = 2;
/// Ranks decide about this often, however small their chunks are.
constexpr double decision_seconds = 0.01;

}  // namespace

Next decide(const Timing& timing) {
  const double spare = timing.left - caution * (timing.save + timing.stride);
  if (spare <= 0) return Next::stop;
  const double interval =
      timing.checkpoint_every
          ? timing.checkpoint_every->count()
          : std::max(least_checkpoint_seconds, work_per_checkpoint * timing.checkpoint);
  const bool due = timing.since_checkpoint >= interval && spare > caution * timing.checkpoint;
  return due ? Next::pause : Next::go_on;
}

Pacer::Pacer(const Communicator& world, const TimeLimit& limit, Output& output,
             const Preparation& preparation, std::optional<Seconds> checkpoint_every,
             ToGroup to_group)
    : world_(world),
      limit_(limit),
      output_(output),
      preparation_(preparation),
      to_group_(std::move(to_group)),
      relay_(world),
      timing_{.checkpoint_every = checkpoint_every} {
  if (world.any(std::isfinite(limit.seconds_left()))) estimate_saves();
}

Next Pacer::next() {
  if (stopping_) return Next::stop;
  if (--calls_left_ > 0) return Next::go_on;
  std::array agreed{clock_.seconds(), -limit_.seconds_left(), static_cast<double>(stop_signal())};
  world_.max_in_place(agreed);
  const auto [now, overdue, signal] = agreed;

  // The first call comes after the set-up, which says nothing of the chunks.
  timing_.stride = last_decision_ > 0 ? now - last_decision_ : 0;
  last_decision_ = now;
  timing_.since_checkpoint += timing_.stride;
  timing_.left = -overdue;
  if (timing_.stride > 0 && timing_.stride < decision_seconds / 2) calls_per_decision_ *= 2;
  if (timing_.stride > 2 * decision_seconds) calls_per_decision_ = ceil_div(calls_per_decision_, 2);
  calls_left_ = calls_per_decision_;

  // Short runs need no estimate.
  if (timing_.save == 0 && timing_.since_checkpoint >= least_checkpoint_seconds) estimate_saves();
  const Next next = signal != 0 ? Next::stop : decide(timing_);
  stopping_ = next == Next::stop;
  if (next != Next::pause) return next;
  timing_.since_checkpoint = 0;
  return has_room_for_checkpoint() ? Next::pause : Next::go_on;
}

Next Pacer::next_alone() {
  const double now = clock_.seconds();
  timing_.stride = last_decision_ > 0 ? now - last_decision_ : 0;
  last_decision_ = now;
  timing_.left = limit_.seconds_left();
  stopping_ = relay_.spread(stop_signal() != 0 || decide(timing_) == Next::stop);
  return stopping_ ? Next::stop : Next::go_on;
}

void Pacer::checkpoint(const std::function<Report(ResultFile&)>& save) {
  const Stopwatch stopwatch;
  output_.publish_checkpoint([&](ResultFile& file) {
    Report report = save(file);
    report.record.set_status("checkpoint");
    return to_group_(std::move(report));
  });
  clock_.leave_out(stopwatch.seconds());
  timing_.checkpoint = world_.max(stopwatch.seconds());
  timing_.save = std::max(timing_.save, timing_.checkpoint);
  has_checkpoint_ = true;
}

void Pacer::estimate_saves() {
  timing_.save =
      output_.seconds_to_save(std::max(preparation_.saved_bytes, preparation_.state_bytes));
  timing_.checkpoint = output_.seconds_to_save(output_.carried_bytes() + preparation_.state_bytes);
}

bool Pacer::has_room_for_checkpoint() {
  // The first one must also leave room for the result that will replace it.
  const Index bytes = output_.carried_bytes() + preparation_.state_bytes +
                      (has_checkpoint_ ? 0 : preparation_.saved_bytes);
  if (bytes <= output_.free_bytes() && (has_checkpoint_ || output_.can_reserve(bytes))) return true;
  if (!std::exchange(has_warned_, true) && world_.is_root()) {
    std::cerr << fmt::format(
        "halogrid: making no checkpoints until {} are free beside the output\n",
        format_bytes(bytes));
  }
  return false;
}

OptionSpec checkpoint_option() {
  return {"checkpoint-every", "DURATION", "Save this often (1m, or less often to cost only 1%)"};
}

}  // namespace halogrid::app
