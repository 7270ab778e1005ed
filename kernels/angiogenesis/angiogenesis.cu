#include <cooperative_groups.h>

#include <cub/block/block_scan.cuh>

#include "kernels/angiogenesis/field_kernels.h"
#include "kernels/angiogenesis/vessel_kernels.h"
#include "kernels/core/batcher.h"
#include "kernels/core/launch.cuh"

namespace dynascope {

CUDA_FOR_EACH_CELL(angiogenesis::FillProfile);
CUDA_FOR_EACH_CELL(angiogenesis::InitialiseGrowthFactor);
CUDA_FOR_EACH_CELL(angiogenesis::ContinuumStep);
CUDA_REDUCE_CELLS(angiogenesis::MeasureDensity);

CUDA_REDUCE(angiogenesis::MeasureTips);
CUDA_FOR_EACH(angiogenesis::MarkNodes);
CUDA_FOR_EACH(angiogenesis::CountSupplied);
CUDA_FOR_EACH(angiogenesis::WriteNodeAttributes);

namespace angiogenesis {

// The continuum form.
namespace {

// Measured on an H100 at 512^3: deeper marches and taller tiles save arithmetic, but lose more in occupancy.
constexpr int kDepth = 8;  // planes per thread
constexpr int kWarps = 4;  // per block, side by side in y
constexpr int kBlocksPerMultiprocessor = 5;

struct Four {
  Sample cell[4];
};

__device__ __forceinline__ Four load_four(const Fields& fields, Index i) {
  const float4 n = __ldg(reinterpret_cast<const float4*>(fields.density + i));
  const float4 c = __ldg(reinterpret_cast<const float4*>(fields.growth_factor + i));
  const float4 f = __ldg(reinterpret_cast<const float4*>(fields.fibronectin + i));
  return {{{n.x, {c.x, f.x}}, {n.y, {c.y, f.y}}, {n.z, {c.z, f.z}}, {n.w, {c.w, f.w}}}};
}

__device__ __forceinline__ void store_four(const Fields& fields, Index i, const Four& four) {
  const Sample(&s)[4] = four.cell;
  *reinterpret_cast<float4*>(fields.density + i) = {s[0].density, s[1].density, s[2].density, s[3].density};
  *reinterpret_cast<float4*>(fields.growth_factor + i) = {s[0].chemistry.growth_factor, s[1].chemistry.growth_factor,
                                                          s[2].chemistry.growth_factor, s[3].chemistry.growth_factor};
  *reinterpret_cast<float4*>(fields.fibronectin + i) = {s[0].chemistry.fibronectin, s[1].chemistry.fibronectin,
                                                        s[2].chemistry.fibronectin, s[3].chemistry.fibronectin};
}

// A thread marches along z with four cells in registers, so that loads are wide and most fluxes are computed once.
__global__ void __launch_bounds__(32 * kWarps, kBlocksPerMultiprocessor) march(const ContinuumStep step) {
  const Int3 cells = step.cells;
  const int x = (blockIdx.x * 32 + threadIdx.x) * 4;
  const int y = blockIdx.y * kWarps + threadIdx.y;
  const int first = blockIdx.z * kDepth;
  if (x >= cells.x || y >= cells.y) return;

  // At a wall, a cell is its own neighbour.
  const Index plane = Index{cells.x} * cells.y;
  const int to_left = x > 0 ? -1 : 0;
  const int to_right = x + 4 < cells.x ? 4 : 3;
  const int to_front = y > 0 ? -cells.x : 0;
  const int to_back = y + 1 < cells.y ? cells.x : 0;

  Index i = cell_index(cells, {x, y, first});
  Four here = load_four(step.from, i);
  const Four below = load_four(step.from, first > 0 ? i - plane : i);
  float from_below[4];
#pragma unroll
  for (int k = 0; k < 4; ++k) from_below[k] = step.flux(below.cell[k], here.cell[k]);

  for (int z = first; z < min(first + kDepth, cells.z); ++z, i += plane) {
    const Four above = load_four(step.from, z + 1 < cells.z ? i + plane : i);
    const Sample left = step.from.at(i + to_left);
    const Sample right = step.from.at(i + to_right);
    const Four front = load_four(step.from, i + to_front);
    const Four back = load_four(step.from, i + to_back);
    Four next;
    float from_left = step.flux(left, here.cell[0]);
#pragma unroll
    for (int k = 0; k < 4; ++k) {
      const Sample cell = here.cell[k];
      const Float3 out{step.flux(cell, k < 3 ? here.cell[(k + 1) % 4] : right), step.flux(cell, back.cell[k]),
                       step.flux(cell, above.cell[k])};
      next.cell[k] = step.updated(cell, Float3{from_left, step.flux(front.cell[k], cell), from_below[k]} - out);
      from_left = out.x;
      from_below[k] = out.z;
    }
    store_four(step.to, i, next);
    here = above;
  }
}

}  // namespace

void continuum_step_cuda(Executor& executor, const ContinuumStep& step) {
  const Int3 cells = step.cells;
  if (cells.z == 1 || cells.x % 4 != 0) return for_each_cell(executor, cells, step);
  const dim3 blocks(blocks_for(cells.x, 128), blocks_for(cells.y, kWarps), blocks_for(cells.z, kDepth));
  march<<<blocks, dim3(32, kWarps), 0, executor.stream()>>>(step);
  CHECK_LAUNCH();
}

// The hybrid form.
namespace {

using Scan = cub::BlockScan<Counts, kBlock, cub::BLOCK_SCAN_WARP_SCANS>;

struct Add {
  __device__ Counts operator()(Counts a, Counts b) const { return a + b; }
};

// Returns the sum over the threads before this one, and sets `total` to the block's.
__device__ Counts scan_block(Counts own, Counts& total) {
  __shared__ Scan::TempStorage storage;
  Counts before;
  Scan(storage).ExclusiveScan(own, before, Counts{}, Add{}, total);
  __syncthreads();
  return before;
}

__device__ void finish_phase(unsigned blocks) {
  if (blocks == 1) {
    __syncthreads();
  } else {
    cooperative_groups::this_grid().sync();
  }
}

// A step is a few microseconds of work, less than the cost of three launches, so a persistent kernel takes many steps.
__device__ __forceinline__ TipProgress take_steps(const TipStep& step, Counts counts, Index steps, Counts* block_totals,
                                                  unsigned block, unsigned blocks) {
  __shared__ int earlier_blocks[3];
  Index done = 0;
  for (; done < steps && step.has_capacity(counts); ++done) {
    const Index now = step.clock.step + done;
    const int threads = blocks * kBlock;
    const int share = (counts.sprouts + threads - 1) / threads;
    const int first = (block * kBlock + threadIdx.x) * share;
    const int past = min(first + share, counts.sprouts);

    for (int id = first; id < past; ++id) step.propose(id, now);
    finish_phase(blocks);

    Counts own;
    for (int id = first; id < past; ++id) own = own + step.resolve(id);
    Counts added;
    Counts next = counts + scan_block(own, added);
    if (blocks > 1) {
      if (threadIdx.x == 0) block_totals[blockIdx.x] = added;
      finish_phase(blocks);
      const Counts before = scan_block(threadIdx.x < gridDim.x ? block_totals[threadIdx.x] : Counts{}, added);
      if (threadIdx.x == blockIdx.x) *reinterpret_cast<Counts*>(earlier_blocks) = before;
      __syncthreads();
      next = next + *reinterpret_cast<Counts*>(earlier_blocks);
    }

    for (int id = first; id < past; ++id) {
      const Counts adds = step.planned(id);
      step.commit(id, now, next);
      next = next + adds;
    }
    counts = counts + added;
    finish_phase(blocks);
  }
  return {counts, done};
}

// Of this block's share of the tips, in its first thread.
__device__ __forceinline__ TipStatistics measure_tips(const MeasureTips& tips, int count, unsigned block,
                                                      unsigned blocks) {
  TipStatistics statistics;
  for (int id = block * kBlock + threadIdx.x; id < count; id += blocks * kBlock) tips(id, statistics);
  return merged_in_block(statistics);
}

__global__ void __launch_bounds__(kBlock)
    step_tips(const __grid_constant__ TipStep step, const __grid_constant__ MeasureTips tips, Counts counts,
              Index steps, Counts* block_totals, MeasuredProgress* of_blocks) {
  const TipProgress progress = take_steps(step, counts, steps, block_totals, blockIdx.x, gridDim.x);
  const TipStatistics statistics = measure_tips(tips, progress.counts.sprouts, blockIdx.x, gridDim.x);
  if (threadIdx.x == 0) of_blocks[blockIdx.x] = {progress, statistics};
}

struct Job {
  MeasureTips tips;
  StepCoefficients unit_step_scheme;
  Counts counts;
  Index steps;
  MeasuredProgress* out;
};

__global__ void __launch_bounds__(kBlock) step_jobs(const Job* jobs) {
  __shared__ std::uint64_t words[sizeof(Job) / 8];
  for (int i = threadIdx.x; i < sizeof(words) / 8; i += kBlock)
    words[i] = reinterpret_cast<const std::uint64_t*>(jobs + blockIdx.x)[i];
  __syncthreads();
  Job& job = *reinterpret_cast<Job*>(words);
  const TipProgress progress = take_steps(job.tips.step, job.counts, job.steps, nullptr, 0, 1);
  if (threadIdx.x == 0) job.tips.step.scheme = job.unit_step_scheme;
  __syncthreads();
  const TipStatistics statistics = measure_tips(job.tips, progress.counts.sprouts, 0, 1);
  if (threadIdx.x == 0) *job.out = {progress, statistics};
}

}  // namespace

MeasuredProgress step_tips_batched(Executor& executor, const TipStep& step, Counts counts, Index steps,
                                   const StepCoefficients& unit_step_scheme) {
  static_assert(Batcher::kMaxRuns * sizeof(Job) <= Executor::kStagingBytes);
  static const GpuFunction kernel = [] {
    cudaFunction_t function = nullptr;
    check_cuda(cudaGetFuncBySymbol(&function, reinterpret_cast<const void*>(step_jobs)), "finding a kernel");
    return GpuFunction(function, {kBlock, 1, 1});
  }();
  const Job job{{step}, unit_step_scheme, counts, steps, static_cast<MeasuredProgress*>(executor.staging())};
  executor.batcher()->run(executor, reinterpret_cast<std::size_t>(&kernel), kernel, std::as_bytes(std::span(&job, 1)));
  return *job.out;
}

MeasuredProgress step_tips_cuda(Executor& executor, const TipStep& step, Counts counts, Index steps,
                                const StepCoefficients& unit_step_scheme, Counts* block_totals) {
  static_assert(kMaxTipBlocks <= kBlock);
  const int blocks = clamp<int>(blocks_for(counts.sprouts), 1, min(kMaxTipBlocks, gpu_info().multiprocessors));
  auto* of_blocks = static_cast<MeasuredProgress*>(executor.staging());
  MeasureTips tips{step};
  tips.step.scheme = unit_step_scheme;
  void* arguments[] = {const_cast<TipStep*>(&step), &tips, &counts, &steps, &block_totals, &of_blocks};
  check_cuda(cudaLaunchCooperativeKernel(reinterpret_cast<const void*>(step_tips), blocks, kBlock, arguments, 0,
                                         executor.stream()),
             "moving tips");
  executor.wait();
  MeasuredProgress all = of_blocks[0];
  for (int block = 1; block < blocks; ++block) all.statistics.merge(of_blocks[block].statistics);
  return all;
}

}  // namespace angiogenesis
}  // namespace dynascope
