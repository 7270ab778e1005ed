// A typed array in a device's memory, described as DLPack and NumPy describe theirs. Copies share the memory, which
// stays valid and unchanged for as long as any of them is held.
#pragma once

#include <memory>
#include <vector>

#include "kernels/core/buffer.h"
#include "kernels/core/state.h"
#include "sim/base/quantity.h"

namespace dynascope {

class Array {
 public:
  // Copies `values`, which are in the source's memory, to the holder's. The copy is ordered on the source's stream, so
  // wait for that before reading it. The last axis is the fastest.
  Array(Executor& source, const void* values, Element element, std::vector<Index> shape,
        std::shared_ptr<Executor> holder);

  [[nodiscard]] Element element() const { return element_; }
  [[nodiscard]] const std::vector<Index>& shape() const { return shape_; }
  // In elements.
  [[nodiscard]] std::vector<Index> strides() const;
  [[nodiscard]] Index size() const;
  [[nodiscard]] Device device() const { return memory_->holder->device(); }
  // Null on the CPU.
  [[nodiscard]] CUstream_st* stream() const { return memory_->holder->stream(); }
  [[nodiscard]] const void* data() const { return memory_->bytes.data(); }
  // One thread at a time may do this with the arrays of one holder.
  void download(void* host) const { memory_->holder->download(host, data(), memory_->bytes.bytes()); }

 private:
  struct Memory {
    std::shared_ptr<Executor> holder;
    Buffer<char> bytes;
  };

  Element element_;
  std::vector<Index> shape_;
  std::shared_ptr<const Memory> memory_;
};

struct NamedArray {
  Quantity quantity;
  Array array;
  int components = 1;  // if there are several, they are its last axis
};

}  // namespace dynascope
