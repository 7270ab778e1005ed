#include "kernels/core/memory.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <memory>

#include "kernels/core/error.h"

#if DYNASCOPE_CUDA
#include "kernels/core/driver.h"
#endif

namespace dynascope {
namespace {

// In whole pages, in order, and apart.
std::vector<ByteRange> joined(std::vector<ByteRange> ranges, std::size_t page) {
  std::ranges::sort(ranges, {}, &ByteRange::from);
  std::vector<ByteRange> pages;
  for (const ByteRange& range : ranges) {
    const ByteRange whole{range.from / page * page, (range.to + page - 1) / page * page};
    if (pages.empty() || pages.back().to < whole.from) pages.push_back(whole);
    pages.back().to = std::max(pages.back().to, whole.to);
  }
  return pages;
}

}  // namespace

void prefer_huge_pages(void* memory, std::size_t bytes) {
  if (std::align(kHugePage, kHugePage, memory, bytes) != nullptr)
    madvise(memory, bytes / kHugePage * kHugePage, MADV_HUGEPAGE);
}

void populate_pages(void* memory, std::size_t bytes) {
  if (bytes < 8 * kHugePage) return;
  prefer_huge_pages(memory, bytes);
  std::align(kHugePage, kHugePage, memory, bytes);
#pragma omp parallel for schedule(dynamic)
  for (std::size_t page = 0; page < bytes / kHugePage; ++page)
    madvise(static_cast<char*>(memory) + page * kHugePage, kHugePage, MADV_POPULATE_WRITE);
}

HostMemory::HostMemory(Backend backend, std::size_t bytes)
    : plain_(backend == Backend::Cpu ? bytes : 0), data_(plain_.data()), size_(bytes) {
#if DYNASCOPE_CUDA
  if (backend == Backend::Cpu) return;
  use_chosen_gpu();
  check_cuda(cudaMallocHost(reinterpret_cast<void**>(&data_), bytes), "pinning host memory");
#endif
}

HostMemory::~HostMemory() {
#if DYNASCOPE_CUDA
  if (data_ != plain_.data()) cudaFreeHost(data_);
#endif
}

SparseMemory::SparseMemory(Backend backend, std::size_t bytes, std::vector<ByteRange> backed)
    : backend_(backend), size_(bytes) {
  if (backend == Backend::Cuda) {
    try {
      map_on_gpu(std::move(backed));
    } catch (const ResourceError&) {
      release();
      throw;
    }
    return;
  }
  // The rest is out of bounds here too, so that tests on a CPU find what would fault on a GPU.
  void* addresses = mmap(nullptr, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  bool is_there = addresses != MAP_FAILED;
  if (is_there) data_ = static_cast<char*>(addresses);
  for (const ByteRange& range : joined(std::move(backed), sysconf(_SC_PAGESIZE))) {
    is_there = is_there && mprotect(data_ + range.from, range.to - range.from, PROT_READ | PROT_WRITE) == 0;
    if (is_there) madvise(data_ + range.from, range.to - range.from, MADV_HUGEPAGE);
    backed_bytes_ += range.to - range.from;
  }
  if (is_there) return;
  release();
  throw ResourceError("out of memory. Lower the resolution, or use more machines");
}

SparseMemory::~SparseMemory() { release(); }

void SparseMemory::map_on_gpu([[maybe_unused]] std::vector<ByteRange> backed) {
#if DYNASCOPE_CUDA
  constexpr const char* kAction = "allocating its share of the grid";
  use_context();
  CUmemAllocationProp kind{};
  kind.type = CU_MEM_ALLOCATION_TYPE_PINNED;
  kind.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
  kind.location.id = chosen_gpu();
  const CUmemAccessDesc access{kind.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  std::size_t page = 0;
  check_driver(DRIVER(cuMemGetAllocationGranularity)(&page, &kind, CU_MEM_ALLOC_GRANULARITY_RECOMMENDED), kAction);
  size_ = (size_ + page - 1) / page * page;
  CUdeviceptr start = 0;
  check_driver(DRIVER(cuMemAddressReserve)(&start, size_, 0, 0, 0), kAction);
  data_ = std::bit_cast<char*>(start);
  for (const ByteRange& range : joined(std::move(backed), page)) {
    const std::size_t bytes = range.to - range.from;
    CUmemGenericAllocationHandle memory = 0;
    check_driver(DRIVER(cuMemCreate)(&memory, bytes, &kind, 0), kAction);
    const CUresult status = DRIVER(cuMemMap)(start + range.from, bytes, 0, memory, 0);
    DRIVER(cuMemRelease)(memory);  // it lasts for as long as it is mapped
    check_driver(status, kAction);
    mapped_.push_back(range);
    backed_bytes_ += bytes;
    check_driver(DRIVER(cuMemSetAccess)(start + range.from, bytes, &access, 1), kAction);
    check_cuda(cudaMemset(data_ + range.from, 0, bytes), kAction);
  }
  check_cuda(cudaDeviceSynchronize(), kAction);
#endif
}

void SparseMemory::release() noexcept {
  if (data_ == nullptr) return;
  if (backend_ == Backend::Cpu) munmap(data_, size_);
#if DYNASCOPE_CUDA
  if (backend_ == Backend::Cpu) return;
  cudaDeviceSynchronize();
  try {
    for (const ByteRange& range : mapped_)
      DRIVER(cuMemUnmap)(std::bit_cast<CUdeviceptr>(data_) + range.from, range.to - range.from);
    DRIVER(cuMemAddressFree)(std::bit_cast<CUdeviceptr>(data_), size_);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): a driver that maps memory can also unmap it
  }
#endif
}

}  // namespace dynascope
