// Relaxed atomics for both back ends. Only operations whose outcome does not depend on their order are offered.
#pragma once

#include <atomic>
#include <cstdint>

#include "kernels/core/portable.h"

namespace dynascope {

// Applies `change` to *target as one step. Callers that race must all apply the same function.
template <class T, class Change>
HOST_DEVICE void atomic_apply(T* target, Change change) {
  static_assert(sizeof(T) == sizeof(unsigned));
#ifdef __CUDA_ARCH__
  auto* word = reinterpret_cast<unsigned*>(target);
  for (unsigned seen = *word;;) {
    const T next = change(reinterpret_cast<const T&>(seen));
    const unsigned found = atomicCAS(word, seen, reinterpret_cast<const unsigned&>(next));
    if (found == seen) return;
    seen = found;
  }
#else
  const std::atomic_ref<T> cell(*target);
  T seen = cell.load(std::memory_order_relaxed);
  while (!cell.compare_exchange_weak(seen, change(seen), std::memory_order_relaxed)) {
  }
#endif
}

HOST_DEVICE void atomic_min(std::uint32_t& target, std::uint32_t value) {
#ifdef __CUDA_ARCH__
  atomicMin(&target, value);
#else
  atomic_apply(&target, [value](std::uint32_t seen) { return lesser(seen, value); });
#endif
}

HOST_DEVICE void atomic_or(std::uint32_t& target, std::uint32_t bits) {
#ifdef __CUDA_ARCH__
  atomicOr(&target, bits);
#else
  std::atomic_ref(target).fetch_or(bits, std::memory_order_relaxed);
#endif
}

HOST_DEVICE void atomic_add(std::int32_t& target, std::int32_t value) {
#ifdef __CUDA_ARCH__
  atomicAdd(&target, value);
#else
  std::atomic_ref(target).fetch_add(value, std::memory_order_relaxed);
#endif
}

HOST_DEVICE void atomic_add(ExactSum& target, ExactSum term) {
#ifdef __CUDA_ARCH__
  // Lanes that are here together add up first, so that they queue for the address once.
  const unsigned lanes = __activemask();
  auto total = static_cast<unsigned long long>(term.units);
  if (lanes == 0xFFFFFFFFU) {
    for (int gap = 16; gap > 0; gap /= 2) total += __shfl_down_sync(lanes, total, gap);
    if (threadIdx.x % 32 != 0) return;
  }
  atomicAdd(reinterpret_cast<unsigned long long*>(&target.units), total);
#else
  std::atomic_ref(target.units).fetch_add(term.units, std::memory_order_relaxed);
#endif
}

}  // namespace dynascope
