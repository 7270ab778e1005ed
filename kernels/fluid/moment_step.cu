// A block marches along z through a tile of cells. In each plane a thread expands its own cell into populations, and
// trades those that move sideways through shared memory. Further warps only expand the ring of cells round the tile.
#include "kernels/core/gpu_choice.h"
#include "kernels/core/launch.cuh"
#include "kernels/fluid/step.h"

namespace dynascope::fluid {
namespace {

template <int Width, int Height, int Blocks>
struct Tile {
  static constexpr int kWidth = Width;
  static constexpr int kHeight = Height;
  static constexpr int kBlocks = Blocks;  // on one multiprocessor
  static constexpr int kInner = kWidth * kHeight;
  static constexpr int kPitch = kWidth + 2;
  static constexpr int kWithRing = kPitch * (kHeight + 2);
  static constexpr int kThreads = ceil_div(kWithRing, 32) * 32;
  static constexpr int kTraded = 16;
  // Two sets, so that one barrier a plane is enough.
  static constexpr int kSharedBytes = 2 * kTraded * kWithRing * sizeof(float);

  // Where a thread's cell lies from the tile's corner. Spare threads repeat the last.
  static __device__ Int3 place(int thread) {
    if (thread < kInner) return {thread % kWidth, thread / kWidth, 0};
    const int in_rows = thread - kInner;
    if (in_rows < 2 * kWidth) return {in_rows % kWidth, in_rows < kWidth ? -1 : kHeight, 0};
    const int in_columns = min(thread, kWithRing - 1) - kInner - 2 * kWidth;
    return {in_columns % 2 == 0 ? -1 : kWidth, in_columns / 2 - 1, 0};
  }
};

__device__ constexpr bool is_traded(int direction) { return direction != 0 && direction != 9 && direction != 10; }
__device__ constexpr int traded_slot(int direction) { return direction - (direction < 9 ? 1 : 3); }

// A cell on its way from memory, as whole words. As halves of words the compiler would repack them, and so wait for
// them, a plane early.
template <class T>
struct Fetched {
  static constexpr int kWords = sizeof(T);
  Group<std::uint32_t, kWords> flat;
  Group<std::uint32_t, kWords / 2> normal;
  Group<std::uint32_t, kWords> deep;

  __device__ Fetched(const MomentArrays<T>& arrays, unsigned i)
      : flat(reinterpret_cast<const decltype(flat)*>(arrays.flat)[i]),
        normal(reinterpret_cast<const decltype(normal)*>(arrays.normal)[i]),
        deep(reinterpret_cast<const decltype(deep)*>(arrays.deep)[i]) {}

  template <int Count>
  static __device__ auto values(Group<std::uint32_t, Count> words) {
#pragma unroll
    for (int k = 0; k < Count; ++k) asm volatile("" : "+r"(words.at[k]));
    return bit_cast<Group<T, 4 * Count / sizeof(T)>>(words);
  }
  [[nodiscard]] __device__ CellState<float> state() const {
    return StoredCell<T>{values(flat), values(normal), values(deep)}.state();
  }
};

template <class T, class Shape>
__global__ void __launch_bounds__(Shape::kThreads, Shape::kBlocks)
    march(const __grid_constant__ StepMoments<T, 3> kernel, const MomentArrays<T> from, int planes) {
  extern __shared__ float traded[];
  const Int3 cells = kernel.step.flow.cells;
  const Int3 place = Shape::place(threadIdx.x);
  const int x = blockIdx.x * Shape::kWidth + place.x;
  const int y = blockIdx.y * Shape::kHeight + place.y;
  const bool finishes = threadIdx.x < Shape::kInner && x < cells.x && y < cells.y;
  const bool sends = threadIdx.x < Shape::kWithRing;
  const Ghosts& ghosts = kernel.step.ghosts;
  const unsigned column = ghosts.source(y, cells.y, 1) * cells.x + ghosts.source(x, cells.x, 0);
  const Boundary side = ghosts.faces.crossed(cells, {x, y, 0});
  const unsigned area = cells.x * cells.y;
  const int beyond_top = ghosts.source(cells.z, cells.z, 2);
  const int first = kernel.step.layers.first + blockIdx.z * planes;
  const int past = min(first + planes, kernel.step.layers.past);

  float* mine = traded + (place.y + 1) * Shape::kPitch + place.x + 1;
  int to_other_set = Shape::kTraded * Shape::kWithRing;
  float f[kDirections] = {};       // what has reached the plane below, so far
  float rising[kDirections] = {};  // from there to this plane
  Fetched<T> next(from, ghosts.source(first - 1, cells.z, 2) * area + column);
  for (int z = first - 1; z <= past; ++z) {
    CellState<float> state = next.state();
    if (side != Boundary::Periodic || z < 0 || z == cells.z)
      state = ghosts.beyond(max(side, ghosts.faces.crossed(cells, {0, 0, z})), cells, state);
    if (z < past) next = Fetched<T>(from, (z + 1 == cells.z ? beyond_top : z + 1) * area + column);
    float sent[kDirections];
    expand<3>(state, sent);
#pragma unroll
    for (int i = 0; i < kDirections; ++i) {
      if (is_traded(i) && sends) mine[traded_slot(i) * Shape::kWithRing] = sent[i];
    }
    __syncthreads();
    if (finishes) {
      const auto received = [&](int i) {
        const Int3 c = velocity_of(i);
        return is_traded(i) ? mine[traded_slot(i) * Shape::kWithRing - c.y * Shape::kPitch - c.x] : sent[i];
      };
#pragma unroll
      for (int i = 0; i < kDirections; ++i) {
        if (velocity_of(i).z < 0) f[i] = received(i);
      }
      if (z > first) kernel.finish({x, y, z - 1}, (z - 1) * area + column, f);
#pragma unroll
      for (int i = 0; i < kDirections; ++i) {
        if (velocity_of(i).z == 0) f[i] = received(i);
        if (velocity_of(i).z <= 0) continue;
        f[i] = rising[i];
        rising[i] = received(i);
      }
    }
    mine += to_other_set;
    to_other_set = -to_other_set;
  }
}

// Each stretch along z starts with two planes of its own, and the last wave of blocks may leave the GPU part empty.
int best_stretch(int tiles, int planes, int blocks_at_once) {
  const auto cost = [&](int stretch) {
    return Index{ceil_div(tiles * ceil_div(planes, stretch), blocks_at_once)} * (stretch + 3);
  };
  int best = planes;
  for (int parts = 2; parts <= min(planes, 64); ++parts) {
    if (cost(ceil_div(planes, parts)) < cost(best)) best = ceil_div(planes, parts);
  }
  return best;
}

// Returns false if the GPU has too little shared memory.
template <class T, class Shape>
bool launch_march(Executor& executor, const Step& step) {
  static const int blocks_at_once = [] {
    int per_processor = 0;
    int processors = 0;
    if (cudaFuncSetAttribute(march<T, Shape>, cudaFuncAttributeMaxDynamicSharedMemorySize, Shape::kSharedBytes) == 0)
      cudaOccupancyMaxActiveBlocksPerMultiprocessor(&per_processor, march<T, Shape>, Shape::kThreads,
                                                    Shape::kSharedBytes);
    cudaGetLastError();
    cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, chosen_gpu());
    return per_processor * processors;
  }();
  if (blocks_at_once == 0) return false;
  const Int3 cells = step.flow.cells;
  const Int3 tiles{ceil_div(cells.x, Shape::kWidth), ceil_div(cells.y, Shape::kHeight), 1};
  const int planes = best_stretch(tiles.x * tiles.y, step.layers.layers(), blocks_at_once);
  march<T, Shape><<<dim3(tiles.x, tiles.y, ceil_div(step.layers.layers(), planes)), Shape::kThreads,
                    Shape::kSharedBytes, executor.stream()>>>({step}, step.flow.moments<T>(), planes);
  CHECK_LAUNCH();
  return true;
}

}  // namespace

void step_moments_cuda(Executor& executor, const Step& step) {
  with_format<Fixed>(step.flow, [&](auto value, auto dimensions) {
    using T = decltype(value);
    constexpr int kDimensions = decltype(dimensions)::value;
    // In FP32 memory is the limit, and a small tile does. In 16 bits arithmetic is, and a tall one has less ring.
    if constexpr (kDimensions == 3 && sizeof(T) == 2) {
      if (launch_march<T, Tile<32, 13, 2>>(executor, step)) return;
    }
    if constexpr (kDimensions == 3) {
      if (launch_march<T, Tile<32, 8, 2>>(executor, step)) return;
    }
    cuda_for_each_cell(executor, step.layers, StepMoments<T, kDimensions>{step});
  });
}

}  // namespace dynascope::fluid
