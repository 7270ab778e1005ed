#include "kernels/core/launch.cuh"
#include "kernels/fluid/step.h"

namespace dynascope::fluid {
namespace {

constexpr int kMaxBlock = 512;
constexpr int kHalfBlock = 128;
constexpr int kPairs = 2;  // of cells, for each thread of step_halves
constexpr unsigned kWholeWarp = 0xFFFFFFFFU;

// The first of a thread's `Width` cells. Alternate steps sweep in opposite directions, so each starts on what the last
// one left in the L2 cache.
template <Layout From, int Width>
__device__ Int3 first_cell(Int3 cells, int first_plane) {
  constexpr bool kBackwards = From == Layout::Swapped;
  const unsigned in_plane = ((kBackwards ? gridDim.x - 1 - blockIdx.x : blockIdx.x) * blockDim.x + threadIdx.x) * Width;
  const unsigned y = in_plane / cells.x;
  return {static_cast<int>(in_plane - y * cells.x), static_cast<int>(y),
          first_plane + static_cast<int>(kBackwards ? gridDim.y - 1 - blockIdx.y : blockIdx.y)};
}

// Populations::arriving in 32 bits, as a lattice has fewer than 2^32 cells. The caller has shifted x.
template <Layout From, class T>
__device__ __forceinline__ T* slot_of(const Populations<T>& populations, Int3 p, int direction) {
  const Int3 cells = populations.cells;
  if constexpr (From == Layout::Swapped) {
    const Int3 c = velocity_of(direction);
    if (c.y != 0) p.y = wrapped(p.y - c.y, cells.y);
    if (c.z != 0) p.z = wrapped(p.z - c.z, cells.z);
    direction = opposite(direction);
  }
  return populations.values + populations.plane * direction + ((unsigned(p.z) * cells.y + p.y) * cells.x + p.x);
}

// One cell per thread, numbered through all layers so that a warp's words stay aligned whatever the grid's size. No
// register cap: on an H100, capping at 64 costs 4%.
template <int Dimensions, bool Forced, Scheme Model, Layout From>
__global__ void __launch_bounds__(kMaxBlock, 1)
    step_floats(const Populations<float> populations, const Collision collision, const BodyForce body_force,
                Float3* outlet, unsigned first, unsigned count) {
  const Int3 cells = populations.cells;
  const unsigned item = (From == Layout::Swapped ? gridDim.x - 1 - blockIdx.x : blockIdx.x) * blockDim.x + threadIdx.x;
  if (item >= count) return;
  const unsigned row = (first + item) / cells.x;
  const unsigned z = Dimensions == 3 ? row / cells.y : 0;
  const Int3 p{static_cast<int>(first + item - row * cells.x), static_cast<int>(row - z * cells.y),
               static_cast<int>(z)};
  const auto slot = [&](int direction) -> float& {
    const int shift = From == Layout::Swapped ? -velocity_of(direction).x : 0;
    return *slot_of<From>(populations, {shift != 0 ? wrapped(p.x + shift, cells.x) : p.x, p.y, p.z}, direction);
  };
  float f[kDirections];
#pragma unroll
  for (int i = 0; i < kDirectionsIn<Dimensions>; ++i) f[i] = slot(i);
  Float3 velocity;
  if constexpr (Forced) {
    const Float3 force = body_force.at(p, first + item);
    velocity = collide<Dimensions, Model>(f, collision, force);
    body_force.store_velocity(first + item, velocity, force);
  } else {
    velocity = collide<Dimensions, Model>(f, collision, NoForce{});
  }
  if (outlet != nullptr && p.x == cells.x - 1) outlet[row] = velocity;
#pragma unroll
  for (int i = 0; i < kDirectionsIn<Dimensions>; ++i) slot(i) = f[opposite(i)];
}

__device__ __forceinline__ unsigned pack_pair(float low, float high) {
#if __CUDA_ARCH__ >= 800
  unsigned pair;
  asm("cvt.rz.f16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
  return pair;
#else
  return __half_as_ushort(__float2half_rz(low)) | unsigned{__half_as_ushort(__float2half_rz(high))} << 16U;
#endif
}

// The halves of four neighbouring cells, which move as one aligned word.
struct alignas(4 * kPairs) HalfRun {
  unsigned pairs[kPairs];

  // Every half moves one place, and the nearest half of `neighbour` comes in.
  __device__ void shift_up(unsigned neighbour) {
#pragma unroll
    for (int k = kPairs - 1; k >= 0; --k) pairs[k] = __byte_perm(k > 0 ? pairs[k - 1] : neighbour, pairs[k], 0x5432);
  }
  __device__ void shift_down(unsigned neighbour) {
#pragma unroll
    for (int k = 0; k < kPairs; ++k)
      pairs[k] = __byte_perm(pairs[k], k + 1 < kPairs ? pairs[k + 1] : neighbour, 0x5432);
  }
  [[nodiscard]] __device__ unsigned from_below() const { return __shfl_up_sync(kWholeWarp, pairs[kPairs - 1], 1); }
  [[nodiscard]] __device__ unsigned from_above() const { return __shfl_down_sync(kWholeWarp, pairs[0], 1); }

  // Leaves out the first half, or the last, which belongs to another warp.
  __device__ void store(Half* to, bool without_first, bool without_last) const {
    if (!without_first && !without_last) {
      *reinterpret_cast<HalfRun*>(to) = *this;
      return;
    }
#pragma unroll
    for (int k = 0; k < kPairs; ++k) {
      if (k == 0 && without_first) {
        to[1] = pairs[0] >> 16U;
      } else if (k == kPairs - 1 && without_last) {
        to[2 * k] = pairs[k];
      } else {
        reinterpret_cast<unsigned*>(to)[k] = pairs[k];
      }
    }
  }
};

// Slots that lie one cell along x are moved as aligned words all the same, and passed between lanes. Only the ends of
// a warp or a row touch single halves.
template <Scheme Model, Layout From>
__global__ void __launch_bounds__(kHalfBlock, From == Layout::Swapped && Model == Scheme::Regularised ? 4 : 3)
    step_halves(const Populations<Half> populations, const Collision collision, std::uint32_t step, Float3* outlet,
                int first_plane) {
  constexpr int kWidth = 2 * kPairs;
  const Int3 cells = populations.cells;
  Int3 p = first_cell<From, kWidth>(cells, first_plane);
  const bool is_inside = p.y < cells.y;
  if (!is_inside) p.y = 0;  // the thread must still take part in the shuffles
  const bool is_lowest = threadIdx.x % 32 == 0 || p.x == 0;
  const bool is_highest = threadIdx.x % 32 == 31 || p.x + kWidth == cells.x;
  const int below = wrapped(p.x - 1, cells.x) - p.x;
  const int above = wrapped(p.x + kWidth, cells.x) - p.x;
  const auto shift = [](int direction) { return From == Layout::Swapped ? -velocity_of(direction).x : 0; };

  HalfRun runs[kDirections];
  Half outer[kDirections];
#pragma unroll
  for (int i = 0; i < kDirections; ++i) {
    const Half* slots = slot_of<From>(populations, p, i);
    runs[i] = *reinterpret_cast<const HalfRun*>(slots);
    if (shift(i) != 0) outer[i] = (shift(i) < 0 ? is_lowest : is_highest) ? slots[shift(i) < 0 ? below : above] : 0;
  }
#pragma unroll
  for (int i = 0; i < kDirections; ++i) {
    if (shift(i) == 0) continue;
    const unsigned passed = shift(i) < 0 ? runs[i].from_below() : runs[i].from_above();
    if (shift(i) < 0) runs[i].shift_up(is_lowest ? unsigned{outer[i]} << 16U : passed);
    if (shift(i) > 0) runs[i].shift_down(is_highest ? outer[i] : passed);
  }

  const unsigned cell = (unsigned(p.z) * cells.y + p.y) * cells.x + p.x;
#pragma unroll
  for (int k = 0; k < kPairs; ++k) {
    float f[2][kDirections];
#pragma unroll
    for (int half = 0; half < 2; ++half) {
#pragma unroll
      for (int i = 0; i < kDirections; ++i) f[half][i] = value_of(static_cast<Half>(runs[i].pairs[k] >> 16 * half));
      const Float3 velocity = collide<3, Model>(f[half], collision, NoForce{});
      if (2 * k + half == kWidth - 1 && outlet != nullptr && is_inside && p.x + kWidth == cells.x)
        outlet[p.z * cells.y + p.y] = velocity;
    }
    const Dither low(cell + 2 * k, step);
    const Dither high(cell + 2 * k + 1, step);
#pragma unroll
    for (int i = 0; i < kDirections; ++i)
      runs[i].pairs[k] = pack_pair(dithered(f[0][opposite(i)], low.draw(i)), dithered(f[1][opposite(i)], high.draw(i)));
  }

#pragma unroll
  for (int i = 0; i < kDirections; ++i) {
    Half* slots = slot_of<From>(populations, p, i);
    if (shift(i) < 0) {
      if (is_inside && is_lowest) slots[below] = runs[i].pairs[0];
      runs[i].shift_down(runs[i].from_above());
    } else if (shift(i) > 0) {
      if (is_inside && is_highest) slots[above] = runs[i].pairs[kPairs - 1] >> 16U;
      runs[i].shift_up(runs[i].from_below());
    }
    if (is_inside) runs[i].store(slots, shift(i) > 0 && is_lowest, shift(i) < 0 && is_highest);
  }
}

template <Scheme Model, Layout From>
void launch_tuned(Executor& executor, const Step& step) {
  const Int3 cells = step.flow.cells;
  if (step.flow.storage == Storage::Fp32) {
    // Shifted rows share sectors with their neighbours, so a block does best when it spans a whole row.
    const int block = cells.x >= kMaxBlock && step.flow.dimensions == 3 ? kMaxBlock : kBlock;
    const bool is_forced = step.body_force.is_active();
    const auto kernel = step.flow.dimensions == 2
                            ? (is_forced ? step_floats<2, true, Model, From> : step_floats<2, false, Model, From>)
                            : (is_forced ? step_floats<3, true, Model, From> : step_floats<3, false, Model, From>);
    kernel<<<blocks_for(step.layers.count(), block), block, 0, executor.stream()>>>(
        step.flow.populations<float>(), step.collision, step.body_force, step.outlet_velocities,
        step.layers.first_cell(), step.layers.count());
    return;
  }
  const dim3 blocks(blocks_for(Index{cells.x} * cells.y / (2 * kPairs), kHalfBlock), step.layers.layers());
  step_halves<Model, From><<<blocks, kHalfBlock, 0, executor.stream()>>>(
      step.flow.populations<Half>(), step.collision, step.flow.step, step.outlet_velocities, step.layers.first);
}

}  // namespace

void step_populations_cuda(Executor& executor, const Step& step) {
  const FlowView& flow = step.flow;
  if (!step.suits_tuned_populations()) {
    if (flow.dimensions == 2) return cuda_for_each_cell(executor, step.layers, StepPopulations<Half, 2>{step});
    return cuda_for_each_cell(executor, step.layers, StepPopulations<Half, 3>{step});
  }
  if (step.layers.count() <= 0) return;
  with_scheme(step.collision, [&](auto scheme) {
    constexpr Scheme kModel = decltype(scheme)::value;
    if (flow.layout == Layout::Natural) return launch_tuned<kModel, Layout::Natural>(executor, step);
    launch_tuned<kModel, Layout::Swapped>(executor, step);
  });
  CHECK_LAUNCH();
}

}  // namespace dynascope::fluid
