#pragma once

#include <functional>
#include <optional>
#include <string>

#include "runtime/communicator.hpp"
#include "runtime/index.hpp"
#include "runtime/stopwatch.hpp"

namespace halogrid::app {

/// The root rank's progress line on standard error. On a terminal it is redrawn in place. In a
/// log it is a plain line, at intervals that grow from seconds to minutes.
class Progress {
 public:
  Progress(const Communicator& world, std::string label);
  ~Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  /// Whether it is time for `show`.
  [[nodiscard]] bool due() const { return speaks_ && seconds() >= next_seconds_; }
  [[nodiscard]] double seconds() const { return stopwatch_.seconds(); }

  void show(const std::string& state, std::optional<double> seconds_left);

 private:
  std::string label_;
  bool speaks_;
  bool on_terminal_;
  bool drawn_ = false;
  Stopwatch stopwatch_;
  double next_seconds_;
};

/// Equal rounds, each of which adds `work` to a rate.
struct Rounds {
  Index total;
  const char* name;
  double work;
  const char* rate_unit;
  /// If there is one, they go on until it has passed, whatever the total.
  std::optional<Seconds> duration = {};
};

/// An observer that shows how many of the rounds are done. The line goes when the observer does.
std::function<void(Index done)> observe_rounds(const Communicator& world, const std::string& label,
                                               const Rounds& rounds);

}  // namespace halogrid::app
