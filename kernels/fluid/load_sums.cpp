#include "kernels/fluid/load_sums.h"

#include "kernels/comm/communicator.h"

namespace dynascope::fluid {

void LoadSums::add(const BoundaryConditions& conditions, const WallListPair& lists, int bodies,
                   const BlockRegion& region) {
  const int copies = std::clamp(1024 / (bodies + 1), 1, 64);
  if (std::exchange(rows_, bodies + 1) == 0) {
    table_.resize(Index{copies} * rows_);
    executor_.fill(table_.data(), 0, table_.count * sizeof(LoadSum));
  }
  for_each(executor_, lists.count(),
           SumLoads{conditions, lists, bodies, table_.data(), copies, executor_.on_gpu() ? 1 : 256, region});
}

std::vector<LoadSum> LoadSums::take() {
  std::vector<LoadSum> totals(std::exchange(rows_, 0));
  if (totals.empty()) return totals;
  std::vector<LoadSum> sums = table_.to_host();
  if (Communicator* communicator = executor_.communicator()) {
    const std::vector<LoadSum> own = sums;
    sums.resize(own.size() * communicator->size());
    communicator->gather(own.data(), sums.data(), own.size() * sizeof(LoadSum));
  }
  for (std::size_t i = 0; i < sums.size(); ++i) totals[i % totals.size()].merge(sums[i]);
  return totals;
}

std::vector<Load> LoadSums::take_values() {
  std::vector<Load> loads;
  for (const LoadSum& sum : take()) loads.push_back(sum.value());
  return loads;
}

}  // namespace dynascope::fluid
