#include "poseidon/tree.hpp"

#include <numeric>
#include <utility>

namespace halogrid::poseidon {

Forest::Forest(Device& device, const Hasher& hasher, const Shape& shape)
    : device_(device), hasher_(hasher) {
  for (const Index capacity : capacities(hasher.arity(), shape))
    levels_.push_back({Buffer<Uint256>(device, capacity), capacity});
  samples_ = Buffer<Uint256>(device, std::ssize(levels_) * (hasher.arity() + 1), Memory::host);
}

std::vector<Index> Forest::capacities(Index arity, const Shape& shape) {
  std::vector<Index> nodes;
  for (Index per_tree = shape.leaves_per_tree; per_tree > 1; per_tree /= arity)
    nodes.push_back(std::min(shape.trees * per_tree, shape.batch * arity));
  nodes.push_back(shape.trees);
  return nodes;
}

Index Forest::bytes(Index arity, const Shape& shape) {
  const std::vector<Index> nodes = capacities(arity, shape);
  return std::reduce(nodes.begin(), nodes.end()) * size_of<Uint256>;
}

void Forest::add(const Uint256* leaves, Index count) {
  append(0, count, [&](Range some, Uint256* to) {
    queue_copy(device_, to, leaves + some.begin, some.size());
  });
}

std::vector<Uint256> Forest::roots() {
  for (std::size_t height = 0; height + 1 < levels_.size(); ++height) hash_upward(height);
  const Level& top = levels_.back();
  std::vector<Uint256> roots(static_cast<std::size_t>(top.size));
  queue_copy(device_, roots.data(), top.nodes.data(), top.size);
  device_.synchronize(Stream::main);
  return roots;
}

void Forest::append(std::size_t height, Index count, const Make& make) {
  Level& level = levels_[height];
  for (Index done = 0; done < count;) {
    if (level.size == level.capacity) hash_upward(height);
    const Index taken = std::min(count - done, level.capacity - level.size);
    make({done, done + taken}, level.nodes.data() + level.size);
    level.size += taken;
    done += taken;
  }
}

void Forest::hash_upward(std::size_t height) {
  if (height + 1 == levels_.size()) throw std::logic_error("a forest has too many leaves");
  Level& level = levels_[height];
  const Index arity = hasher_.arity();
  append(height + 1, std::exchange(level.size, 0) / arity, [&](Range some, Uint256* to) {
    const Uint256* children = level.nodes.data() + some.begin * arity;
    hasher_.queue(children, to, some.size());
    const Index last = some.size() - 1;
    queue_copy(device_, sample_of(height), children + last * arity, arity);
    queue_copy(device_, sample_of(height) + arity, to + last, 1);
  });
}

Uint256* Forest::sample_of(std::size_t height) const {
  return samples_.data() + static_cast<Index>(height) * (hasher_.arity() + 1);
}

std::vector<bool> Forest::check_samples() const {
  std::vector<bool> right;
  for (std::size_t height = 0; height + 1 < levels_.size(); ++height)
    right.push_back(hasher_.on_host(sample_of(height)) == sample_of(height)[hasher_.arity()]);
  return right;
}

}  // namespace halogrid::poseidon
