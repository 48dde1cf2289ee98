#pragma once

#include "runtime/index.hpp"

namespace halogrid::cpu {

namespace detail {

#ifdef __x86_64__
template <class Work>
[[gnu::target("avx512f,avx512vl,avx512dq,avx512bw,fma"),
  gnu::flatten]] void with_avx512(const Work& work) {
  work();
}

template <class Work>
[[gnu::target("avx2,fma"), gnu::flatten]] void with_avx2(const Work& work) {
  work();
}
#endif

}  // namespace detail

/// Work that waits for memory gains nothing from the widest vectors but a longer build.
enum class BoundBy : bool { arithmetic, memory };

/// Runs `work`, with everything that it calls inlined and compiled for the widest vectors that
/// this processor has. OpenMP's parallel regions are not inlined, so call it inside them.
template <BoundBy Bound = BoundBy::arithmetic, class Work>
void vectorised(const Work& work) {
// With a sanitizer's checks, so much inlining would take hours to compile.
#if defined(__x86_64__) && !defined(__SANITIZE_ADDRESS__)
  if constexpr (Bound == BoundBy::arithmetic) {
    if (__builtin_cpu_supports("avx512vl")) return detail::with_avx512(work);
  }
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    return detail::with_avx2(work);
  }
#endif
  work();
}

/// Calls `work(share)`, vectorised, on each of `threads` threads, for its share of [0, count).
template <class Work>
void in_parallel(int threads, Index count, const Work& work) {
#pragma omp parallel for num_threads(threads)
  for (int thread = 0; thread < threads; ++thread) {
    vectorised([&] { work(Range{0, count}.part(thread, threads)); });
  }
}

}  // namespace halogrid::cpu
