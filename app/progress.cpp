#include "progress.hpp"

#include <algorithm>
#include <iostream>
#include <memory>
#include <utility>

#include <fmt/format.h>
#include <unistd.h>

#include "runtime/quantities.hpp"

namespace halogrid::app {
namespace {

constexpr double terminal_interval = 0.25;
constexpr double first_log_interval = 2;
constexpr double longest_log_interval = 300;
constexpr const char* clear_line = "\r\033[K";

}  // namespace

Progress::Progress(const Communicator& world, std::string label)
    : label_(std::move(label)),
      speaks_(world.is_root()),
      on_terminal_(isatty(STDERR_FILENO) != 0),
      next_seconds_(on_terminal_ ? terminal_interval : first_log_interval) {}

Progress::~Progress() {
  if (drawn_) std::cerr << clear_line;
}

void Progress::show(const std::string& state, std::optional<double> seconds_left) {
  std::string line = fmt::format("{}: {}", label_, state);
  if (seconds_left) line += fmt::format(", {} left", format_duration(*seconds_left));
  std::cerr << (on_terminal_ ? clear_line + line : line + '\n');
  drawn_ = on_terminal_;
  const double now = seconds();
  next_seconds_ = now + (on_terminal_ ? terminal_interval : std::min(now, longest_log_interval));
}

std::function<void(Index)> observe_rounds(const Communicator& world, const std::string& label,
                                          const Rounds& rounds) {
  return [progress = std::make_shared<Progress>(world, label), rounds](Index done) {
    if (!progress->due()) return;
    const double per_second = static_cast<double>(done) / progress->seconds();
    const std::string total = rounds.duration ? "" : fmt::format(" of {}", rounds.total);
    const double seconds_left = rounds.duration
                                    ? std::max(0.0, rounds.duration->count() - progress->seconds())
                                    : static_cast<double>(rounds.total - done) / per_second;
    progress->show(fmt::format("{}{} {}, {:.4g} {}", done, total, rounds.name,
                               rounds.work * per_second, rounds.rate_unit),
                   seconds_left);
  };
}

}  // namespace halogrid::app
