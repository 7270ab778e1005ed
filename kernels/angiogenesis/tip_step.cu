#include <cooperative_groups.h>

#include <cub/block/block_scan.cuh>

#include "kernels/angiogenesis/tip_step.h"
#include "kernels/angiogenesis/vessel_kernels.h"
#include "kernels/core/batcher.h"
#include "kernels/core/launch.cuh"

namespace dynascope::angiogenesis {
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

// A step is a few microseconds of work, less than three launches would cost, so many steps share one launch.
__device__ __forceinline__ TipProgress take_steps(const TipStep& step, Counts counts, Index steps, Counts* block_totals,
                                                  unsigned block, unsigned blocks) {
  __shared__ int earlier_blocks[3];
  Index done = 0;
  for (; done < steps && step.has_room(counts); ++done) {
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

__global__ void __launch_bounds__(kBlock) step_tips(const __grid_constant__ TipStep step, Counts counts, Index steps,
                                                    Counts* block_totals, TipProgress* out) {
  const TipProgress progress = take_steps(step, counts, steps, block_totals, blockIdx.x, gridDim.x);
  if (blockIdx.x == 0 && threadIdx.x == 0) *out = progress;
}

struct Job {
  SurveyTips tips;
  StepLaw surveying;
  Counts counts;
  Index steps;
  SurveyedProgress* out;
};

__global__ void __launch_bounds__(kBlock) step_jobs(const Job* jobs) {
  __shared__ std::uint64_t words[sizeof(Job) / 8];
  for (int i = threadIdx.x; i < sizeof(words) / 8; i += kBlock)
    words[i] = reinterpret_cast<const std::uint64_t*>(jobs + blockIdx.x)[i];
  __syncthreads();
  Job& job = *reinterpret_cast<Job*>(words);
  const TipProgress progress = take_steps(job.tips.step, job.counts, job.steps, nullptr, 0, 1);
  if (threadIdx.x == 0) job.tips.step.law = job.surveying;
  __syncthreads();
  TipSurvey survey;
  for (int id = threadIdx.x; id < progress.counts.sprouts; id += kBlock) job.tips(id, survey);
  survey = merged_in_block(survey);
  if (threadIdx.x == 0) *job.out = {progress, survey};
}

}  // namespace

SurveyedProgress step_tips_batched(Executor& executor, const TipStep& step, Counts counts, Index steps,
                                   const StepLaw& surveying) {
  static_assert(Batcher::kMaxRuns * sizeof(Job) <= Executor::kStagingBytes);
  static const GpuFunction kernel = [] {
    cudaFunction_t function = nullptr;
    check_cuda(cudaGetFuncBySymbol(&function, reinterpret_cast<const void*>(step_jobs)), "finding a kernel");
    return GpuFunction(function, {kBlock, 1, 1});
  }();
  const Job job{{step}, surveying, counts, steps, static_cast<SurveyedProgress*>(executor.staging())};
  executor.batcher()->run(executor, reinterpret_cast<std::size_t>(&kernel), kernel, std::as_bytes(std::span(&job, 1)));
  return *job.out;
}

TipProgress step_tips_cuda(Executor& executor, const TipStep& step, Counts counts, Index steps, Counts* block_totals) {
  static_assert(kMaxTipBlocks <= kBlock);
  const int blocks = clamp<int>(blocks_for(counts.sprouts), 1, min(kMaxTipBlocks, gpu_info().multiprocessors));
  auto* out = static_cast<TipProgress*>(executor.staging());
  void* arguments[] = {const_cast<TipStep*>(&step), &counts, &steps, &block_totals, &out};
  check_cuda(cudaLaunchCooperativeKernel(reinterpret_cast<const void*>(step_tips), blocks, kBlock, arguments, 0,
                                         executor.stream()),
             "moving tips");
  executor.wait();
  return *out;
}

}  // namespace dynascope::angiogenesis
