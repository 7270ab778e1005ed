// Kinds of memory that buffers do not usually have.
#pragma once

#include <cstddef>
#include <vector>

#include "kernels/core/backend.h"

namespace dynascope {

constexpr std::size_t kHugePage = std::size_t{2} << 20U;

// For fresh memory on the host, where a fault on each small page would take longer than filling it.
void prefer_huge_pages(void* memory, std::size_t bytes);
// The same, and all cores fault its pages in. Under some tens of megabytes it does nothing.
void populate_pages(void* memory, std::size_t bytes);

// On the host. For a GPU it is pinned, so that kernels can reach it and copies do not wait.
class HostMemory {
 public:
  HostMemory(Backend backend, std::size_t bytes);
  ~HostMemory();
  HostMemory(const HostMemory&) = delete;
  HostMemory& operator=(const HostMemory&) = delete;

  [[nodiscard]] char* data() const { return data_; }
  [[nodiscard]] std::size_t size() const { return size_; }

 private:
  std::vector<char> plain_;
  char* data_ = nullptr;
  std::size_t size_;
};

struct ByteRange {
  std::size_t from;
  std::size_t to;
};

// Addresses for all of its bytes, with zeroed memory behind only some.
class SparseMemory {
 public:
  SparseMemory(Backend backend, std::size_t bytes, std::vector<ByteRange> backed);
  ~SparseMemory();
  SparseMemory(const SparseMemory&) = delete;
  SparseMemory& operator=(const SparseMemory&) = delete;

  [[nodiscard]] char* data() const { return data_; }
  [[nodiscard]] std::size_t backed_bytes() const { return backed_bytes_; }

 private:
  void map_on_gpu(std::vector<ByteRange> backed);
  void release() noexcept;

  Backend backend_;
  std::size_t size_;
  std::size_t backed_bytes_ = 0;
  char* data_ = nullptr;
  std::vector<ByteRange> mapped_;
};

}  // namespace dynascope
