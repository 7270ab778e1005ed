#include "kernels/geometry/checker_parts.h"

namespace dynascope::geometry {
namespace {

using namespace checking;

// The side of the triangle that the mean of some points is on.
int side(Double3 a, Double3 b, Double3 c, std::span<const Double3> points) {
  return sign_of([&]<class N>(N sum) {
    for (const Double3& p : points) sum = sum + determinant(offset<N>(b, a), offset<N>(c, a), offset<N>(p, a));
    return sum;
  });
}
int side(Double3 a, Double3 b, Double3 c, Double3 p) { return side(a, b, c, std::span(&p, 1)); }

void check_flat_hull(const Candidate& candidate, CheckResult& report) {
  const std::vector<Double3>& points = candidate.points;
  if (candidate.lines.size() < 2) {
    const Segment ends = candidate.lines.empty() ? Segment{0, 0} : candidate.lines[0];
    for (int i = 0; i < std::ssize(points); ++i)
      expect(report, is_between(points[i], points[ends.from], points[ends.to]), "a point is outside", i);
    return;
  }
  const std::vector<int> ring = ring_of(points.size(), candidate.lines, report);
  expect(report, ring.size() >= 3 && candidate.triangles.size() + 2 == ring.size(), "the count of triangles is wrong",
         0);
  if (report.faults > 0) return;
  const auto corner = [&](std::size_t k) { return points[ring[k]]; };
  int axis = 2;
  while (axis > 0 && orientation(corner(0), corner(1), corner(2), axis) <= 0) --axis;
  check_ring(points, ring, axis, 1, report);
  for (int i = 0; i < std::ssize(points); ++i) {
    // The wedge from the first corner that holds it.
    std::size_t low = 1;
    for (std::size_t high = ring.size() - 1; high - low > 1;) {
      const std::size_t middle = (low + high) / 2;
      (orientation(corner(0), corner(middle), points[i], axis) >= 0 ? low : high) = middle;
    }
    const std::array wedge = {corner(0), corner(low), corner(low + 1), corner(0)};
    bool is_inside = side(corner(0), corner(1), corner(2), points[i]) == 0;
    for (int k = 0; k < 3; ++k) is_inside = is_inside && orientation(wedge[k], wedge[k + 1], points[i], axis) >= 0;
    expect(report, is_inside, "a point is outside", i);
  }
}

// After Mehlhorn and others (1999): a closed surface is convex if each edge is, a point is behind every face, and one
// ray from that point meets one face.
class PolytopeCheck {
 public:
  PolytopeCheck(const Candidate& candidate, CheckResult& report)
      : points_(candidate.points), triangles_(candidate.triangles), report_(report), sides_(sides_of(candidate)) {
    check_edges();
    if (report.faults == 0) check_centre();
    if (report.faults == 0) check_points();
  }

 private:
  void check_edges() {
    Index vertices = 0;
    for (int a = 0; a < std::ssize(points_); ++a) {
      int creases = 0;
      for (const EdgeTable::Edge& edge : sides_.from(a)) {
        const EdgeTable::Edge* other = sides_.find(edge.to, a);
        expect(report_, other != nullptr && sides_.find(a, edge.to) == &edge, "the surface is not closed", a);
        const int bend =
            other == nullptr ? 0 : side(points_[a], points_[edge.to], points_[edge.apex], points_[other->apex]);
        expect(report_, bend <= 0, "an edge is not convex", a);
        creases += bend < 0 ? 1 : 0;
        if (bend < 0) centre_ = {points_[a], points_[edge.to], points_[edge.apex], points_[other->apex]};
      }
      if (sides_.from(a).empty()) continue;
      ++vertices;
      expect(report_, creases >= 3, "a vertex is not a corner", a);
    }
    expect(report_, std::ssize(triangles_) == 2 * vertices - 4, "the count of triangles is wrong", 0);
  }

  // Whether the ray from the centre through the mean of some points passes on the inner side of an edge, or meets it.
  [[nodiscard]] bool passes(int from, int to, std::span<const Double3> through) const {
    return sign_of([&]<class N>(N sum) {
             for (const Double3& p : through) {
               for (const Double3& c : centre_)
                 sum = sum + determinant(offset<N>(points_[to], points_[from]), offset<N>(p, points_[from]),
                                         offset<N>(c, points_[from]));
             }
             return sum;
           }) <= 0;
  }

  void check_centre() {
    const std::array first = {points_[triangles_[0].x], points_[triangles_[0].y], points_[triangles_[0].z]};
    int met = 0;
    for (const auto& [a, b, c] : triangles_) {
      expect(report_, side(points_[a], points_[b], points_[c], centre_) < 0, "a face is turned inwards", a);
      met += passes(a, b, first) && passes(b, c, first) && passes(c, a, first) ? 1 : 0;
    }
    expect(report_, met == 1, "the surface winds more than once", triangles_[0].x);
  }

  // Walks to the face in each point's direction, from that of the last point in about the same direction.
  void check_points() {
    const int cells = static_cast<int>(std::sqrt(static_cast<double>(triangles_.size()) / 16)) + 1;
    std::vector<std::pair<Index, int>> order;
    const auto [low, high] = std::pair(std::accumulate(points_.begin(), points_.end(), points_[0],
                                                       [](Double3 a, Double3 b) { return lower_corner(a, b); }),
                                       std::accumulate(points_.begin(), points_.end(), points_[0],
                                                       [](Double3 a, Double3 b) { return upper_corner(a, b); }));
    const Double3 centre = (centre_[0] + centre_[1] + centre_[2] + centre_[3]) * 0.25;
    for (int i = 0; i < std::ssize(points_); ++i) {
      if (!sides_.from(i).empty()) continue;
      Double3 way = points_[i] - centre;
      for (int axis = 0; axis < 3; ++axis) way[axis] /= high[axis] - low[axis];
      const Int3 cell = ((way * (1 / std::max(length(way), 1e-300)) + Double3{1, 1, 1}) * cells).as<int>();
      order.emplace_back(cell_index({2 * cells + 1, 2 * cells + 1, 1}, cell), i);
    }
    std::ranges::sort(order);
    Int3 face = triangles_[0];
    std::uint32_t coin = 1;
    for (const auto& [cell, i] : order) {
      // A random choice among the possible exits keeps the walk from cycling.
      for (int passed = 0, k = 0; passed < 3; k = (k + 1) % 3) {
        if (passes(face[k], face[(k + 1) % 3], std::span(&points_[i], 1))) {
          ++passed;
          continue;
        }
        face = {face[(k + 1) % 3], face[k], sides_.find(face[(k + 1) % 3], face[k])->apex};
        coin = coin * 1664525U + 1013904223U;
        k = static_cast<int>(coin >> 31U);
        passed = 0;
      }
      expect(report_, side(points_[face.x], points_[face.y], points_[face.z], points_[i]) <= 0, "a point is outside",
             i);
    }
  }

  const std::vector<Double3>& points_;
  const std::vector<Int3>& triangles_;
  CheckResult& report_;
  EdgeTable sides_;
  std::array<Double3, 4> centre_;  // it is their mean
};

}  // namespace

CheckResult check_hull(const Candidate& candidate) {
  CheckResult report;
  if (candidate.lines.empty() && !candidate.triangles.empty()) {
    const PolytopeCheck check(candidate, report);
  } else {
    check_flat_hull(candidate, report);
  }
  return report;
}

}  // namespace dynascope::geometry
