#include "sim/models/geometry/builder.h"

#include "kernels/geometry/hull_3d.h"

namespace dynascope::geometry {

double Builder::bytes_needed(const Settings& settings, double points, double segments, double corners) {
  if (settings.word("task") == "delaunay")
    return points * Delaunay::kBytesPerPoint +
           (segments > 0 ? std::max(points, segments) * Delaunay::kConstraintBytesPerPoint : 0);
  return points * ConvexHull3d::kBytesPerPoint +
         corners * (wants_planar(settings) ? 50 : ConvexHull3d::kBytesPerCorner);
}

Builder::Builder(Executor& executor, const Settings& settings, const PointSource& source)
    : executor_(executor), is_planar_(source.is_planar()), result_mesh_(executor) {
  if (settings.word("task") == "delaunay") {
    construction_ = std::make_unique<Delaunay>(executor);
    delaunay_ = static_cast<Delaunay*>(construction_.get());
  } else if (is_planar_) {
    construction_ = std::make_unique<ConvexHull2d>(executor);
  } else {
    construction_ = std::make_unique<ConvexHull3d>(executor);
  }
  constrain(settings, source);
}

void Builder::constrain(const Settings& settings, const PointSource& source) {
  if (delaunay_ == nullptr) return;
  Constraints constraints = source.constraints();
  constraints.keeps_inside = settings.word("keep") == "inside";
  delaunay_->constrain(std::move(constraints));
}

void Builder::start(Cloud cloud) {
  has_result_mesh_ = false;
  rounds_ = 0;
  construction_->start(cloud);
}

void Builder::take_rounds(Index total) {
  for (; rounds_ < total && !is_finished(); ++rounds_) {
    has_result_mesh_ = false;
    construction_->take_round();
  }
}

IndexedMesh& Builder::result_mesh() {
  if (!has_result_mesh_) construction_->collect(result_mesh_);
  has_result_mesh_ = true;
  return result_mesh_;
}

std::function<CheckResult()> Builder::prepare_check() {
  // The triangles that are not kept are checked too.
  IndexedMesh whole(executor_);
  if (delaunay_ != nullptr) delaunay_->collect(whole, false);
  const IndexedMesh& checked = delaunay_ != nullptr ? whole : result_mesh();
  Candidate candidate{downloaded(executor_, checked.cloud.points, checked.cloud.count), checked.triangles.to_host(),
                      checked.lines.to_host()};
  if (delaunay_ == nullptr) {
    for (Double3& p : candidate.points) p.z = is_planar_ ? 0 : p.z;
    return [candidate = std::move(candidate)] { return check_hull(candidate); };
  }
  return [candidate = std::move(candidate), segments = delaunay_->constraints().segments,
          cut = delaunay_->split_constraints()] {
    if (cut.pieces.empty()) return check_triangulation(candidate, segments);
    const CheckResult report = check_triangulation(candidate, cut.pieces);
    return report.faults > 0 ? report : check_pieces(candidate.points, segments, cut.pieces, cut.parents);
  };
}

}  // namespace dynascope::geometry
