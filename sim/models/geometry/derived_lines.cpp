#include "sim/models/geometry/derived_lines.h"

#include <algorithm>

namespace dynascope::geometry {
namespace {

// The least of 1, 2 or 5 times a power of ten that is no smaller.
double round_up(double value) {
  const double power = std::pow(10, std::floor(std::log10(value)));
  for (const double digit : {1, 2, 5}) {
    if (digit * power >= value) return digit * power;
  }
  return 10 * power;
}

}  // namespace

double contour_interval(double wanted, const Box& bounds, const Totals& totals, Index triangles) {
  const double range = bounds.size().z;
  // The levels must also differ in more than their last bits.
  const double least =
      std::max({range / 1000, totals.rise / 5e7, 1e-12 * std::abs(bounds.high.z), kSmallestCoordinate});
  if (wanted >= least) return wanted;
  if (wanted > 0) return round_up(least);
  return round_up(std::max({least, range / 30, totals.rise / (static_cast<double>(triangles) / 2 + 50'000)}));
}

DerivedLines::DerivedLines(Executor& executor)
    : executor_(executor),
      collector_(executor),
      lines_(executor),
      points_(executor),
      ends_(executor),
      levels_(executor),
      sites_(executor) {}

SurfaceView DerivedLines::unpack() {
  const Index count = lines_.count;
  for_each(executor_, count,
           UnpackLines{lines_.data(), points_.resize(2 * count), ends_.resize(count), levels_.resize(count),
                       sites_.resize(2 * count), count});
  return {2 * count, count, 0, points_.data(), ends_.data()};
}

SurfaceView DerivedLines::voronoi(const Triangulation& triangulation, const Box& bounds) {
  const Cloud cloud = triangulation.cloud();
  const double width = 0.04 * std::max(bounds.size().x, bounds.size().y);
  Extent frame = reduce(executor_, cloud.count, FindExtent{cloud.points});
  frame.merge({bounds.low - Double3{width, width}, bounds.high + Double3{width, width}});
  collector_.collect(triangulation.dimensions() < 2 ? 0 : cloud.count,
                     EmitVoronoiEdges{triangulation.view(), triangulation.labels(), frame}, lines_);
  SurfaceView view = unpack();
  view.attributes = {sites_.data(), sites_.data() + lines_.count};
  return view;
}

SurfaceView DerivedLines::contours(const IndexedMesh& result_mesh, double interval) {
  collector_.collect(result_mesh.triangles.count,
                     EmitContours{result_mesh.cloud.points, result_mesh.triangles.data(), interval}, lines_);
  SurfaceView view = unpack();
  view.attributes = {levels_.data()};
  return view;
}

}  // namespace dynascope::geometry
