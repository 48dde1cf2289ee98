#include "io/output.hpp"

#include <algorithm>
#include <vector>

#include <sys/stat.h>

#include "device/scramble.hpp"
#include "io/output_name.hpp"
#include "io/xdmf.hpp"
#include "runtime/system_call.hpp"

namespace halogrid {
namespace {

constexpr Index piece_bytes = Index{4} << 20;

void check_written(bool written) {
  if (!written) throw RunError("writing the result file failed: {}", errno_text());
}

Descriptor open_to_copy(const ScratchPath& draft) {
  Descriptor file(draft.get(), O_RDONLY);
  check_system(file.get(), "opening the result file");
  return file;
}

}  // namespace

Output::Output(const Executor& executor, Claim& claim) : executor_(executor), claim_(claim) {
  const std::unique_ptr<ScratchPath> trial = claim.new_draft();
  agree(executor.world, [&] {
    if (!executor.world.is_root()) return;
    if (const std::optional<std::string> cause = why_it_cannot_grow(trial->get()))
      refuse_output(claim.target(), *cause);
  });
  hdf5::Handle file;
  agree(executor.world, [&] {
    const hid_t id = H5Fcreate(trial->get().c_str(), H5F_ACC_TRUNC, H5P_DEFAULT,
                               hdf5::new_parallel_access(executor.world.handle()).get());
    if (id < 0) {
      throw InputError("MPI cannot write the output {}: {}", claim.target().string(),
                       hdf5::last_error());
    }
    file = hdf5::Handle(id, "H5Fcreate");
  });
  file.close();
  executor.world.barrier();
}

void Output::carry(std::filesystem::path earlier, std::set<std::string> groups) {
  source_ = std::move(earlier);
  groups_ = std::move(groups);
}

ResultFile& Output::begin(const std::string& group) {
  const Communicator& world = executor_.world;
  const Watchdog::Guard guard = guard_disk(size_on_root(source_));
  // HDF5 does not give back the room of a group that is deleted.
  if (groups_.erase(group) == 0 && published_) {
    draft_ = copy_of(published_);
  } else {
    draft_ = claim_.new_draft();
    if (world.is_root()) create_result(draft_->get(), head_, source_, groups_);
  }
  published_ = Descriptor();
  carried_bytes_ = size_on_root(draft_->get());
  file_ = std::make_unique<ResultFile>(executor_, draft_->get());
  return *file_;
}

void Output::publish(const std::vector<Group>& groups, bool complete) {
  const Watchdog::Guard guard = guard_disk(carried_bytes_ + file_->written_bytes());
  file_->finish(groups, complete);
  // Under its own name, since the output's may soon mean another file.
  if (!complete) published_ = open_to_copy(*draft_);
  executor_.world.barrier();
  file_.reset();
  give_name(std::move(draft_));
  source_ = claim_.target();
  if (!groups.empty()) groups_.insert(groups.front().name);
}

void Output::publish_checkpoint(const std::function<Group(ResultFile&)>& write) {
  std::unique_ptr<ScratchPath> draft = [&] {
    const Watchdog::Guard guard = guard_disk(carried_bytes_);
    return copy_of(open_to_copy(*draft_));
  }();
  ResultFile file(executor_, draft->get());
  const std::vector groups{write(file)};
  const Watchdog::Guard guard = guard_disk(carried_bytes_ + file.written_bytes());
  file.finish(groups, false);
  give_name(std::move(draft));
}

void Output::give_name(std::unique_ptr<ScratchPath> draft) {
  claim_.publish(*draft);
  draft.reset();
  has_published_ = true;
  if (executor_.world.is_root()) xdmf_problem_ = update_xdmf(claim_.target(), claim_.spare_path());
  executor_.world.barrier();
}

bool Output::can_reserve(Index bytes) const {
  const std::unique_ptr<ScratchPath> trial = claim_.new_draft();
  const bool refused = executor_.world.is_root() &&
                       fallocate(Descriptor(trial->get(), O_WRONLY).get(), 0, 0, bytes) != 0 &&
                       (errno == ENOSPC || errno == EDQUOT || errno == EFBIG);
  return !executor_.world.any(refused);
}

double Output::seconds_to_save(Index bytes) {
  constexpr double fixed_seconds = 0.1;
  if (bytes < piece_bytes) return fixed_seconds;
  if (!seconds_per_byte_) {
    const Communicator& world = executor_.world;
    const Index own_bytes = std::min(4 * piece_bytes, bytes / world.size());
    // A file system may compress.
    std::vector<std::uint64_t> noise(static_cast<std::size_t>(ceil_div(own_bytes, 8)));
    std::ranges::generate(noise, [i = Index{0}]() mutable { return seeded_bits(0, i++); });
    const std::unique_ptr<ScratchPath> trial = claim_.new_draft();
    const Descriptor file(trial->get(), O_WRONLY);
    const Watchdog::Guard guard = guard_disk(own_bytes * world.size());
    const Stopwatch stopwatch;
    check_written(file && file.write(world.rank() * own_bytes, std::as_bytes(std::span(noise))) &&
                  file.sync());
    seconds_per_byte_ =
        world.max(stopwatch.seconds()) / static_cast<double>(own_bytes * world.size());
  }
  return fixed_seconds + *seconds_per_byte_ * static_cast<double>(bytes);
}

Watchdog::Guard Output::guard_disk(Index bytes) const {
  constexpr double least_bytes_per_second = 1e6;
  return {executor_.watchdog, "the disk",
          Seconds(30 + static_cast<double>(bytes) / least_bytes_per_second)};
}

Index Output::size_on_root(const std::filesystem::path& path) const {
  std::error_code absent;
  const std::uintmax_t bytes =
      executor_.world.is_root() ? std::filesystem::file_size(path, absent) : 0;
  return static_cast<Index>(executor_.world.max(absent ? 0 : static_cast<double>(bytes)));
}

std::unique_ptr<ScratchPath> Output::copy_of(const Descriptor& source) const {
  const Communicator& world = executor_.world;
  std::unique_ptr<ScratchPath> draft = claim_.new_draft();
  const Index size = source.size();
  const Range pieces = Range{0, ceil_div(size, piece_bytes)}.part(world.rank(), world.size());
  if (!pieces.empty()) {
    const Descriptor copy(draft->get(), O_WRONLY);
    std::vector<std::byte> bytes;
    for (Index at = pieces.begin * piece_bytes; at < pieces.end * piece_bytes; at += piece_bytes) {
      bytes.resize(static_cast<std::size_t>(std::min(piece_bytes, size - at)));
      check_written(copy && source.read(at, bytes) == std::ssize(bytes) && copy.write(at, bytes));
    }
    check_written(copy.sync());
  }
  world.barrier();
  return draft;
}

}  // namespace halogrid
