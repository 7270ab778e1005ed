// An array in an executor's memory. Kernels take its raw pointer; the buffer frees it.
#pragma once

#include <cstddef>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include "kernels/core/executor.h"
#include "kernels/core/portable.h"

namespace dynascope {

template <class T>
std::vector<T> downloaded(Executor& executor, const T* data, Index count) {
  std::vector<T> values(static_cast<std::size_t>(count));
  executor.download(values.data(), data, values.size() * sizeof(T));
  return values;
}

template <class T>
class Buffer {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  // The contents start undefined.
  explicit Buffer(Executor& executor, Index size = 0)
      : executor_(&executor), size_(size), data_(static_cast<T*>(executor.allocate(bytes()))) {}
  Buffer(Executor& executor, std::span<const T> values) : Buffer(executor, static_cast<Index>(values.size())) {
    executor.upload(data_, values.data(), bytes());
  }
  // See SparseMemory. Nothing that touches the whole of it may be called.
  Buffer(Executor& executor, Index size, std::vector<ByteRange> backed)
      : executor_(&executor), size_(size), data_(static_cast<T*>(executor.allocate(bytes(), std::move(backed)))) {}
  ~Buffer() { executor_->release(data_, bytes()); }

  Buffer(Buffer&& other) noexcept
      : executor_(other.executor_), size_(std::exchange(other.size_, 0)), data_(std::exchange(other.data_, nullptr)) {}
  Buffer& operator=(Buffer&& other) noexcept {
    std::swap(executor_, other.executor_);
    std::swap(size_, other.size_);
    std::swap(data_, other.data_);
    return *this;
  }

  [[nodiscard]] T* data() const { return data_; }
  [[nodiscard]] Index size() const { return size_; }
  [[nodiscard]] std::size_t bytes() const { return static_cast<std::size_t>(size_) * sizeof(T); }

  void fill_bytes(int byte) { executor_->fill(data_, byte, bytes()); }

  // Makes room for `size` elements, keeping those that are there, or the first `kept`. The rest are zero bytes.
  void grow_to(Index size) { grow_to(size, size_); }
  void grow_to(Index size, Index kept) {
    if (size <= size_) return;
    Buffer larger(*executor_, size);
    larger.fill_bytes(0);
    executor_->copy(larger.data_, data_, static_cast<std::size_t>(kept) * sizeof(T));
    executor_->wait();
    *this = std::move(larger);
  }

  // As grow_to, for contents that are about to be overwritten.
  void reserve_uninitialised(Index size) {
    if (size <= size_) return;
    *this = Buffer(*executor_);
    *this = Buffer(*executor_, size);
  }

  void assign(std::span<const T> values) {
    reserve_uninitialised(std::ssize(values));
    executor_->upload(data_, values.data(), values.size_bytes());
  }

  [[nodiscard]] std::vector<T> to_host(Index count) const { return downloaded(*executor_, data_, count); }
  [[nodiscard]] std::vector<T> to_host() const { return to_host(size_); }

 private:
  Executor* executor_;
  Index size_;
  T* data_;
};

}  // namespace dynascope
