// Loops over large arrays on the host, such as a mesh's, on all cores. The work must not throw.
//
// The chunks have a fixed size, so that the count of threads changes no result. One chunk wakes no thread.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "kernels/core/atomic.h"
#include "kernels/core/memory.h"

namespace dynascope {

constexpr Index kHostChunk = Index{1} << 16U;

inline Index chunks_for(Index count) { return (count + kHostChunk - 1) / kHostChunk; }

// Calls work(chunk, first, past).
template <class Work>
void for_each_chunk(Index count, const Work& work) {
  const Index chunks = chunks_for(count);
  if (chunks == 1) return work(Index{0}, Index{0}, count);
#pragma omp parallel for schedule(dynamic) if (chunks > 1)
  for (Index chunk = 0; chunk < chunks; ++chunk)
    work(chunk, chunk * kHostChunk, std::min(count, (chunk + 1) * kHostChunk));
}

template <class Work>
void parallel_for(Index count, const Work& work) {
  for_each_chunk(count, [&](Index /*chunk*/, Index first, Index past) {
    for (Index i = first; i < past; ++i) work(i);
  });
}

// Makes room in a vector or a string. Fresh pages take longer to get than to fill, so all cores ask for them.
template <class Items>
void reserve_in_parallel(Items& items, std::size_t count) {
  if (count <= items.capacity()) return;
  items.reserve(count);
  populate_pages(items.data() + items.size(), (count - items.size()) * sizeof(items[0]));
}

template <class Item>
std::vector<Item> large_vector(std::size_t count, const Item& value = {}) {
  std::vector<Item> items;
  reserve_in_parallel(items, count);
  items.resize(count, value);
  return items;
}

// The values of make(i).
template <class Make>
auto parallel_map(Index count, const Make& make) {
  auto values = large_vector<decltype(make(Index{0}))>(count);
  parallel_for(count, [&](Index i) { values[i] = make(i); });
  return values;
}

// Calls add(i, result) on a copy of `empty` for each chunk, and then merge(total, result) on those in order.
template <class Result, class Add, class Merge>
Result parallel_reduce(Index count, const Result& empty, const Add& add, const Merge& merge) {
  std::vector<Result> results(chunks_for(count), empty);
  for_each_chunk(count, [&](Index chunk, Index first, Index past) {
    Result result = empty;
    for (Index i = first; i < past; ++i) add(i, result);
    results[chunk] = std::move(result);
  });
  Result total = empty;
  for (const Result& result : results) merge(total, result);
  return total;
}

// For a Result that starts empty and has merge().
template <class Result, class Add>
Result parallel_reduce(Index count, const Add& add) {
  return parallel_reduce(count, Result{}, add, [](Result& total, const Result& more) { total.merge(more); });
}

template <class Term>
auto parallel_sum(Index count, const Term& term) {
  using Sum = decltype(term(Index{0}));
  return parallel_reduce(
      count, Sum{}, [&](Index i, Sum& sum) { sum = sum + term(i); },
      [](Sum& total, Sum more) { total = total + more; });
}

// Of terms that are not negative.
template <class Term>
double parallel_max(Index count, const Term& term) {
  const auto raise = [](double& most, double value) { most = std::max(most, value); };
  return parallel_reduce(count, 0.0, [&](Index i, double& most) { raise(most, term(i)); }, raise);
}

// What emit(i, items) adds to a list, in the order of i.
template <class Item, class Emit>
std::vector<Item> parallel_collect(Index count, const Emit& emit) {
  return parallel_reduce(count, std::vector<Item>(), emit, [](std::vector<Item>& all, const std::vector<Item>& more) {
    all.insert(all.end(), more.begin(), more.end());
  });
}

// The lowest i for which holds(i), or `count`.
template <class Holds>
Index parallel_find(Index count, const Holds& holds) {
  return parallel_reduce(
      count, count, [&](Index i, Index& first) { first = first == count && holds(i) ? i : first; },
      [](Index& first, Index other) { first = std::min(first, other); });
}

// For each item, the first that has an equal key. A key is an array of 64-bit words.
template <class KeyOf>
std::vector<int> first_equals(int count, const KeyOf& key_of) {
  // An open hash table, in which each key's slot holds 1 more than the lowest item that has come with it.
  std::vector<int> slots = large_vector<int>(count + count / 2 + 1);
  std::vector<int> firsts = parallel_map(count, [&](Index i) {
    const auto key = key_of(i);
    std::uint64_t hash = 0;
    for (const std::uint64_t word : key) {
      hash = (hash ^ word ^ (word >> 32U)) * 0x9E3779B97F4A7C15U;
      hash ^= hash >> 29U;
    }
    const auto own = static_cast<int>(i) + 1;
    for (std::size_t slot = (hash >> 32U) * slots.size() >> 32U;; slot = slot + 1 < slots.size() ? slot + 1 : 0) {
      int held = atomic_read(slots[slot]);
      if (held == 0) held = atomic_replace(slots[slot], 0, own);
      if (held != 0 && key_of(held - 1) != key) continue;
      if (held > own) atomic_min(slots[slot], own);
      return static_cast<int>(slot);
    }
  });
  parallel_for(count, [&](Index i) { firsts[i] = slots[firsts[i]] - 1; });
  return firsts;
}

}  // namespace dynascope
