// Any number of steps of a small 2D grid within one block, for nvcc and NVRTC alike. Each block is a separate run.
//
// The grid stays in shared memory. A thread works down a column of `Tall` cells, and holds their results in registers
// until all have read what they need.
#pragma once

#include "kernels/reaction/march.cuh"
#include "kernels/reaction/state_sample.h"

namespace dynascope::reaction {

// Every thread gets the result.
template <class T>
__device__ __forceinline__ Extremes<T> extremes_of_block(Extremes<T> found) {
  __shared__ std::uint64_t words[kResidentThreads / 32 * sizeof(Extremes<T>) / 8];
  auto* const of_warps = reinterpret_cast<Extremes<T>*>(words);
  for (int distance = 16; distance > 0; distance /= 2) {
    const auto others = [&](auto value) { return __shfl_xor_sync(~0U, value, distance); };
    found.merge({others(found.low), others(found.high), others(found.at_low), others(found.at_high),
                 others(found.first_diverged)});
  }
  __syncthreads();
  if (threadIdx.x % 32 == 0) of_warps[threadIdx.x / 32] = found;
  __syncthreads();
#pragma unroll 1
  for (int warp = 0; warp < blockDim.x / 32; ++warp) found.merge(of_warps[warp]);
  return found;
}

// `state` is the same as the outputs, which this makes the inputs too.
template <int Species, class T, class Cell>
__device__ __forceinline__ void write_sample(Arguments<T>& arguments, const Cell* state, int count) {
  __shared__ int at_extremes[2 * Species];
  auto& sample = *static_cast<StateSample<T>*>(arguments.sample);
#pragma unroll 1
  for (int plane = 0; plane < Species; ++plane) {
    Extremes<T> found;
    for (int i = threadIdx.x; i < count; i += blockDim.x) found.add(state[i].at[plane], i);
    found = extremes_of_block(found);
    if (threadIdx.x != 0) continue;
    sample.extremes[plane] = found;
    at_extremes[2 * plane] = static_cast<int>(min<Index>(found.at_low, count - 1));
    at_extremes[2 * plane + 1] = static_cast<int>(min<Index>(found.at_high, count - 1));
    arguments.inputs[plane] = arguments.outputs[plane];
  }
  __syncthreads();
  const int places = StateSample<T>::cell_count(arguments.layout, Species) * Species * StateSample<T>::kStar;
  for (int place = threadIdx.x; place < places; place += blockDim.x)
    sample.fill(place, arguments, Species, at_extremes);
}

template <class Rule, int Tall, class T = typename Rule::Real>
__device__ __forceinline__ void step_resident(const Arguments<T>* all) {
  constexpr int kBytes = Rule::kPlanes * sizeof(T);
  struct alignas((kBytes & -kBytes) < 16 ? (kBytes & -kBytes) : 16) Cell {
    T at[Rule::kPlanes];
  };
  __shared__ std::uint64_t words[sizeof(Arguments<T>) / 8];
  extern __shared__ float4 shared[];
  for (int i = threadIdx.x; i < sizeof(words) / 8; i += blockDim.x)
    words[i] = reinterpret_cast<const std::uint64_t*>(all + blockIdx.x)[i];
  __syncthreads();
  auto& arguments = *reinterpret_cast<Arguments<T>*>(words);
  Cell* const state = reinterpret_cast<Cell*>(shared);
  const Int3 cells = arguments.layout.cells;
  const int count = cells.x * cells.y;
  for (int i = threadIdx.x; i < count; i += blockDim.x) {
    UNROLL
    for (int plane = 0; plane < Rule::kPlanes; ++plane) state[i].at[plane] = arguments.inputs[plane][i];
  }

  const auto source = [&](int i, int axis) {
    return source_index(min(i, cells[axis]), cells[axis], arguments.layout.boundaries[0][2 * axis]);
  };
  const int x = threadIdx.x % cells.x;
  const int top = threadIdx.x / cells.x * Tall;
  const int left = source(x - 1, 0);
  const int right = source(x + 1, 0);
  const int before = source(top - 1, 1) * cells.x;
  const int beyond = source(cells.y, 1) * cells.x;
#pragma unroll 1
  for (int step = arguments.steps; step > 0; --step) {
    int start = top * cells.x;
    // Otherwise every row's addresses would be kept from step to step, which would spill registers.
    asm volatile("" : "+r"(start));
    __syncthreads();
    T next[Tall][Rule::kOutputs];
    int here = start < count ? start : beyond;
    Cell older = state[before + x];
    Cell middle = state[here + x];
    UNROLL
    for (int row = 0; row < Tall; ++row) {
      const int after = start + (row + 1) * cells.x < count ? start + (row + 1) * cells.x : beyond;
      const Cell newer = state[after + x];
      const Cell sides[2] = {state[here + left], state[here + right]};
      T tap[Rule::kTaps + 1];
      for_each_number<Rule::kTaps>([&](auto number) {
        constexpr Tap kTap = Rule::tap(decltype(number)::kValue);
        constexpr Int3 kStep = kTap.offset;
        T& value = tap[decltype(number)::kValue];
        if constexpr (kTap.is_position()) {
          value = static_cast<T>(source((Int3{x, top + row, 0} + kStep)[kTap.axis()], kTap.axis()));
        } else if constexpr (kStep.x != 0) {
          value = sides[kStep.x > 0].at[kTap.plane];
        } else {
          value = (kStep.y == 0 ? middle : kStep.y < 0 ? older : newer).at[kTap.plane];
        }
      });
      Rule::evaluate(arguments.uniforms, tap, arguments.keys, next[row]);
      older = middle;
      middle = newer;
      here = after;
    }
    __syncthreads();
    asm volatile("" : "+r"(start));
    UNROLL
    for (int row = 0; row < Tall; ++row) {
      if (const int i = start + row * cells.x + x; i < count) {
        UNROLL
        for (int plane = 0; plane < Rule::kOutputs; ++plane) state[i].at[plane] = next[row][plane];
      }
    }
  }

  __syncthreads();
  for (int i = threadIdx.x; i < count; i += blockDim.x) {
    UNROLL
    for (int plane = 0; plane < Rule::kOutputs; ++plane)
      arguments.outputs[plane][i] = arguments.outputs[Rule::kOutputs + plane][i] = state[i].at[plane];
  }
  write_sample<Rule::kOutputs>(arguments, state, count);
}

}  // namespace dynascope::reaction
