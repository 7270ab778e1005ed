// The GPU side of work_list.h.
#pragma once

#include <cooperative_groups.h>

#include <cub/block/block_scan.cuh>

#include "kernels/core/launch.cuh"
#include "kernels/core/work_list.h"

namespace dynascope {

// These kernels wait on scattered loads, so more threads are worth more than more registers.
constexpr int kCompactBlocksPerProcessor = 4;

// A block adds its picks together, which spares the counter and keeps neighbours near each other in the list.
template <class Kernel>
__device__ void compact_share(const Items& from, Index count, const Kernel& kernel, ListView to) {
  using Scan = cub::BlockScan<int, kBlock, cub::BLOCK_SCAN_WARP_SCANS>;
  using Picked = decltype(kernel(0));
  __shared__ typename Scan::TempStorage storage;
  __shared__ int base;
  for (Index start = Index{blockIdx.x} * kBlock; start < count; start += Index{gridDim.x} * kBlock) {
    Picked picks;
    for (int& item : picks.items) item = kNone;
    if (start + threadIdx.x < count) picks = kernel(from[start + threadIdx.x]);
    int place = 0;
    int total = 0;
    for (const int item : picks.items) place += item != kNone ? 1 : 0;
    Scan(storage).ExclusiveSum(place, place, total);
    if (threadIdx.x == 0 && total > 0) base = atomicAdd(to.count, total);
    __syncthreads();
    for (const int item : picks.items) {
      if (item != kNone) to.items[base + place++] = item;
    }
  }
}

template <class Kernel>
__global__ void __launch_bounds__(kBlock, kCompactBlocksPerProcessor)
    compact_items(const Items from, const Kernel kernel, ListView to) {
  compact_share(from, from.count(), kernel, to);
}

template <class Kernel>
void cuda_compact(Executor& executor, const Items& from, const Kernel& kernel, ListView to) {
  // A list may be far shorter than its bound.
  const unsigned blocks = min<unsigned>(blocks_for(from.max_count), 32 * gpu_info().multiprocessors);
  compact_items<<<blocks, kBlock, 0, executor.stream()>>>(from, kernel, to);
  CHECK_LAUNCH();
}

// All rounds run in one cooperative launch, since most are shorter than a launch's overhead.
template <class First, class Second>
__global__ void __launch_bounds__(kBlock, kCompactBlocksPerProcessor)
    loop_items(const PersistentLoop::View view, const First first, const Second second) {
  const cooperative_groups::grid_group grid = cooperative_groups::this_grid();
  int* counts = view.state->counts;
  int round = view.state->rounds;
  int turn = 0;
  const auto take_turn = [&](const auto& kernel, int* from, int* to) {
    const int count = atomic_read(counts[turn]);
    if (grid.thread_rank() == 0) counts[(turn + 2) % 3] = 0;
    if (count == 0) return false;
    turn = (turn + 1) % 3;
    compact_share({.list = {from}}, count, kernel, {to, counts + turn});
    grid.sync();
    return true;
  };
  while (take_turn(InRound<First>{first, round + 1}, view.lists[0], view.lists[1]) &&
         take_turn(InRound<Second>{second, ++round}, view.lists[1], view.lists[0])) {
  }
  if (grid.thread_rank() == 0) view.state->rounds = round;
}

template <class First, class Second>
void cuda_persistent_loop(Executor& executor, Index breadth, const PersistentLoop::View& view, const First& first,
                          const Second& second) {
  const auto blocks = clamp<Index>(blocks_for(breadth), 1, kCompactBlocksPerProcessor * gpu_info().multiprocessors);
  const void* arguments[] = {&view, &first, &second};
  const auto* function = reinterpret_cast<const void*>(&loop_items<First, Second>);
  check_cuda(cudaLaunchCooperativeKernel(function, blocks, kBlock, const_cast<void**>(arguments), 0, executor.stream()),
             __PRETTY_FUNCTION__);
}

}  // namespace dynascope

#define CUDA_COMPACT(Kernel) template void cuda_compact(Executor&, const Items&, const Kernel&, ListView)
#define CUDA_PERSISTENT_LOOP(First, Second) \
  template void cuda_persistent_loop(Executor&, Index, const PersistentLoop::View&, const First&, const Second&)
