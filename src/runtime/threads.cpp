#include "runtime/threads.hpp"

#include <exception>

#include "runtime/list.hpp"

namespace halogrid {

void share_out(Index count, int most_threads, const std::function<void(Range)>& work,
               Index least_share) {
  const auto threads = static_cast<int>(std::clamp<Index>(count / least_share, 1, most_threads));
  List<std::exception_ptr> errors(threads);
#pragma omp parallel for num_threads(threads)
  for (int thread = 0; thread < threads; ++thread) {
    try {
      work(Range{0, count}.part(thread, threads));
    } catch (...) {
      errors[thread] = std::current_exception();
    }
  }
  for (const std::exception_ptr& error : errors.values()) {
    if (error) std::rethrow_exception(error);
  }
}

}  // namespace halogrid
