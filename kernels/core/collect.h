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
  // It allocates 1 / `spare_part` more than it is asked for.
  explicit Collection(Executor& executor, Index spare_part = 64) : buffer(executor), spare_part(spare_part) {}

  T* resize(Index size) {
    // Results that change a little from one frame to the next should not each need new memory.
    if (size > buffer.size()) buffer.reserve_uninitialised(size + size / spare_part);
    count = size;
    return buffer.data();
  }
  // Keeps what is there, and makes the rest zero bytes if they are new.
  T* extend(Index size) {
    if (size > buffer.size()) buffer.grow_to(size + size / spare_part, count);
    return resize(size);
  }
  [[nodiscard]] T* data() const { return buffer.data(); }
  [[nodiscard]] std::vector<T> to_host() const { return buffer.to_host(count); }

  Buffer<T> buffer;
  Index spare_part;
  Index count = 0;
};

// For what grows at every step.
template <class T>
struct Growing : Collection<T> {
  explicit Growing(Executor& executor) : Collection<T>(executor, 3) {}

  T* cleared(Index size, int byte = 0) {
    this->resize(size);
    this->buffer.fill_bytes(byte);
    return this->data();
  }
};

template <class T>
struct RowsView {
  const Index* ends;
  T* items;

  [[nodiscard]] HOST_DEVICE Index first(Index row) const { return row == 0 ? 0 : ends[row - 1]; }
  [[nodiscard]] HOST_DEVICE int length(Index row) const { return static_cast<int>(ends[row] - first(row)); }
};

// A collection that remembers which of the kernel's items each part came from.
template <class T>
struct Rows {
  explicit Rows(Executor& executor, Index spare_part = 64) : ends(executor, spare_part), items(executor, spare_part) {}

  [[nodiscard]] RowsView<T> view() const { return {ends.data(), items.data()}; }

  Collection<Index> ends;
  Collection<T> items;
};

class Collector {
 public:
  explicit Collector(Executor& executor) : executor_(executor), ends_(executor), scratch_(executor) {}

  template <class Kernel>
  void collect(Index items, const Kernel& kernel, Collection<typename Kernel::Item>& out) {
    collect(items, kernel, ends_.resize(items), out);
  }
  template <class Kernel>
  void collect(Index items, const Kernel& kernel, Rows<typename Kernel::Item>& out) {
    collect(items, kernel, out.ends.resize(items), out.items);
  }

 private:
  template <class Kernel>
  void collect(Index items, const Kernel& kernel, Index* ends, Collection<typename Kernel::Item>& out) {
    for_each(executor_, items, CountEmitted<Kernel>{kernel, ends});
    for_each(executor_, items, WriteEmitted<Kernel>{kernel, ends, out.resize(add_up(ends, items))});
  }
  // Turns counts into running totals, and returns the last.
  Index add_up(Index* counts, Index items);
  void add_up_on_gpu(Index* counts, Index items);

  Executor& executor_;
  Collection<Index> ends_;
  Buffer<char> scratch_;
};

}  // namespace dynascope

#define CUDA_COLLECT(Kernel)           \
  CUDA_FOR_EACH(CountEmitted<Kernel>); \
  CUDA_FOR_EACH(WriteEmitted<Kernel>)
