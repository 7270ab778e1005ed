#include "kernels/core/collect.h"

#include <numeric>

namespace dynascope {

Index Collector::add_up(Index* counts, Index items) {
  if (items == 0) return 0;
  if constexpr (kCudaBuilt) {
    if (executor_.on_gpu()) add_up_on_gpu(counts, items);
  }
  if (!executor_.on_gpu()) std::partial_sum(counts, counts + items, counts);
  return downloaded(executor_, counts + items - 1, 1)[0];
}

}  // namespace dynascope
