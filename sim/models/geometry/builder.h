// The construction that some settings ask for, its result, and the check of that result.
#pragma once

#include "kernels/geometry/checker.h"
#include "kernels/geometry/delaunay.h"
#include "sim/models/geometry/point_source.h"

namespace dynascope::geometry {

class Builder {
 public:
  // Without the points themselves. `corners` is how many of them a hull in space may have.
  static double bytes_needed(const Settings& settings, double points, double segments, double corners);

  Builder(Executor& executor, const Settings& settings, const PointSource& source);

  // Reads the source's segments, and which regions to keep.
  void constrain(const Settings& settings, const PointSource& source);
  void start(Cloud cloud);
  // Until it has finished, or has taken this many since the start.
  void take_rounds(Index total = std::numeric_limits<Index>::max());
  [[nodiscard]] bool is_finished() const { return construction_->is_finished(); }

  IndexedMesh& result_mesh();
  // Null for a hull.
  [[nodiscard]] Delaunay* delaunay() const { return delaunay_; }
  // Takes what the checker needs to the host, and returns the check, which needs nothing more.
  std::function<CheckResult()> prepare_check();

 private:
  Executor& executor_;
  bool is_planar_;
  std::unique_ptr<Construction> construction_;
  Delaunay* delaunay_ = nullptr;
  Index rounds_ = 0;
  IndexedMesh result_mesh_;
  bool has_result_mesh_ = false;
};

}  // namespace dynascope::geometry
