// The GPU side of launch.h. A .cu file includes this and names each of its kernels with one of the macros at the end.
#pragma once

#include <cub/block/block_reduce.cuh>

#include "kernels/core/cuda_check.h"
#include "kernels/core/launch.h"

namespace dynascope {

constexpr int kBlock = 256;
constexpr Index kMaxReductionBlocks = 1024;

inline unsigned blocks_for(Index count, int per_block = kBlock) {
  return static_cast<unsigned>((count + per_block - 1) / per_block);
}

template <class Kernel>
__global__ void __launch_bounds__(kBlock) each_item(Index count, const Kernel kernel) {
  const Index i = Index{blockIdx.x} * kBlock + threadIdx.x;
  if (i < count) kernel(i);
}

template <class Kernel>
__global__ void __launch_bounds__(kBlock) each_cell(Int3 cells, Int3 corner, int rows, const Kernel kernel) {
  const unsigned in_plane = blockIdx.x * kBlock + threadIdx.x;
  const unsigned y = in_plane / cells.x;
  const Int3 p{static_cast<int>(in_plane - y * cells.x), static_cast<int>(y) + corner.y,
               static_cast<int>(blockIdx.y) + corner.z};
  if (y < rows) kernel(p, cell_index(cells, p));
}

// For a kernel that reads a cell's neighbours, and says so by kIsStencil. A block takes a tile through several planes,
// so that it finds most of them in its own cache.
constexpr int kTileWidth = 32;
constexpr int kTilePlanes = 8;
template <class Kernel>
__global__ void __launch_bounds__(kBlock, 3) each_cell_by_tiles(Int3 cells, int first, int past, const Kernel kernel) {
  Int3 p{static_cast<int>(blockIdx.x * kTileWidth + threadIdx.x),
         static_cast<int>(blockIdx.y * blockDim.y + threadIdx.y), first + static_cast<int>(blockIdx.z) * kTilePlanes};
  if (p.x >= cells.x || p.y >= cells.y) return;
#pragma unroll 1
  for (past = min(past, p.z + kTilePlanes); p.z < past; ++p.z) kernel(p, cell_index(cells, p));
}

// In the first thread.
template <class Result>
__device__ Result merged_in_block(Result result) {
  using Reduce = cub::BlockReduce<Result, kBlock>;
  __shared__ typename Reduce::TempStorage storage;
  return Reduce(storage).Reduce(result, [](Result a, const Result& b) {
    a.merge(b);
    return a;
  });
}

template <class Result>
__device__ void store_block_result(Result result, Result* partials) {
  result = merged_in_block(result);
  if (threadIdx.x == 0) partials[blockIdx.x] = result;
}

template <class Kernel>
__global__ void __launch_bounds__(kBlock)
    reduce_items(Index count, const Kernel kernel, typename Kernel::Result* partials) {
  typename Kernel::Result result;
#pragma unroll 4
  for (Index i = Index{blockIdx.x} * kBlock + threadIdx.x; i < count; i += Index{gridDim.x} * kBlock) kernel(i, result);
  store_block_result(result, partials);
}

// A warp takes one row at a time.
template <class Kernel>
__global__ void __launch_bounds__(kBlock)
    reduce_rows(Int3 cells, int first, int past, const Kernel kernel, typename Kernel::Result* partials) {
  typename Kernel::Result result;
  for (int row = first + (blockIdx.x * kBlock + threadIdx.x) / 32; row < past; row += gridDim.x * kBlock / 32) {
    const int z = row / cells.y;
    const int y = row - z * cells.y;
    for (int x = threadIdx.x % 32; x < cells.x; x += 32) kernel(Int3{x, y, z}, Index{row} * cells.x + x, result);
  }
  store_block_result(result, partials);
}

template <class Kernel>
__global__ void __launch_bounds__(kBlock) accumulate_items(Index count, const Kernel kernel, std::int64_t* total) {
  using Reduce = cub::BlockReduce<unsigned long long, kBlock>;
  __shared__ typename Reduce::TempStorage storage;
  const Index i = Index{blockIdx.x} * kBlock + threadIdx.x;
  const unsigned long long sum = Reduce(storage).Sum(i < count ? kernel.prepared()(i) : 0);
  if (threadIdx.x == 0 && sum != 0) atomicAdd(reinterpret_cast<unsigned long long*>(total), sum);
}

// The launch's name, kernel type included, goes into the message of a failure.
#define CHECK_LAUNCH() check_cuda(cudaGetLastError(), __PRETTY_FUNCTION__)

template <class Result>
Result merge_partials(Executor& executor, unsigned blocks) {
  static_assert(sizeof(Result) * kMaxReductionBlocks <= Executor::kMinStagingBytes);
  executor.wait();
  Result total;
  for (unsigned i = 0; i < blocks; ++i) total.merge(static_cast<const Result*>(executor.staging())[i]);
  return total;
}

template <class Kernel>
void cuda_for_each(Executor& executor, Index count, const Kernel& kernel) {
  each_item<<<blocks_for(count), kBlock, 0, executor.stream()>>>(count, kernel);
  CHECK_LAUNCH();
}

template <class Kernel>
void cuda_for_each_cell(Executor& executor, const Slab& slab, const Kernel& kernel) {
  const Int3 size = slab.size();
  if constexpr (requires { Kernel::kIsStencil; }) {
    if (slab.axis == 2) {
      const dim3 tile(kTileWidth, kBlock / kTileWidth);
      each_cell_by_tiles<<<dim3(blocks_for(size.x, tile.x), blocks_for(size.y, tile.y),
                                blocks_for(size.z, kTilePlanes)),
                           tile, 0, executor.stream()>>>(slab.cells, slab.first, slab.past, kernel);
      CHECK_LAUNCH();
      return;
    }
  }
  each_cell<<<dim3(blocks_for(Index{size.x} * size.y), size.z), kBlock, 0, executor.stream()>>>(
      slab.cells, slab.corner(), size.y, kernel);
  CHECK_LAUNCH();
}

template <class Kernel>
void cuda_accumulate(Executor& executor, Index count, const Kernel& kernel, std::int64_t* total) {
  accumulate_items<<<blocks_for(count), kBlock, 0, executor.stream()>>>(count, kernel, total);
  CHECK_LAUNCH();
}

template <class Kernel>
typename Kernel::Result cuda_reduce(Executor& executor, Index count, const Kernel& kernel) {
  using Result = typename Kernel::Result;
  const unsigned blocks = clamp<Index>(blocks_for(count), 1, kMaxReductionBlocks);
  reduce_items<<<blocks, kBlock, 0, executor.stream()>>>(count, kernel, static_cast<Result*>(executor.staging()));
  CHECK_LAUNCH();
  return merge_partials<Result>(executor, blocks);
}

template <class Kernel>
typename Kernel::Result cuda_reduce_cells(Executor& executor, const Slab& slab, const Kernel& kernel) {
  using Result = typename Kernel::Result;
  const auto first = static_cast<int>(slab.first_cell() / max(slab.cells.x, 1));
  const int rows = slab.size().y * slab.size().z;
  const unsigned blocks = clamp<Index>(blocks_for(Index{rows} * 32), 1, kMaxReductionBlocks);
  reduce_rows<<<blocks, kBlock, 0, executor.stream()>>>(slab.cells, first, first + rows, kernel,
                                                        static_cast<Result*>(executor.staging()));
  CHECK_LAUNCH();
  return merge_partials<Result>(executor, blocks);
}

}  // namespace dynascope

#define CUDA_FOR_EACH(Kernel) template void cuda_for_each(Executor&, Index, const Kernel&)
#define CUDA_FOR_EACH_CELL(Kernel) template void cuda_for_each_cell(Executor&, const Slab&, const Kernel&)
#define CUDA_ACCUMULATE(Kernel) template void cuda_accumulate(Executor&, Index, const Kernel&, std::int64_t*)
#define CUDA_REDUCE(Kernel) template Kernel::Result cuda_reduce(Executor&, Index, const Kernel&)
#define CUDA_REDUCE_CELLS(Kernel) template Kernel::Result cuda_reduce_cells(Executor&, const Slab&, const Kernel&)
