// Lists of work that kernels make for one another, without waiting for the host.
//
// A list is a set: its order varies from run to run, so nothing that a kernel does may depend on it.
#pragma once

#include <array>
#include <utility>

#include "kernels/core/atomic.h"
#include "kernels/core/buffer.h"
#include "kernels/core/launch.h"

namespace dynascope {

constexpr int kNone = -1;

// The items that a kernel outputs for one input. Unused entries are kNone.
template <int Count>
struct Picks {
  static constexpr int kMaxItems = Count;
  int items[Count];
};
using Pick = Picks<1>;

struct PickEach {
  HOST_DEVICE Pick operator()(int item) const { return {item}; }
};

struct ListView {
  int* items;
  int* count;

  HOST_DEVICE void push(int item) const { items[atomic_add(*count, 1)] = item; }
};

// The items of a list, or else `max_count` numbers in steps of `stride`.
struct Items {
  Index max_count = 0;
  int first = 0;
  int stride = 1;
  ListView list{};

  [[nodiscard]] HOST_DEVICE Index count() const { return list.count != nullptr ? *list.count : max_count; }
  HOST_DEVICE int operator[](Index i) const {
    return list.items != nullptr ? list.items[i] : first + static_cast<int>(i) * stride;
  }
};

template <class Kernel>
void cuda_compact(Executor& executor, const Items& from, const Kernel& kernel, ListView to);

// A kernel may have prefetch(far, near), to ask for what it will need for an item well ahead and for one just ahead.
// It must be inlined, or GCC takes it to do nothing.
template <class Kernel>
ALWAYS_INLINE void prefetch(const Kernel& kernel, const Items& items, Index far, Index near) {
  if constexpr (requires { kernel.prefetch(0, 0); }) kernel.prefetch(items[far], items[near]);
}

template <class Kernel>
void cpu_compact(const Executor& executor, const Items& from, const Kernel& kernel, ListView to) {
  constexpr Index kChunk = kParallelFrom;
  constexpr Index kAhead = 12;
  const Index count = from.count();
#pragma omp parallel for schedule(dynamic) num_threads(executor.threads()) if (count > kChunk)
  for (Index start = 0; start < count; start += kChunk) {
    const Kernel local = kernel;
    std::array<int, kChunk* decltype(kernel(0))::kMaxItems> picked;
    int size = 0;
    for (Index i = start, end = std::min(count, start + kChunk); i < end; ++i) {
      if (i + 2 * kAhead < end) prefetch(local, from, i + 2 * kAhead, i + kAhead);
      for (const int item : local(from[i]).items) {
        picked[size] = item;
        size += item != kNone ? 1 : 0;
      }
    }
    if (size > 0) std::copy_n(picked.begin(), size, to.items + atomic_add(*to.count, size));
  }
}

// Stream compaction: calls kernel(item) for each item, and appends what it returns to `to`.
template <class Kernel>
void compact(Executor& executor, const Items& from, const Kernel& kernel, ListView to) {
  if (from.max_count <= 0) return;
  if constexpr (kCudaBuilt) {
    if (executor.on_gpu()) return cuda_compact(executor, from, kernel, to);
  }
  cpu_compact(executor, from, kernel, to);
}

class WorkList {
 public:
  explicit WorkList(Executor& executor) : items_(executor), count_(executor, 1) {}

  // Empties it, with room for `max_count` items.
  ListView reset(Index max_count) {
    items_.reserve_uninitialised(max_count_ = max_count);
    count_.fill_bytes(0);
    return view();
  }
  [[nodiscard]] ListView view() const { return {items_.data(), count_.data()}; }
  [[nodiscard]] Items items() const { return {.max_count = max_count_, .list = view()}; }
  // Waits for the work so far, and takes the count as the bound of items().
  Index size() { return max_count_ = count_.to_host()[0]; }

 private:
  Buffer<int> items_;
  Buffer<int> count_;
  Index max_count_ = 0;
};

// Two kernels that alternate, each on the other's output, until that is empty. Each is called with an item and the
// number of the round, which counts from 1 and goes on from one run to the next.
class PersistentLoop {
 public:
  struct State {
    int counts[3];  // in turn: that of the list being read, of the one being made, and one being cleared
    int rounds;
  };
  struct View {
    int* lists[2];
    State* state;
  };

  explicit PersistentLoop(Executor& executor)
      : executor_(executor), first_(executor), second_(executor), state_(executor, 1) {}

  // Counts rounds afresh, with room for this many items for each kernel.
  void reset(Index for_first, Index for_second) {
    first_.reserve_uninitialised(for_first);
    second_.reserve_uninitialised(for_second);
    state_.fill_bytes(0);
  }
  // What the first kernel starts on.
  [[nodiscard]] ListView input() const { return {first_.data(), state_.data()->counts}; }

  // `breadth` is about how many items there may be at a time.
  template <class First, class Second>
  void run(Index breadth, const First& first, const Second& second);

 private:
  Executor& executor_;
  Buffer<int> first_;
  Buffer<int> second_;
  Buffer<State> state_;
};

template <class First, class Second>
void cuda_persistent_loop(Executor& executor, Index breadth, const PersistentLoop::View& view, const First& first,
                          const Second& second);

template <class Kernel>
struct InRound : Kernel {
  int round;

  HOST_DEVICE auto operator()(int item) const { return Kernel::operator()(item, round); }
};

template <class First, class Second>
void PersistentLoop::run(Index breadth, const First& first, const Second& second) {
  State* state = state_.data();
  if constexpr (kCudaBuilt) {
    if (executor_.on_gpu())
      return cuda_persistent_loop(executor_, breadth, {{first_.data(), second_.data()}, state}, first, second);
  }
  const ListView between{second_.data(), &state->counts[1]};
  // CUDA 12 garbles designated initialisers in a template.
  while (state->counts[0] > 0) {
    const int round = ++state->rounds;
    cpu_compact(executor_, Items{0, 0, 1, input()}, InRound<First>{first, round}, between);
    state->counts[0] = 0;
    cpu_compact(executor_, Items{0, 0, 1, between}, InRound<Second>{second, round}, input());
    state->counts[1] = 0;
  }
}

}  // namespace dynascope
