#include "sim/base/array.h"

#include <numeric>

namespace dynascope {

Array::Array(Executor& source, const void* values, Element element, std::vector<Index> shape,
             std::shared_ptr<Executor> holder)
    : element_(element), shape_(std::move(shape)) {
  Buffer<char> bytes(*holder, size() * static_cast<Index>(element_bytes(element)));
  if (holder->on_gpu() || !source.on_gpu()) {
    source.copy(bytes.data(), values, bytes.bytes());
  } else {
    source.download(bytes.data(), values, bytes.bytes());
  }
  memory_ = std::make_shared<const Memory>(Memory{std::move(holder), std::move(bytes)});
}

Index Array::size() const { return std::accumulate(shape_.begin(), shape_.end(), Index{1}, std::multiplies()); }

std::vector<Index> Array::strides() const {
  std::vector<Index> steps(shape_.size());
  std::exclusive_scan(shape_.rbegin(), shape_.rend(), steps.rbegin(), Index{1}, std::multiplies());
  return steps;
}

}  // namespace dynascope
