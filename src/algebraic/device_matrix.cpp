#include "algebraic/device_matrix.hpp"

namespace halogrid::algebraic {
namespace {

Index outside_count(const Ghosts& ghosts) { return 1 + std::ssize(ghosts.local().foreign()); }

Index bytes_for(const SparseRows& rows, const Ghosts& ghosts) {
  const Index entries = rows.entry_count();
  const Index sent = std::ssize(ghosts.wanted());
  return Arena::bytes_for<Index>(rows.size() + 1) + Arena::bytes_for<std::int32_t>(entries) +
         Arena::bytes_for<double>(entries) + Arena::bytes_for<double>(outside_count(ghosts)) +
         Arena::bytes_for<Index>(sent) + Arena::bytes_for<double>(sent);
}

std::vector<Message> split_by_rank(double* values, const Communicator::Counts& counts) {
  std::vector<Message> messages;
  for (int rank = 0; const std::size_t count : counts) {
    if (count > 0) messages.push_back({rank, values, static_cast<Index>(count) * size_of<double>});
    values += count;
    ++rank;
  }
  return messages;
}

}  // namespace

DeviceMatrix::DeviceMatrix(const TaskSpace& space, const SparseRows& rows,
                           const RowPartition& columns)
    : DeviceMatrix(space, rows, Ghosts(space.executor.world, columns, {&rows})) {}

DeviceMatrix::DeviceMatrix(const TaskSpace& space, const SparseRows& rows, const Ghosts& ghosts)
    : run_(space),
      arena_(space.executor.device, bytes_for(rows, ghosts)),
      sent_(std::ssize(ghosts.wanted())),
      sent_positions_(arena_.upload(ghosts.wanted())),
      packed_(arena_.take<double>(sent_)) {
  const auto count = static_cast<std::size_t>(rows.entry_count());
  List<Index> starts(rows.size() + 1);
  for (Index row = 0; row < rows.size(); ++row)
    starts[row + 1] = starts[row] + std::ssize(rows[row]);
  // Touching new memory is most of the work, so that is left to the threads.
  // NOLINTBEGIN(modernize-avoid-c-arrays)
  const auto columns = std::make_unique_for_overwrite<std::int32_t[]>(count);
  const auto values = std::make_unique_for_overwrite<double[]>(count);
  // NOLINTEND(modernize-avoid-c-arrays)
  share_out(rows.size(), rows.most_threads(), [&](Range share) {
    auto next = static_cast<std::size_t>(starts[share.begin]);
    for (Index row = share.begin; row < share.end; ++row) {
      for (const auto& [column, value] : rows[row]) {
        columns[next] = static_cast<std::int32_t>(ghosts.local()(column));
        values[next++] = value;
      }
    }
  });
  auto* outside = arena_.take<double>(outside_count(ghosts));
  view_ = {.starts = arena_.upload(starts.values()),
           .columns = arena_.upload(std::span(columns.get(), count)),
           .values = arena_.upload(std::span(values.get(), count)),
           .own_columns = static_cast<std::int32_t>(ghosts.local().own().size()),
           .outside = outside};
  space.executor.device.synchronize(Stream::main);
  channel_ = space.executor.connect({.allocation = arena_.allocation(),
                                     .sends = split_by_rank(packed_, ghosts.sent()),
                                     .receives = split_by_rank(outside + 1, ghosts.received())});
}

void DeviceMatrix::fetch_ghosts(const double* x) const {
  if (!channel_) return;
  run_(Pack{sent_positions_, x, packed_}, list_of(sent_));
  channel_->exchange(Stream::main);
}

}  // namespace halogrid::algebraic
