// Runs a kernel on either back end.
//
// A kernel is a small struct with a HOST_DEVICE call operator, holding pointers and numbers by value. Ordinary C++
// files launch it; its method's .cu file names it once (see launch.cuh), which compiles it for the GPU.
#pragma once

#include <algorithm>
#include <vector>

#include "kernels/core/executor.h"
#include "kernels/core/slab.h"
#include "kernels/core/vec.h"

namespace dynascope {

template <class Kernel>
void cuda_for_each(Executor& executor, Index count, const Kernel& kernel);
template <class Kernel>
void cuda_for_each_cell(Executor& executor, const Slab& slab, const Kernel& kernel);
template <class Kernel>
typename Kernel::Result cuda_reduce_cells(Executor& executor, const Slab& slab, const Kernel& kernel);
template <class Kernel>
typename Kernel::Result cuda_reduce(Executor& executor, Index count, const Kernel& kernel);
template <class Kernel>
void cuda_accumulate(Executor& executor, Index count, const Kernel& kernel, std::int64_t* total);

// Below this many light items, waking threads costs more than it saves.
constexpr Index kParallelFrom = 2048;

// Calls kernel(i) for i in [0, count).
template <class Kernel>
void for_each(Executor& executor, Index count, const Kernel& kernel) {
  if (count <= 0) return;
  if constexpr (kCudaBuilt) {
    if (executor.on_gpu()) return cuda_for_each(executor, count, kernel);
  }
#pragma omp parallel for num_threads(executor.threads()) if (count >= kParallelFrom)
  for (Index i = 0; i < count; ++i) kernel(i);
}

// Calls kernel(position, index) for every cell of a grid, or of some of its layers.
template <class Kernel>
void for_each_cell(Executor& executor, const Slab& slab, const Kernel& kernel) {
  if (slab.count() <= 0) return;
  if constexpr (kCudaBuilt) {
    if (executor.on_gpu()) return cuda_for_each_cell(executor, slab, kernel);
  }
  const Int3 cells = slab.cells;
  const Int3 from = slab.corner();
  const Int3 to = from + slab.size();
#pragma omp parallel for collapse(2) num_threads(executor.threads()) if (slab.count() >= kParallelFrom)
  for (int z = from.z; z < to.z; ++z) {
    for (int y = from.y; y < to.y; ++y) {
      const Kernel local = kernel;  // lets the compiler keep its members in registers
      const Index row = cell_index(cells, {0, y, z});
      for (int x = 0; x < cells.x; ++x) local({x, y, z}, row + x);
    }
  }
}

template <class Kernel>
void for_each_cell(Executor& executor, Int3 cells, const Kernel& kernel) {
  for_each_cell(executor, Slab(cells), kernel);
}

// Adds kernel.prepared()(i) for i in [0, count) to *total, in the executor's memory, and does not wait. The terms are
// whole numbers, so their order does not matter. prepared() may read what earlier kernels have added up.
template <class Kernel>
void accumulate(Executor& executor, Index count, const Kernel& kernel, std::int64_t* total) {
  if (count <= 0) return;
  if constexpr (kCudaBuilt) {
    if (executor.on_gpu()) return cuda_accumulate(executor, count, kernel, total);
  }
  const auto ready = kernel.prepared();
  auto sum = static_cast<std::uint64_t>(*total);
#pragma omp parallel for num_threads(executor.threads()) firstprivate(ready) \
    reduction(+ : sum) if (count >= kParallelFrom)
  for (Index i = 0; i < count; ++i) sum += static_cast<std::uint64_t>(ready(i));
  *total = static_cast<std::int64_t>(sum);
}

// Merges the results of `parts` pieces of work in a fixed order, so that the thread count cannot change the total.
template <class Result, class Part>
Result merge_parts(const Executor& executor, Index parts, Part part) {
  std::vector<Result> results(static_cast<std::size_t>(parts));
#pragma omp parallel for num_threads(executor.threads()) if (parts > 1)
  for (Index i = 0; i < parts; ++i) results[i] = part(i);
  Result total;
  for (const Result& result : results) total.merge(result);
  return total;
}

// Calls kernel(i, result) for i in [0, count), and waits. Kernel::Result starts empty and has merge().
template <class Kernel>
typename Kernel::Result reduce(Executor& executor, Index count, const Kernel& kernel) {
  using Result = typename Kernel::Result;
  if constexpr (kCudaBuilt) {
    if (executor.on_gpu()) return cuda_reduce(executor, count, kernel);
  }
  constexpr Index kChunk = 8192;
  return merge_parts<Result>(executor, (count + kChunk - 1) / kChunk, [&](Index part) {
    Result result;
    for (Index i = part * kChunk; i < std::min(count, (part + 1) * kChunk); ++i) kernel(i, result);
    return result;
  });
}

// As reduce, calling kernel(position, index, result) for every cell of a grid.
template <class Kernel>
typename Kernel::Result reduce_cells(Executor& executor, Int3 cells, const Kernel& kernel) {
  using Result = typename Kernel::Result;
  if constexpr (kCudaBuilt) {
    if (executor.on_gpu()) return cuda_reduce_cells(executor, Slab(cells), kernel);
  }
  return merge_parts<Result>(executor, Index{cells.y} * cells.z, [&](Index row) {
    Result result;
    const auto y = static_cast<int>(row % cells.y);
    const auto z = static_cast<int>(row / cells.y);
    for (int x = 0; x < cells.x; ++x) kernel({x, y, z}, row * cells.x + x, result);
    return result;
  });
}

}  // namespace dynascope
