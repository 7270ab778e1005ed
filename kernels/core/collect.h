// Packs what a kernel emits into an array, in the order of the kernel's items.
//
// The kernel names the type `Item`, and is called as kernel(i, emit): once to count, and once to write.
#pragma once

#include "kernels/core/buffer.h"
#include "kernels/core/launch.h"

namespace dynascope {

template <class Kernel>
struct CountEmitted {
  Kernel kernel;
  Index* counts;

  HOST_DEVICE void operator()(Index i) const {
    Index count = 0;
    kernel(i, [&](const typename Kernel::Item& /*item*/) { ++count; });
    counts[i] = count;
  }
};

template <class Kernel>
struct WriteEmitted {
  Kernel kernel;
  const Index* ends;
  typename Kernel::Item* out;

  HOST_DEVICE void operator()(Index i) const {
    Index place = i == 0 ? 0 : ends[i - 1];
    if (place < ends[i]) kernel(i, [&](const typename Kernel::Item& item) { out[place++] = item; });
  }
};

// The first `count` elements of a buffer that is kept for reuse.
template <class T>
struct Collection {
  explicit Collection(Executor& executor) : buffer(executor) {}

  T* resize(Index size) {
    // Results that change a little from one frame to the next should not each need new memory.
    if (size > buffer.size()) buffer.make_room(size + size / 64);
    count = size;
    return buffer.data();
  }
  [[nodiscard]] T* data() const { return buffer.data(); }
  [[nodiscard]] std::vector<T> to_host() const { return buffer.to_host(count); }

  Buffer<T> buffer;
  Index count = 0;
};

class Collector {
 public:
  explicit Collector(Executor& executor) : executor_(executor), ends_(executor), scratch_(executor) {}

  template <class Kernel>
  void collect(Index items, const Kernel& kernel, Collection<typename Kernel::Item>& out) {
    ends_.make_room(items);
    for_each(executor_, items, CountEmitted<Kernel>{kernel, ends_.data()});
    for_each(executor_, items, WriteEmitted<Kernel>{kernel, ends_.data(), out.resize(add_up(items))});
  }

 private:
  // Turns the counts into running totals, and returns the last.
  Index add_up(Index items);
  void add_up_on_gpu(Index items);

  Executor& executor_;
  Buffer<Index> ends_;
  Buffer<char> scratch_;
};

}  // namespace dynascope

#define CUDA_COLLECT(Kernel)           \
  CUDA_FOR_EACH(CountEmitted<Kernel>); \
  CUDA_FOR_EACH(WriteEmitted<Kernel>)
