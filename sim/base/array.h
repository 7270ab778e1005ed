// A typed array in a device's memory, described as DLPack and NumPy describe theirs. Copies share the memory, which
// stays valid and unchanged for as long as any of them is held.
#pragma once

#include <deque>
#include <memory>
#include <mutex>
#include <vector>

#include "kernels/core/buffer.h"
#include "kernels/core/state.h"
#include "sim/base/quantity.h"

namespace dynascope {

// Where arrays get their memory. It lasts as long as any of them, and any thread may use it.
class ArrayPool : public std::enable_shared_from_this<ArrayPool> {
 public:
  // One that `recycles` keeps the last few blocks that were let go, since new memory costs more than a small copy.
  explicit ArrayPool(Backend backend, bool recycles = false) : executor_(backend, 1), recycles_(recycles) {}

  [[nodiscard]] Device device() const { return executor_.device(); }
  std::shared_ptr<Buffer<char>> take(Index bytes);
  void download(void* host, const Buffer<char>& block);

 private:
  void give_back(Buffer<char> block);

  Executor executor_;
  bool recycles_;
  std::mutex downloading_;
  std::mutex sharing_;
  std::deque<Buffer<char>> spare_;  // the latest first
};

class Array {
 public:
  // Copies `values`, which are in the source's memory, to the pool's. The copy is ordered on the source's stream, so
  // wait for that before reading it. The last axis is the fastest.
  Array(Executor& source, const void* values, Element element, std::vector<Index> shape, ArrayPool& pool);

  [[nodiscard]] Element element() const { return element_; }
  [[nodiscard]] const std::vector<Index>& shape() const { return shape_; }
  // In elements.
  [[nodiscard]] std::vector<Index> strides() const;
  [[nodiscard]] Index size() const;
  [[nodiscard]] Device device() const { return pool_->device(); }
  [[nodiscard]] const void* data() const { return block_->data(); }
  void download(void* host) const { pool_->download(host, *block_); }
  // The same memory. The size must be the same too.
  [[nodiscard]] Array reshaped(std::vector<Index> shape) const;

 private:
  Element element_;
  std::vector<Index> shape_;
  ArrayPool* pool_;  // the block keeps it alive
  std::shared_ptr<const Buffer<char>> block_;
};

struct NamedArray {
  Quantity quantity;
  Array array;
  int components = 1;  // if there are several, they are its last axis
};

}  // namespace dynascope
