// Compiles a CPU loop once per instruction set, and picks at run time.
#pragma once

#include <type_traits>

#include "kernels/core/backend.h"

namespace dynascope {

template <int Count>
using Lanes = std::integral_constant<int, Count>;

// GCC 12 can rewrite a loop's addresses from a null base, and then drop the call as one that has no effect.
inline void keep_call() { asm volatile("" ::: "memory"); }

#ifdef __x86_64__
template <class Work>
__attribute__((target("avx512f,avx512vl,avx512dq,avx2,fma"), flatten)) void run_avx512(const Work& work) {
  keep_call();
  work(Lanes<16>{});
}
template <class Work>
__attribute__((target("avx2,fma"), flatten)) void run_avx2(const Work& work) {
  keep_call();
  work(Lanes<8>{});
}
#endif

// Calls work(Lanes<N>), inlined into code for the widest registers here; N floats fill one.
template <class Work>
__attribute__((flatten)) void run_vectorised(const Work& work) {
#ifdef __x86_64__
  const VectorIsa isa = vector_isa();
  if (isa == VectorIsa::Avx512) return run_avx512(work);
  if (isa == VectorIsa::Avx2) return run_avx2(work);
#endif
  keep_call();
  work(Lanes<4>{});
}

}  // namespace dynascope
