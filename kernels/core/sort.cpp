#include "kernels/core/sort.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <tuple>

#include "kernels/core/launch.h"

namespace dynascope {

Sorter::Sorter(Executor& executor)
    : executor_(executor),
      keys_(executor),
      spare_keys_(executor),
      values_(executor),
      spare_values_(executor),
      scratch_(executor) {}

KeyedValues Sorter::prepare(Index count) {
  count_ = count;
  keys_.reserve_uninitialised(count);
  values_.reserve_uninitialised(count);
  spare_keys_.reserve_uninitialised(count);
  spare_values_.reserve_uninitialised(count);
  return {keys_.data(), values_.data()};
}

KeyedValues Sorter::sort(int bits) {
  if constexpr (kCudaBuilt) {
    if (executor_.on_gpu()) sort_on_gpu(bits);
  }
  if (!executor_.on_gpu()) sort_on_cpu(bits);
  return {keys_.data(), values_.data()};
}

// Deals the pairs into buckets by their top bits, and sorts the buckets in parallel.
void Sorter::sort_on_cpu(int bits) {
  const int bucket_bits =
      std::min({static_cast<int>(std::bit_width(static_cast<std::uint64_t>(count_) / 4 + 1)), 13, bits});
  const int shift = bits - bucket_bits;
  std::uint64_t* keys = keys_.data();
  int* values = values_.data();
  std::vector<Index> ends((std::size_t{1} << bucket_bits) + 1);
  for (Index i = 0; i < count_; ++i) ++ends[(keys[i] >> shift) + 1];
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  for (Index i = 0; i < count_; ++i) {
    const Index place = ends[keys[i] >> shift]++;
    spare_keys_.data()[place] = keys[i];
    spare_values_.data()[place] = values[i];
  }
#pragma omp parallel num_threads(executor_.threads()) if (count_ >= kParallelFrom)
  {
    std::vector<std::pair<std::uint64_t, int>> pairs;
#pragma omp for schedule(dynamic, 16)
    for (std::size_t bucket = 0; bucket < ends.size() - 1; ++bucket) {
      const Index first = bucket == 0 ? 0 : ends[bucket - 1];
      pairs.clear();
      for (Index i = first; i < ends[bucket]; ++i) pairs.emplace_back(spare_keys_.data()[i], spare_values_.data()[i]);
      if (!std::ranges::is_sorted(pairs)) std::ranges::sort(pairs);
      for (Index i = first; i < ends[bucket]; ++i) std::tie(keys[i], values[i]) = pairs[i - first];
    }
  }
}

}  // namespace dynascope
