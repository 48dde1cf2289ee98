#include "poseidon/batch.hpp"

#include "device/scramble.hpp"
#include "poseidon/work.hpp"
#include "task/list_work.hpp"

namespace halogrid::poseidon {

Batch::Slot::Slot(Device& device, const Plan& plan)
    : host_elements(device, plan.settings.uploads ? plan.partition_size * plan.settings.arity : 0,
                    Memory::host),
      elements(device, plan.partition_size * plan.settings.arity),
      digests(device, plan.partition_size),
      host_digests(device, plan.partition_size, Memory::host),
      begun(device.new_event()),
      hashed(device.new_event()),
      tree_grown(device.new_event()),
      downloaded(device.new_event()) {}

Batch::Batch(const Executor& executor, const Plan& plan, Input input)
    : executor_(executor),
      plan_(plan),
      input_(std::move(input)),
      hasher_(executor.device, plan.settings.arity) {
  if (const std::optional<Index> arity = plan.settings.tree_arity)
    forest_.emplace(executor.device, tree_hasher_.emplace(executor.device, *arity),
                    plan.own_forest());
  while (std::ssize(slots_) < std::min(plan.partitions(), Plan::partitions_in_flight))
    slots_.emplace_back(executor.device, plan);
}

bool Batch::run(const ElementSink& sink, const LoadObserver& observe) {
  const Index partitions = plan_.partitions();
  constexpr Index lag = Plan::partitions_in_flight - 1;
  bool stopped = false;
  for (Index next = 0; next < partitions + lag && !stopped; ++next) {
    if (next < partitions) {
      slot_of(next).hashes = plan_.partition(next);
      start(slot_of(next));
    }
    if (next >= lag) {
      finish(slot_of(next - lag), sink);
      stopped = observe(result_.hashing.repetitions) != Next::go_on && next + 1 < partitions;
    }
  }
  for (const Slot& slot : slots_) await(slot);
  if (executor_.world.any(stopped)) return false;
  if (forest_ && tree_hasher_) finish_tree(*forest_, *tree_hasher_);
  return true;
}

void Batch::hold_load(Seconds duration, const LoadObserver& observe) {
  if (slots_.empty()) return;
  const Slot& slot = *std::ranges::max_element(
      slots_, {}, [](const Slot& candidate) { return candidate.hashes.size(); });
  const Index count = slot.hashes.size();
  Word expected = 0;
  for (Index i = 0; i < count; ++i) expected += slot.host_digests.data()[i].word_sum();

  hasher_.checksum().take();
  Load load(executor_.watchdog, hasher_.checksum());
  LoadResult& total = result_.hashing;
  load.run(
      {.duration = duration}, executor_.device.info().is_gpu ? 8 : 1,
      [&](Index repetitions) { return observe(total.repetitions + repetitions * count); },
      [&](Index repetitions) {
        for (Index r = 0; r < repetitions; ++r)
          hasher_.queue(slot.elements.data(), slot.digests.data(), count);
      });
  const LoadResult repeated = load.result(0, expected, count);
  total.repetitions += repeated.repetitions;
  total.seconds += repeated.seconds;
  total.wrong_rounds = repeated.wrong_rounds;
  total.cut_short = repeated.cut_short;
}

Batch::Slot& Batch::slot_of(Index partition) {
  return slots_[static_cast<std::size_t>(partition % Plan::partitions_in_flight)];
}

void Batch::supply(const Slot& slot) {
  Device& device = executor_.device;
  const Index first = slot.hashes.begin * hasher_.arity();
  const Index count = slot.hashes.size() * hasher_.arity();
  if (const auto* counting = std::get_if<Counting>(&input_)) {
    const CountUp work{counting->offset + static_cast<std::uint64_t>(first), slot.elements.data()};
    run_on_list(device, work, count, hasher_.checksum());
    return;
  }
  std::get<ElementSource>(input_)(first,
                                  {slot.host_elements.data(), static_cast<std::size_t>(count)});
  queue_copy(device, slot.elements.data(), slot.host_elements.data(), count, Stream::upload);
  device.order(Stream::upload, Stream::main);
}

void Batch::start(const Slot& slot) {
  Device& device = executor_.device;
  supply(slot);
  slot.begun->record(Stream::main);
  hasher_.queue(slot.elements.data(), slot.digests.data(), slot.hashes.size());
  slot.hashed->record(Stream::main);
  device.order(Stream::main, Stream::download);
  if (forest_) forest_->add(slot.digests.data(), slot.hashes.size());
  slot.tree_grown->record(Stream::main);

  queue_copy(device, slot.host_digests.data(), slot.digests.data(), slot.hashes.size(),
             Stream::download);
  slot.downloaded->record(Stream::download);
}

void Batch::await(const Slot& slot) const {
  const Watchdog::Guard guard(executor_.watchdog, "the device");
  slot.downloaded->wait();
  slot.tree_grown->wait();
}

void Batch::finish(const Slot& slot, const ElementSink& sink) {
  await(slot);
  result_.hashing.repetitions += slot.hashes.size();
  result_.hashing.seconds += slot.hashed->seconds_since(*slot.begun);
  if (forest_) result_.tree_seconds += slot.tree_grown->seconds_since(*slot.hashed);
  check_samples(slot);
  if (sink) {
    sink(slot.hashes.begin,
         {slot.host_digests.data(), static_cast<std::size_t>(slot.hashes.size())});
  }
}

/// The host has time for about this many while a GPU hashes a partition.
void Batch::check_samples(const Slot& slot) {
  const Index samples = std::min<Index>(slot.hashes.size(), 4);
  const Index arity = hasher_.arity();
  for (Index sample = 0; sample < samples; ++sample) {
    const Range part = Range{0, slot.hashes.size()}.part(sample, samples);
    const auto random = static_cast<Index>(seeded_bits(0, slot.hashes.begin + sample) >> 1U);
    const Index chosen = part.begin + random % part.size();

    std::vector<Uint256> elements(static_cast<std::size_t>(arity));
    if (const auto* counting = std::get_if<Counting>(&input_)) {
      const auto first = static_cast<std::uint64_t>((slot.hashes.begin + chosen) * arity);
      for (Index i = 0; i < arity; ++i) CountUp{counting->offset + first, elements.data()}(i);
    } else {
      std::copy_n(slot.host_elements.data() + chosen * arity, arity, elements.begin());
    }
    count_check(hasher_.on_host(elements.data()) == slot.host_digests.data()[chosen]);
  }
}

void Batch::count_check(bool right) {
  ++result_.checked;
  if (!right) ++result_.hashing.wrong_values;
}

void Batch::finish_tree(Forest& forest, const Hasher& hasher) {
  const auto timed_roots = [&](Forest& trees) {
    const Stopwatch stopwatch;
    const Watchdog::Guard guard(executor_.watchdog, "the device");
    std::vector<Uint256> roots = trees.roots();
    result_.tree_seconds += stopwatch.seconds();
    for (const bool right : trees.check_samples()) count_check(right);
    return roots;
  };
  const std::vector<Uint256> subtrees = executor_.world.concatenate(timed_roots(forest));
  Forest crown(executor_.device, hasher, plan_.crown());
  crown.add(subtrees.data(), std::ssize(subtrees));
  const Uint256 own_root = timed_roots(crown).front();
  result_.root = executor_.world.all_gather(own_root).front();
  if (own_root != result_.root) ++result_.hashing.wrong_values;
}

}  // namespace halogrid::poseidon
