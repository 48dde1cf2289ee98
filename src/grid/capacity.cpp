#include "grid/capacity.hpp"

#include "runtime/errors.hpp"
#include "runtime/quantities.hpp"

namespace halogrid {

void require_memory(const Executor& executor, Index bytes, const std::string& job) {
  agree(executor.world, [&] {
    const Index available = executor.device.available_bytes();
    if (bytes <= available) return;
    throw InputError("{} is too large for memory: rank {} needs at least {} and has {} on its {}",
                     job, executor.world.rank(), format_bytes(bytes), format_bytes(available),
                     executor.device.info().is_gpu ? "GPU" : "node");
  });
}

}  // namespace halogrid
