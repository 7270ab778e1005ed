// The kernels of a fractional species' memory (see history.h). Each takes N consecutive cells: one on the GPU, and on
// the CPU enough to fill its vectors. Planes are `stride` apart.
#pragma once

#include "kernels/core/portable.h"

namespace dynascope::reaction {

constexpr int kHistoryBlock = 8;

template <class T>
struct RecordChange {
  const T* before;
  const T* after;
  T* change;

  template <int N = 1>
  HOST_DEVICE void operator()(Index first) const {
    T changes[N];
    for (int i = 0; i < N; ++i) changes[i] = after[first + i] - before[first + i];
    for (int i = 0; i < N; ++i) change[first + i] = changes[i];
  }
};

// Adds the steps of the present block to what the earlier blocks contribute.
template <class T>
struct SumMemoryTerm {
  const T* tail;
  const T* changes;
  Index stride;
  int count;
  T weights[kHistoryBlock];
  T* memory;

  template <int N = 1>
  HOST_DEVICE void operator()(Index first) const {
    T sum[N];
    for (int i = 0; i < N; ++i) sum[i] = tail[first + i];
    UNROLL
    for (int step = 0; step < kHistoryBlock; ++step) {
      for (int i = 0; i < N && step < count; ++i)
        sum[i] = std::fma(weights[step], changes[step * stride + first + i], sum[i]);
    }
    for (int i = 0; i < N; ++i) memory[first + i] = sum[i];
  }
};

template <class T>
struct ModeWeights {
  T loss;                          // over the block that has ended
  T gain[kHistoryBlock];           // from each of its steps
  T output_weight[kHistoryBlock];  // to each step of the next
};

template <class T>
struct FoldIntoModes {
  const T* changes;
  Index stride;
  int count;
  T* modes;
  int mode_count;
  const ModeWeights<T>* weights;
  T* tails;

  template <int N = 1>
  HOST_DEVICE void operator()(Index first) const {
    T change[kHistoryBlock][N];
    T tail[kHistoryBlock][N] = {};
    UNROLL
    for (int step = 0; step < kHistoryBlock; ++step) {
      for (int i = 0; i < N; ++i) change[step][i] = step < count ? changes[step * stride + first + i] : 0;
    }
    // The next mode is loaded before this one is stored, or the load would wait for the store.
    T ahead[N];
    for (int i = 0; i < N; ++i) ahead[i] = modes[first + i];
    for (int mode = 0; mode < mode_count; ++mode) {
      const ModeWeights<T> weight = weights[mode];
      T value[N];
      for (int i = 0; i < N; ++i) value[i] = ahead[i];
      for (int i = 0; i < N; ++i) ahead[i] = modes[min(mode + 1, mode_count - 1) * stride + first + i];
      for (int i = 0; i < N; ++i) {
        // The small terms are summed first: a slow mode loses far less than its last bit in a block.
        T net = -weight.loss * value[i];
        UNROLL
        for (int step = 0; step < kHistoryBlock; ++step) net = std::fma(weight.gain[step], change[step][i], net);
        value[i] += net;
        UNROLL
        for (int step = 0; step < kHistoryBlock; ++step)
          tail[step][i] = std::fma(weight.output_weight[step], value[i], tail[step][i]);
      }
      for (int i = 0; i < N; ++i) modes[mode * stride + first + i] = value[i];
    }
    UNROLL
    for (int step = 0; step < kHistoryBlock; ++step) {
      for (int i = 0; i < N; ++i) tails[step * stride + first + i] = tail[step][i];
    }
  }
};

// There are kHistoryBlock weights for each earlier step.
template <class T>
struct SumWholeHistory {
  const T* changes;
  Index stride;
  Index count;
  const T* weights;
  T* tails;

  template <int N = 1>
  HOST_DEVICE void operator()(Index first) const {
    T tail[kHistoryBlock][N] = {};
#ifdef __CUDA_ARCH__
#pragma unroll 8
#endif
    for (Index past = 0; past < count; ++past) {
      UNROLL
      for (int step = 0; step < kHistoryBlock; ++step) {
        const T weight = weights[past * kHistoryBlock + step];
        for (int i = 0; i < N; ++i) tail[step][i] = std::fma(weight, changes[past * stride + first + i], tail[step][i]);
      }
    }
    UNROLL
    for (int step = 0; step < kHistoryBlock; ++step) {
      for (int i = 0; i < N; ++i) tails[step * stride + first + i] = tail[step][i];
    }
  }
};

}  // namespace dynascope::reaction
