// Relaxed atomics for both back ends. What a caller makes of them must not depend on their order.
#pragma once

#include <atomic>
#include <cstdint>
#include <type_traits>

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

// As atomic_apply on each of two words. On a GPU their round trips to memory overlap.
template <class ChangeA, class ChangeB>
HOST_DEVICE void atomic_apply(float* a, ChangeA change_a, float* b, ChangeB change_b) {
#ifdef __CUDA_ARCH__
  const auto lost_race = [](float* target, float seen, float next) {
    return atomicCAS(reinterpret_cast<unsigned*>(target), __float_as_uint(seen), __float_as_uint(next)) !=
           __float_as_uint(seen);
  };
  const float seen_a = *a;
  const float seen_b = *b;
  const bool retries_a = lost_race(a, seen_a, change_a(seen_a));
  const bool retries_b = lost_race(b, seen_b, change_b(seen_b));
  if (retries_a) atomic_apply(a, change_a);
  if (retries_b) atomic_apply(b, change_b);
#else
  atomic_apply(a, change_a);
  atomic_apply(b, change_b);
#endif
}

// CUDA's name for an integer type.
template <class T>
using DeviceWord = std::conditional_t<sizeof(T) == 8, unsigned long long, T>;

// For a word that other threads may be writing.
template <class T>
HOST_DEVICE T atomic_read(T& source) {
#ifdef __CUDA_ARCH__
  return *static_cast<volatile T*>(&source);
#else
  return std::atomic_ref(source).load(std::memory_order_relaxed);
#endif
}

template <class T>
HOST_DEVICE void atomic_write(T& target, T value) {
#ifdef __CUDA_ARCH__
  target = value;
#else
  std::atomic_ref(target).store(value, std::memory_order_relaxed);
#endif
}

// Writes `value` only if it finds `expected`. Like those below, it returns what was there before.
template <class T>
HOST_DEVICE T atomic_replace(T& target, std::type_identity_t<T> expected, std::type_identity_t<T> value) {
#ifdef __CUDA_ARCH__
  return atomicCAS(reinterpret_cast<DeviceWord<T>*>(&target), expected, value);
#else
  std::atomic_ref(target).compare_exchange_strong(expected, value, std::memory_order_relaxed);
  return expected;
#endif
}

template <class T>
HOST_DEVICE void atomic_min(T& target, T value) {
#ifdef __CUDA_ARCH__
  atomicMin(&target, value);
#else
  atomic_apply(&target, [value](T seen) { return min(seen, value); });
#endif
}

template <class T>
HOST_DEVICE T atomic_max(T& target, T value) {
#ifdef __CUDA_ARCH__
  return atomicMax(reinterpret_cast<DeviceWord<T>*>(&target), static_cast<DeviceWord<T>>(value));
#else
  T seen = atomic_read(target);
  while (seen < value && !std::atomic_ref(target).compare_exchange_weak(seen, value, std::memory_order_relaxed)) {
  }
  return seen;
#endif
}

HOST_DEVICE void atomic_xor(std::uint64_t& target, std::uint64_t bits) {
#ifdef __CUDA_ARCH__
  atomicXor(reinterpret_cast<unsigned long long*>(&target), bits);
#else
  std::atomic_ref(target).fetch_xor(bits, std::memory_order_relaxed);
#endif
}

HOST_DEVICE void atomic_or(std::uint32_t& target, std::uint32_t bits) {
#ifdef __CUDA_ARCH__
  atomicOr(&target, bits);
#else
  std::atomic_ref(target).fetch_or(bits, std::memory_order_relaxed);
#endif
}

HOST_DEVICE std::int32_t atomic_swap(std::int32_t& target, std::int32_t value) {
#ifdef __CUDA_ARCH__
  return atomicExch(&target, value);
#else
  return std::atomic_ref(target).exchange(value, std::memory_order_relaxed);
#endif
}

HOST_DEVICE std::int32_t atomic_add(std::int32_t& target, std::int32_t value) {
#ifdef __CUDA_ARCH__
  return atomicAdd(&target, value);
#else
  return std::atomic_ref(target).fetch_add(value, std::memory_order_relaxed);
#endif
}

HOST_DEVICE void atomic_add(std::int64_t& target, std::int64_t value) {
#ifdef __CUDA_ARCH__
  atomicAdd(reinterpret_cast<unsigned long long*>(&target), static_cast<unsigned long long>(value));
#else
  std::atomic_ref(target).fetch_add(value, std::memory_order_relaxed);
#endif
}

// Every thread of a warp that has not ended must call it, on the same target.
HOST_DEVICE void atomic_add(ExactSum& target, ExactSum term) {
#ifdef __CUDA_ARCH__
  // A whole warp adds up first, so that it queues for the address once.
  __syncwarp();
  const unsigned lanes = __activemask();
  auto total = static_cast<unsigned long long>(term.units);
  if (lanes == 0xFFFFFFFFU) {
    for (int gap = 16; gap > 0; gap /= 2) total += __shfl_down_sync(lanes, total, gap);
    if (threadIdx.x % 32 != 0) return;
  }
  if (total != 0) atomicAdd(reinterpret_cast<unsigned long long*>(&target.units), total);
#else
  if (term.units != 0) std::atomic_ref(target.units).fetch_add(term.units, std::memory_order_relaxed);
#endif
}

// For threads that add to different sums, or not all at once.
HOST_DEVICE void atomic_add_term(ExactSum& target, float value) {
  ExactSum term;
  term.add(value);
  if (term.units != 0) atomic_add(target.units, term.units);
}

}  // namespace dynascope
