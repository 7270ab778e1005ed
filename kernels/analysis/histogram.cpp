#include "kernels/analysis/histogram.h"

namespace dynascope::analysis {

std::vector<Index> Histogram::count(const Scalars& scalars, const Bins& bins) {
  if constexpr (kCudaBuilt) {
    if (executor_.on_gpu()) {
      count_on_gpu(scalars, bins);
      return counts_.to_host(bins.count);
    }
  }
  std::vector<Index> counts(bins.count);
  Index* totals = counts.data();
  const Index values = cell_count(scalars.points);
#pragma omp parallel for num_threads(executor_.threads()) \
    reduction(+ : totals[ : bins.count]) if (values >= kParallelFrom)
  for (Index i = 0; i < values; ++i) {
    if (const int bin = bins.of(scalars(i)); bin >= 0) ++totals[bin];
  }
  return counts;
}

}  // namespace dynascope::analysis
