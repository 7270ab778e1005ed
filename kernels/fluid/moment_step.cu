// A block marches along z through a tile of cells. In each plane a thread reconstructs its cell's populations, and
// exchanges those that move in x or y through shared memory. Extra warps only reconstruct the tile's halo.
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
  static constexpr int kWithHalo = kPitch * (kHeight + 2);
  static constexpr int kThreads = ceil_div(kWithHalo, 32) * 32;
  static constexpr int kExchanged = 16;
  // Two sets, so that one barrier a plane is enough.
  static constexpr int kSharedBytes = 2 * kExchanged * kWithHalo * sizeof(float);

  // A thread's cell, relative to the tile's corner. Spare threads repeat the last.
  static __device__ Int3 position(int thread) {
    if (thread < kInner) return {thread % kWidth, thread / kWidth, 0};
    const int in_rows = thread - kInner;
    if (in_rows < 2 * kWidth) return {in_rows % kWidth, in_rows < kWidth ? -1 : kHeight, 0};
    const int in_columns = min(thread, kWithHalo - 1) - kInner - 2 * kWidth;
    return {in_columns % 2 == 0 ? -1 : kWidth, in_columns / 2 - 1, 0};
  }
};

__device__ constexpr bool is_exchanged(int direction) { return direction != 0 && direction != 9 && direction != 10; }
__device__ constexpr int exchange_slot(int direction) { return direction - (direction < 9 ? 1 : 3); }

// A prefetched cell, held as 32-bit words. The compiler would repack 16-bit values, and so wait for the load a plane
// early.
template <class T>
struct Prefetched {
  static constexpr int kWords = sizeof(T);
  AlignedArray<std::uint32_t, kWords> in_plane;
  AlignedArray<std::uint32_t, kWords / 2> normal_stress;
  AlignedArray<std::uint32_t, kWords> out_of_plane;

  __device__ Prefetched(const MomentArrays<T>& arrays, unsigned i)
      : in_plane(reinterpret_cast<const decltype(in_plane)*>(arrays.in_plane)[i]),
        normal_stress(reinterpret_cast<const decltype(normal_stress)*>(arrays.normal_stress)[i]),
        out_of_plane(reinterpret_cast<const decltype(out_of_plane)*>(arrays.out_of_plane)[i]) {}

  template <int Count>
  static __device__ auto values(AlignedArray<std::uint32_t, Count> words) {
#pragma unroll
    for (int k = 0; k < Count; ++k) asm volatile("" : "+r"(words.at[k]));
    return bit_cast<AlignedArray<T, 4 * Count / sizeof(T)>>(words);
  }
  [[nodiscard]] __device__ CellState<float> state() const {
    return StoredCell<T>{values(in_plane), values(normal_stress), values(out_of_plane)}.state();
  }
};

// A block's tile and planes, and where a thread's cell lies in the arrays in each plane.
struct DenseMarch {
  int tiles_in_row;
  int whole;   // the first tiles, which fill whole waves of blocks and so are marched from end to end
  int rest;    // the others, which are cut along z
  int planes;  // in each of their chunks

  struct Place {
    unsigned column;
    unsigned area;
    __device__ Place(const CellMap& map, int x, int y) : column(y * map.cells.x + x), area(map.cells.x * map.cells.y) {}
    [[nodiscard]] __device__ unsigned look_up(int z) const { return z; }
    [[nodiscard]] __device__ unsigned index(unsigned found) const { return found * area + column; }
    static __device__ bool is_stored(unsigned /*index*/) { return true; }
  };

  [[nodiscard]] __device__ Int3 tile() const {
    const int block = static_cast<int>(blockIdx.x);
    const int tile = block < whole ? block : whole + (block - whole) % rest;
    return {tile % tiles_in_row, tile / tiles_in_row, 0};
  }
  [[nodiscard]] __device__ Slab layers(const Slab& all) const {
    if (static_cast<int>(blockIdx.x) < whole) return all;
    const int first = all.first + (static_cast<int>(blockIdx.x) - whole) / rest * planes;
    return all.part(first, min(first + planes, all.past));
  }
};

struct SparseMarch {
  const Column* columns;

  struct Place {
    const std::uint32_t* offsets;
    unsigned area;
    int x;
    __device__ Place(const CellMap& map, int along, int y)
        : offsets(map.offsets + map.block_of({along, y, 0})), area(map.blocks().x * map.cells.y), x(along) {}
    [[nodiscard]] __device__ unsigned look_up(int z) const { return offsets[z * area]; }
    [[nodiscard]] __device__ unsigned index(unsigned found) const { return CellMap::index_in(found, x); }
    static __device__ bool is_stored(unsigned index) { return index >= CellMap::kFirstStored; }
  };

  [[nodiscard]] __device__ Int3 tile() const { return {columns[blockIdx.x].x, columns[blockIdx.x].y, 0}; }
  [[nodiscard]] __device__ Slab layers(const Slab& all) const {
    return all.part(max<int>(columns[blockIdx.x].first, all.first), min<int>(columns[blockIdx.x].past, all.past));
  }
};

// `HasFields` is whether cells have an eddy viscosity, a force, or species to move.
template <class T, class Shape, bool HasFields, class March>
__global__ void __launch_bounds__(Shape::kThreads, Shape::kBlocks)
    march(const __grid_constant__ StepMoments<T, 3> kernel, const MomentArrays<T> from, const March way) {
  extern __shared__ float exchanged[];
  const int first = way.layers(kernel.step.layers).first;
  const int past = way.layers(kernel.step.layers).past;
  if (first >= past) return;
  const Int3 cells = kernel.step.flow.cells;
  const Int3 position = Shape::position(threadIdx.x);
  const int x = way.tile().x * Shape::kWidth + position.x;
  const int y = way.tile().y * Shape::kHeight + position.y;
  const bool is_interior = threadIdx.x < Shape::kInner && x < cells.x && y < cells.y;
  const bool sends = threadIdx.x < Shape::kWithHalo;
  const GhostCells& ghosts = kernel.step.ghosts;
  const typename March::Place place(kernel.step.flow.map(), ghosts.source(x, cells.x, 0), ghosts.source(y, cells.y, 1));
  const Boundary side = ghosts.faces.crossed(cells, {x, y, 0});
  const int beyond_top = ghosts.source(cells.z, cells.z, 2);

  float* own_slots = exchanged + (position.y + 1) * Shape::kPitch + position.x + 1;
  int to_other_set = Shape::kExchanged * Shape::kWithHalo;
  float f[kDirections] = {};       // the populations that have so far arrived in the plane below
  float rising[kDirections] = {};  // those that move from that plane to this one
  unsigned below = 0;
  unsigned here = place.index(place.look_up(ghosts.source(first - 1, cells.z, 2)));
  unsigned found_above = place.look_up(first);
  Prefetched<T> next(from, here);
  // A negative eddy time never counts.
  float next_eddy_time = -0.25F;
  float next_scalar = 0;
#pragma unroll 2
  for (int z = first - 1; z <= past; ++z) {
    CellState<float> state = next.state();
    if (side != Boundary::Periodic || z < 0 || z == cells.z)
      state = ghosts.ghost_state(max(side, ghosts.faces.crossed(cells, {0, 0, z})), cells, state);
    const unsigned above = place.index(found_above);
    if (z < past) next = Prefetched<T>(from, above);
    found_above = place.look_up(z + 2 >= cells.z ? beyond_top : z + 2);
    const float eddy_time = next_eddy_time;
    const float scalar = next_scalar;
    if (HasFields && is_interior && z >= first && z < past) {
      if (kernel.step.eddy_times != nullptr) next_eddy_time = kernel.step.eddy_times[here];
      if (kernel.step.body_force.scalar != nullptr) next_scalar = kernel.step.body_force.scalar[here];
    }
    float sent[kDirections];
    reconstruct<3>(state, sent);
#pragma unroll
    for (int i = 0; i < kDirections; ++i) {
      if (is_exchanged(i) && sends) own_slots[exchange_slot(i) * Shape::kWithHalo] = sent[i];
    }
    __syncthreads();
    if (is_interior) {
      const auto received = [&](int i) {
        const Int3 c = velocity_of(i);
        return is_exchanged(i) ? own_slots[exchange_slot(i) * Shape::kWithHalo - c.y * Shape::kPitch - c.x] : sent[i];
      };
#pragma unroll
      for (int i = 0; i < kDirections; ++i) {
        if (velocity_of(i).z < 0) f[i] = received(i);
      }
      if (z > first && place.is_stored(below))
        HasFields ? kernel.finish({x, y, z - 1}, below, f, &eddy_time, scalar) : kernel.finish_plain(below, f);
#pragma unroll
      for (int i = 0; i < kDirections; ++i) {
        if (velocity_of(i).z == 0) f[i] = received(i);
        if (velocity_of(i).z <= 0) continue;
        f[i] = rising[i];
        rising[i] = received(i);
      }
    }
    below = here;
    here = above;
    own_slots += to_other_set;
    to_other_set = -to_other_set;
  }
}

// The number of planes per block. Each chunk along z costs two extra planes, and the last wave of blocks may leave the
// GPU partly idle.
int best_chunk(int tiles, int planes, int blocks_at_once) {
  const auto cost = [&](int chunk) {
    return Index{ceil_div(tiles * ceil_div(planes, chunk), blocks_at_once)} * (chunk + 3);
  };
  int best = planes;
  for (int parts = 2; parts <= min(planes, 64); ++parts) {
    if (cost(ceil_div(planes, parts)) < cost(best)) best = ceil_div(planes, parts);
  }
  return best;
}

// Returns false if the GPU has too little shared memory.
template <class T, class Shape, bool HasFields, class March>
bool launch_march(Executor& executor, const StoredCells& stored, const Step& step) {
  constexpr auto kKernel = march<T, Shape, HasFields, March>;
  static const int blocks_at_once = [] {
    int per_processor = 0;
    int processors = 0;
    if (cudaFuncSetAttribute(kKernel, cudaFuncAttributeMaxDynamicSharedMemorySize, Shape::kSharedBytes) == 0)
      cudaOccupancyMaxActiveBlocksPerMultiprocessor(&per_processor, kKernel, Shape::kThreads, Shape::kSharedBytes);
    cudaGetLastError();
    cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, chosen_gpu());
    return per_processor * processors;
  }();
  if (blocks_at_once == 0) return false;
  auto blocks = static_cast<int>(stored.columns().count);
  March way{};
  if constexpr (std::is_same_v<March, SparseMarch>) {
    way.columns = stored.columns().data();
  } else {
    way.tiles_in_row = ceil_div(step.flow.cells.x, Shape::kWidth);
    const int tiles = way.tiles_in_row * ceil_div(step.flow.cells.y, Shape::kHeight);
    // Where rows share sectors of memory, neighbours must keep in step for the cache to join their writes.
    way.rest = step.flow.cells.x % 8 == 0 ? tiles % blocks_at_once : tiles;
    way.whole = tiles - way.rest;
    way.planes = best_chunk(way.rest, step.layers.layers(), blocks_at_once);
    blocks = way.whole + way.rest * ceil_div(step.layers.layers(), way.planes);
  }
  if (blocks == 0) return true;
  kKernel<<<blocks, Shape::kThreads, Shape::kSharedBytes, executor.stream()>>>({step}, step.flow.moments<T>(), way);
  CHECK_LAUNCH();
  return true;
}

template <class T, class Shape, class March = DenseMarch>
bool march_with(Executor& executor, const StoredCells& stored, const Step& step) {
  const bool has_fields = step.eddy_times != nullptr || step.body_force.is_active();
  return (has_fields ? launch_march<T, Shape, true, March> : launch_march<T, Shape, false, March>)(executor, stored,
                                                                                                   step);
}

}  // namespace

void step_moments_cuda(Executor& executor, const StoredCells& stored, const Step& step) {
  with_format<Fixed>(step.flow, [&](auto value, auto dimensions) {
    using T = decltype(value);
    constexpr int kDimensions = decltype(dimensions)::value;
    if constexpr (kDimensions == 3) {
      // Every GPU has the shared memory for this tile.
      if (stored.map().is_sparse())
        return void(march_with<T, Tile<Column::kWidth, Column::kHeight, 4>, SparseMarch>(executor, stored, step));
      // FP32 is memory-bound, so a small tile suffices. 16 bits is compute-bound, and a large tile has less halo.
      if constexpr (sizeof(T) == 2) {
        const bool fits_wide_tiles = step.flow.cells.x >= 256 && ceil_div(step.flow.cells.x, 32) % 2 == 0;
        if (fits_wide_tiles && march_with<T, Tile<64, 13, 1>>(executor, stored, step)) return;
        if (march_with<T, Tile<32, 13, 2>>(executor, stored, step)) return;
      }
      if (march_with<T, Tile<32, 8, 2>>(executor, stored, step)) return;
    }
    cuda_for_each_cell(executor, step.layers, StepMoments<T, kDimensions>{step});
  });
}

}  // namespace dynascope::fluid
