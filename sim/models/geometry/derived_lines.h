// A triangulation's Voronoi diagram and contours, as surfaces of unconnected lines.
#pragma once

#include "kernels/geometry/line_kernels.h"
#include "kernels/geometry/triangulation.h"
#include "sim/base/outputs.h"

namespace dynascope::geometry {

// `wanted`, or if that is 0 a round interval that gives a legible number of lines. It is raised if it would give more
// than 1,000 levels or 50 million lines.
double contour_interval(double wanted, const Box& bounds, const Totals& totals, Index triangles);

class DerivedLines {
 public:
  static constexpr double kBytesPerLine = 130;

  explicit DerivedLines(Executor& executor);

  // Its attributes are the points on each line's left and right. It ends a little outside `bounds`.
  SurfaceView voronoi(const Triangulation& triangulation, const Box& bounds);
  // Its attribute is each line's level.
  SurfaceView contours(const IndexedMesh& result_mesh, double interval);

 private:
  SurfaceView unpack();

  Executor& executor_;
  Collector collector_;
  Collection<OutputLine> lines_;
  Collection<Double3> points_;
  Collection<Segment> ends_;
  Collection<float> levels_;
  Collection<int> sites_;
};

}  // namespace dynascope::geometry
