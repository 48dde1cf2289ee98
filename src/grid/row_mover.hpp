#pragma once

#include <memory>

#include "grid/executor.hpp"
#include "grid/field.hpp"

namespace halogrid {

/// Copies a field's own cells to a field of the same grid whose rows are split in another way. It
/// must not outlive either.
class RowMover {
 public:
  /// Collective.
  template <class T>
  RowMover(const Executor& executor, const Subgrid& from_grid, const Field<T>& from,
           const Subgrid& to_grid, const Field<T>& to)
      : device_(&executor.device) {
    const auto run_of = [](const Field<T>& field, Range own, Range other, int peer) {
      const Range rows = own.within(other).shifted(-own.begin);
      return Message{peer, field.at(rows.empty() ? 0 : rows.begin, 0),
                     rows.size() * field.pitch() * size_of<T>};
    };
    Messages messages{.allocation = to.allocation(), .sends = {}, .receives = {}};
    for (int peer = 0; peer < executor.world.size(); ++peer) {
      const Message sent =
          run_of(from, from_grid.global_rows(), to_grid.partition.rows(peer), peer);
      const Message received =
          run_of(to, to_grid.global_rows(), from_grid.partition.rows(peer), peer);
      if (peer == executor.world.rank()) {
        kept_ = {.to = received.data, .from = sent.data, .bytes = sent.bytes};
        continue;
      }
      if (sent.bytes > 0) messages.sends.push_back(sent);
      if (received.bytes > 0) messages.receives.push_back(received);
    }
    channel_ = executor.connect(std::move(messages));
  }

  /// Collective. Works on the main stream.
  void move() const {
    device_->copy(kept_, Stream::main);
    if (channel_) channel_->exchange(Stream::main);
  }

 private:
  Device* device_;
  Copy kept_;
  std::unique_ptr<Channel> channel_;
};

}  // namespace halogrid
