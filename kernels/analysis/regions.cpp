#include "kernels/analysis/regions.h"

namespace dynascope::analysis {

int RegionReader::add(const Region& region) {
  // A part needs a row for each warp of a block, and enough cells to justify a partial result.
  constexpr int kMinRows = 8;
  constexpr int kMinCells = 256;
  const Int3 cells = region.is_box ? region.cells(points_) : Int3{1, 1, 1};
  const auto own = static_cast<int>(std::clamp<Index>(
      std::min<Index>(ceil_div(cells.y * cells.z, kMinRows), cell_count(cells) / kMinCells), 1, kMaxPartsPerRegion));
  regions_[count_] = region;
  starts_[count_ + 1] = starts_[count_] + own;
  ++count_;
  return own;
}

void RegionReader::run(Executor& executor, BoxSums* out) const {
  if (count_ == 0) return;
  if constexpr (kCudaBuilt) {
    if (executor.on_gpu()) return run_on_gpu(executor, out);
  }
#pragma omp parallel for num_threads(executor.threads()) schedule(static, 1) if (parts() > count_ + 8)
  for (int part = 0; part < parts(); ++part) out[part] = read(part, {}, {1, 1, 1});
}

}  // namespace dynascope::analysis
