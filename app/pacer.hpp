#pragma once

#include <functional>
#include <optional>

#include "command.hpp"
#include "io/output.hpp"
#include "runtime/next.hpp"
#include "runtime/relay.hpp"
#include "stopping.hpp"

namespace halogrid::app {

/// In seconds.
struct Timing {
  double left = 0;
  /// Until the next decision.
  double stride = 0;
  double since_checkpoint = 0;
  /// What it would take to save for good, and to make a checkpoint.
  double save = 0;
  double checkpoint = 0;
  std::optional<Seconds> checkpoint_every;
};

/// Whether there is time to go on, and whether a checkpoint is due.
Next decide(const Timing& timing);

/// Tells one workload, between its chunks of work, when to pause for a checkpoint and when to stop.
class Pacer {
 public:
  /// Gives a report its place in the result file.
  using ToGroup = std::function<Group(Report)>;

  /// Collective, once the output has begun the workload's file.
  Pacer(const Communicator& world, const TimeLimit& limit, Output& output,
        const Preparation& preparation, std::optional<Seconds> checkpoint_every, ToGroup to_group);

  /// Collective, and the same on all ranks. Once it says stop, it always does.
  Next next();

  /// For ranks that go at their own pace. It never pauses.
  Next next_alone();

  [[nodiscard]] bool is_stopping() const { return stopping_; }

  /// Collective, after a pause. `save` writes what a later run would go on from.
  void checkpoint(const std::function<Report(ResultFile&)>& save);

  /// Collective, after the workload.
  void close() { relay_.close(); }

 private:
  void estimate_saves();
  bool has_room_for_checkpoint();

  const Communicator& world_;
  const TimeLimit& limit_;
  Output& output_;
  const Preparation& preparation_;
  ToGroup to_group_;
  Relay relay_;
  Stopwatch clock_;
  /// These are the same on all ranks.
  Timing timing_;
  double last_decision_ = 0;
  Index calls_per_decision_ = 1;
  Index calls_left_ = 1;
  bool has_checkpoint_ = false;
  bool has_warned_ = false;
  bool stopping_ = false;
};

OptionSpec checkpoint_option();

}  // namespace halogrid::app
