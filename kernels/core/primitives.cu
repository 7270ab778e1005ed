// The sort and the scan, by CUB.
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>

#include "kernels/core/collect.h"
#include "kernels/core/cuda_check.h"
#include "kernels/core/sort.h"

namespace dynascope {
namespace {

// CUB is called once to learn what scratch memory it needs, and again to work.
template <class Call>
void with_scratch(Buffer<char>& scratch, const char* action, Call call) {
  std::size_t bytes = 0;
  check_cuda(call(nullptr, bytes), action);
  scratch.reserve_uninitialised(static_cast<Index>(bytes) + 1);
  check_cuda(call(scratch.data(), bytes), action);
}

}  // namespace

void Sorter::sort_on_gpu(int bits) {
  cub::DoubleBuffer<std::uint64_t> keys(keys_.data(), spare_keys_.data());
  cub::DoubleBuffer<int> values(values_.data(), spare_values_.data());
  with_scratch(scratch_, "sorting", [&](void* scratch, std::size_t& bytes) {
    return cub::DeviceRadixSort::SortPairs(scratch, bytes, keys, values, static_cast<int>(count_), 0, bits,
                                           executor_.stream());
  });
  if (keys.selector == 1) std::swap(keys_, spare_keys_);
  if (values.selector == 1) std::swap(values_, spare_values_);
}

void Collector::add_up_on_gpu(Index* counts, Index items) {
  with_scratch(scratch_, "adding up", [&](void* scratch, std::size_t& bytes) {
    return cub::DeviceScan::InclusiveSum(scratch, bytes, counts, counts, static_cast<int>(items), executor_.stream());
  });
}

}  // namespace dynascope
