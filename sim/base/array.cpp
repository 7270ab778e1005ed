#include "sim/base/array.h"

#include <algorithm>
#include <numeric>

#include "kernels/core/gpu_choice.h"

namespace dynascope {

std::shared_ptr<Buffer<char>> ArrayPool::take(Index bytes) {
  Buffer<char> block(executor_);
  {
    const std::lock_guard lock(sharing_);
    if (const auto spare = std::ranges::find(spare_, bytes, &Buffer<char>::size); spare != spare_.end()) {
      block = std::move(*spare);
      spare_.erase(spare);
    }
  }
  // Its last holder may have let go with a kernel still queued, on a stream that is not known here.
  if (block.size() > 0 && executor_.on_gpu()) wait_for_chosen_gpu();
  block.reserve_uninitialised(bytes);
  return {new Buffer<char>(std::move(block)), [pool = shared_from_this()](Buffer<char>* held) {
            const std::unique_ptr<Buffer<char>> owned(held);
            pool->give_back(std::move(*owned));
          }};
}

void ArrayPool::give_back(Buffer<char> block) {
  constexpr std::size_t kMaxBlocks = 32;
  constexpr std::size_t kSmall = std::size_t{256} << 20U;
  if (!recycles_) return;
  const std::lock_guard lock(sharing_);
  const std::size_t room = std::max(kSmall, 2 * block.bytes());
  spare_.push_front(std::move(block));
  std::size_t kept = 0;
  for (std::size_t bytes = 0; kept < std::min(kMaxBlocks, spare_.size()); ++kept) {
    bytes += spare_[kept].bytes();
    if (bytes > room) break;
  }
  while (spare_.size() > kept) spare_.pop_back();
}

void ArrayPool::download(void* host, const Buffer<char>& block) {
  const std::lock_guard lock(downloading_);
  executor_.download(host, block.data(), block.bytes());
}

Array::Array(Executor& source, const void* values, Element element, std::vector<Index> shape, ArrayPool& pool)
    : element_(element),
      shape_(std::move(shape)),
      pool_(&pool),
      block_(pool.take(size() * static_cast<Index>(element_bytes(element)))) {
  if (pool.device().backend == Backend::Cuda || !source.on_gpu()) {
    source.copy(block_->data(), values, block_->bytes());
  } else {
    source.download(block_->data(), values, block_->bytes());
  }
}

Array Array::reshaped(std::vector<Index> shape) const {
  Array same = *this;
  same.shape_ = std::move(shape);
  return same;
}

Index Array::size() const { return std::accumulate(shape_.begin(), shape_.end(), Index{1}, std::multiplies()); }

std::vector<Index> Array::strides() const {
  std::vector<Index> steps(shape_.size());
  std::exclusive_scan(shape_.rbegin(), shape_.rend(), steps.rbegin(), Index{1}, std::multiplies());
  return steps;
}

}  // namespace dynascope
