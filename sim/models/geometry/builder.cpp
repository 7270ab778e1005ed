#include "sim/models/geometry/builder.h"

#include "kernels/geometry/solid_hull.h"

namespace dynascope::geometry {

double Builder::bytes_needed(const Settings& settings, double points, double segments, double corners) {
  if (settings.word("task") == "delaunay")
    return points * Delaunay::kBytesPerPoint +
           (segments > 0 ? std::max(points, segments) * Delaunay::kOutlineBytesPerPoint : 0);
  return points * SolidHull::kBytesPerPoint + corners * (is_in_plan(settings) ? 50 : SolidHull::kBytesPerCorner);
}

Builder::Builder(Executor& executor, const Settings& settings, const PointSource& source)
    : executor_(executor), in_plan_(source.in_plan()), figure_(executor) {
  if (settings.word("task") == "delaunay") {
    construction_ = std::make_unique<Delaunay>(executor);
    delaunay_ = static_cast<Delaunay*>(construction_.get());
  } else if (in_plan_) {
    construction_ = std::make_unique<PlaneHull>(executor);
  } else {
    construction_ = std::make_unique<SolidHull>(executor);
  }
  constrain(settings, source);
}

void Builder::constrain(const Settings& settings, const PointSource& source) {
  if (delaunay_ == nullptr) return;
  Outline outline = source.outline();
  outline.keeps_inside = settings.word("keep") == "inside";
  delaunay_->constrain(std::move(outline));
}

void Builder::start(Cloud cloud) {
  has_figure_ = false;
  rounds_ = 0;
  construction_->start(cloud);
}

void Builder::take_rounds(Index total) {
  for (; rounds_ < total && !is_finished(); ++rounds_) {
    has_figure_ = false;
    construction_->take_round();
  }
}

Figure& Builder::figure() {
  if (!has_figure_) construction_->collect(figure_);
  has_figure_ = true;
  return figure_;
}

std::function<Verdict()> Builder::prepare_check() {
  // The triangles that are not kept are checked too.
  Figure whole(executor_);
  if (delaunay_ != nullptr) delaunay_->collect(whole, false);
  const Figure& checked = delaunay_ != nullptr ? whole : figure();
  Claimed claimed{downloaded(executor_, checked.cloud.points, checked.cloud.count), checked.triangles.to_host(),
                  checked.lines.to_host()};
  if (delaunay_ == nullptr) {
    for (Double3& p : claimed.points) p.z = in_plan_ ? 0 : p.z;
    return [claimed = std::move(claimed)] { return check_hull(claimed); };
  }
  return [claimed = std::move(claimed), segments = delaunay_->outline().segments, cut = delaunay_->cut_outline()] {
    if (cut.pieces.empty()) return check_triangulation(claimed, segments);
    const Verdict verdict = check_triangulation(claimed, cut.pieces);
    return verdict.faults > 0 ? verdict : check_pieces(claimed.points, segments, cut.pieces, cut.parents);
  };
}

}  // namespace dynascope::geometry
