#include "kernels/analysis/histogram.h"
#include "kernels/analysis/labelling.h"
#include "kernels/analysis/pick_kernels.h"
#include "kernels/analysis/regions.h"
#include "kernels/analysis/spectrum_kernels.h"
#include "kernels/core/heavy_launch.cuh"

namespace dynascope {

CUDA_FOR_EACH(analysis::MarkEqual);
CUDA_FOR_EACH(analysis::SampleLine);
CUDA_REDUCE_CELLS(analysis::SumBox);
CUDA_REDUCE(analysis::FindRange);
CUDA_FOR_EACH_CELL(analysis::MarkCells);
CUDA_COLLECT(analysis::EmitRuns);
CUDA_FOR_EACH_CELL(analysis::JoinRuns);
CUDA_COLLECT(analysis::EmitRoots);
CUDA_FOR_EACH(analysis::NumberRoots);
CUDA_FOR_EACH_CELL(analysis::WriteLabels);
CUDA_FOR_EACH_CELL(analysis::AddMoments);
CUDA_FOR_EACH(analysis::AddOverlaps);
CUDA_COLLECT(analysis::EmitOverlaps);
CUDA_FOR_EACH_CELL(analysis::WriteFeatureFields);
CUDA_FOR_EACH_CELL(analysis::ApplyWindow);
CUDA_FOR_EACH_CELL(analysis::AddToShells);
CUDA_REDUCE(analysis::NearestElement);
CUDA_REDUCE(analysis::NearestTube);
CUDA_REDUCE(analysis::FindId);

namespace analysis {
namespace {

constexpr int kWordsPerWarp = 8;

__global__ void __launch_bounds__(kBlock) mark_words(const MarkCells mark, Index words) {
  const Index first = (Index{blockIdx.x} * kBlock + threadIdx.x) / kWordBits * kWordsPerWarp;
  const int lane = threadIdx.x % kWordBits;
  const int width = mark.scalars.points.x;
  const int per_row = ceil_div(width, kWordBits);
  Index row = first / per_row;
  int x = static_cast<int>(first - row * per_row) * kWordBits;
  // Issue every load before the first ballot waits for one.
  float values[kWordsPerWarp];
#pragma unroll
  for (int k = 0; k < kWordsPerWarp; ++k) {
    values[k] = first + k < words && x + lane < width ? mark.scalars(row * width + x + lane) : mark.threshold.level;
    x += kWordBits;
    if (x >= width) x = 0, ++row;
  }
  Word own = 0;
#pragma unroll
  for (int k = 0; k < kWordsPerWarp; ++k) {
    const Word marked = __ballot_sync(~0U, mark.threshold.selects(values[k]));
    if (lane == k) own = marked;
  }
  if (lane < kWordsPerWarp && first + lane < words) mark.bits[first + lane] = own;
}

constexpr int kCountingBlock = 512;
// Resident blocks per multiprocessor, which holds 2,048 threads on the A100, H100 and B200, and at least 1,024 on the
// others.
#if __CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900 || __CUDA_ARCH__ == 1000
constexpr int kCountingBlocks = 4;
#else
constexpr int kCountingBlocks = 2;
#endif
constexpr int kCounters = 8192;

// Each lane has a private copy of the bins in its own bank, so that a smooth field causes no atomic contention.
__global__ void __launch_bounds__(kCountingBlock, kCountingBlocks)
    count_values(const Scalars scalars, Index quads, const Bins bins, int copies, Index* totals) {
  __shared__ unsigned counters[kCounters];
  for (int i = threadIdx.x; i < kCounters; i += kCountingBlock) counters[i] = 0;
  __syncthreads();
  unsigned* const own = counters + threadIdx.x % copies;
  const auto count = [&](float value) {
    if (const int bin = bins.of(value); bin >= 0) atomicAdd(own + bin * copies, 1U);
  };
  const auto count_four = [&](float4 four) { count(four.x), count(four.y), count(four.z), count(four.w); };
  const Index start = Index{blockIdx.x} * kCountingBlock + threadIdx.x;
  const Index stride = Index{gridDim.x} * kCountingBlock;
  const auto* packed = reinterpret_cast<const float4*>(scalars.samples.values);
  Index i = start;
  for (; i + stride < quads; i += 2 * stride) {
    const float4 first = __ldcs(packed + i);
    const float4 second = __ldcs(packed + i + stride);
    count_four(first);
    count_four(second);
  }
  if (i < quads) count_four(packed[i]);
  for (i = 4 * quads + start; i < cell_count(scalars.points); i += stride) count(scalars(i));
  __syncthreads();
  for (int bin = threadIdx.x; bin < bins.count; bin += kCountingBlock) {
    Index sum = 0;
    for (int copy = 0; copy < copies; ++copy) sum += counters[bin * copies + (bin + copy) % copies];
    if (sum > 0) atomic_add(totals[bin], sum);
  }
}

__global__ void __launch_bounds__(kBlock) read_regions(const __grid_constant__ RegionReader reader, BoxSums* out) {
  start_in_order(Order::After);
  const int thread = threadIdx.x;
  store_block_result(reader.read(blockIdx.x, {thread % 32, thread / 32, 0}, {32, kBlock / 32, 1}), out);
}

}  // namespace

void RegionReader::run_on_gpu(Executor& executor, BoxSums* out) const {
  launch_early(executor, read_regions, parts(), kBlock, *this, out);
}

void mark_cells_on_gpu(Executor& executor, const MarkCells& mark) {
  const Index words = cell_count(words_for(mark.scalars.points));
  mark_words<<<blocks_for(words, kBlock / kWordBits * kWordsPerWarp), kBlock, 0, executor.stream()>>>(mark, words);
  CHECK_LAUNCH();
}

void Histogram::count_on_gpu(const Scalars& scalars, const Bins& bins) {
  int copies = 32;
  while (copies * bins.count > kCounters) copies /= 2;
  const Index values = cell_count(scalars.points);
  const bool is_packed = scalars.samples.components == 1 && scalars.excluded == nullptr &&
                         reinterpret_cast<std::uintptr_t>(scalars.samples.values) % 16 == 0;
  const unsigned blocks = min<unsigned>(blocks_for(values, 8 * kCountingBlock), 4 * gpu_info().multiprocessors);
  counts_.fill_bytes(0);
  count_values<<<blocks, kCountingBlock, 0, executor_.stream()>>>(scalars, is_packed ? values / 4 : 0, bins, copies,
                                                                  counts_.data());
  CHECK_LAUNCH();
}

}  // namespace analysis
}  // namespace dynascope
