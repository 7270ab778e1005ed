#include "kernels/core/collect.h"

#include <numeric>

namespace dynascope {

Index Collector::add_up(Index items) {
  if (items == 0) return 0;
  if constexpr (kCudaBuilt) {
    if (executor_.on_gpu()) add_up_on_gpu(items);
  }
  if (!executor_.on_gpu()) std::partial_sum(ends_.data(), ends_.data() + items, ends_.data());
  return downloaded(executor_, ends_.data() + items - 1, 1)[0];
}

}  // namespace dynascope
