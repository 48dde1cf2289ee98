#include "element_check.hpp"

#include "progress.hpp"

namespace halogrid::app {

void check_elements(const Communicator& world, const ElementArray& array, Range own,
                    const Uint256& prime, std::string_view field) {
  // The ranks meet after each step, so that a refusal need not wait for the whole file.
  constexpr Index step = Index{1} << 23;
  const Index longest = std::ranges::max(world.all_gather(own.size()));
  const auto observe = observe_rounds(world, "checking " + array.label(),
                                      {longest, "rows per rank", size_of<Uint256> / 1e9, "GB/s"});
  for (Index done = 0; done < longest; done += step) {
    if (done > 0) observe(done);
    agree(world, [&] {
      array.check_below(prime, field, Range{0, step}.shifted(own.begin + done).within(own));
    });
  }
}

}  // namespace halogrid::app
