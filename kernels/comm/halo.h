// A grid that is split among a communicator.
//
// Each process addresses the whole of every array, but has memory only behind its own layers and a few beyond them. So
// kernels need only be launched on fewer layers, and whatever depends on a cell's place stays the same.
#pragma once

#include <memory>

#include <array>
#include "kernels/comm/communicator.h"
#include "kernels/core/buffer.h"
#include "kernels/core/slab.h"

namespace dynascope {

// All of the grid, with no communicator. Throws InputError if there are fewer layers than ranks.
Slab own_slab(const Executor& executor, Int3 cells, int axis);
int min_layers(const Executor& executor, const Slab& own);

// One array within a buffer, by its start and the size of a cell.
struct ArrayPlace {
  std::size_t offset;
  std::size_t cell_bytes;
};

std::vector<ByteRange> ranges_of(const Slab& own, int halo, std::span<const ArrayPlace> arrays, std::size_t total);

// It starts at zero. Only its arrays' own layers, and `halo` beyond each end, may be touched.
template <class T>
Buffer<T> layered_buffer(Executor& executor, Index size, const Slab& own, int halo,
                         const std::vector<ArrayPlace>& arrays = {{0, sizeof(T)}}) {
  if (!own.is_whole()) return Buffer<T>(executor, size, ranges_of(own, halo, arrays, size * sizeof(T)));
  Buffer<T> whole(executor, size);
  whole.fill_bytes(0);
  return whole;
}

// Copies layers between neighbouring ranks, periodically, to the same place in the same array. On a GPU they go through
// the host on a second stream, so whatever is launched between start() and finish() hides them.
class Halo {
 public:
  Halo(Executor& executor, const Slab& own) : executor_(executor), own_(own) {}

  // At each boundary between processes, `count` layers from `offset` beyond it go up (way 1) or down (way -1).
  void add(const void* array, std::size_t cell_bytes, int way, int offset, int count = 1);
  // Each rank gets `depth` layers beyond both of its ends.
  void add_both_ways(const void* array, std::size_t cell_bytes, int depth);
  void start();
  void finish();
  void exchange() {
    start();
    finish();
  }

  // Calls work(some layers) on the inner ones while halos are exchanged, and then on the `depth` at each end.
  template <class Work>
  void overlap(int depth, Work work) {
    if (own_.is_whole()) return work(own_);
    start();
    const int from = min(own_.first + depth, own_.past);
    const int to = max(own_.past - depth, from);
    if (to > from) work(own_.part(from, to));
    finish();
    if (from > own_.first) work(own_.part(own_.first, from));
    if (own_.past > to) work(own_.part(to, own_.past));
  }

 private:
  using Strips = std::vector<std::span<char>>;

  [[nodiscard]] bool is_idle() const { return sent_[0].empty() && sent_[1].empty(); }
  void post();
  void copy_strips(bool are_sent);

  Executor& executor_;
  Slab own_;
  std::array<Strips, 2> sent_;  // down, and up
  std::array<Strips, 2> received_;
  std::unique_ptr<Executor> transfer_;
  std::unique_ptr<HostMemory> host_buffer_;
};

}  // namespace dynascope
