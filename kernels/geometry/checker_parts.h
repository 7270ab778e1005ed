// What the checks of triangulations and of hulls share.
#pragma once

#include <algorithm>
#include <array>
#include <numeric>
#include <tuple>
#include <utility>

#include "kernels/geometry/checker.h"
#include "kernels/geometry/checker_arithmetic.h"

namespace dynascope::geometry::checking {

template <class Number>
std::array<Number, 3> offset(Double3 p, Double3 from) {
  return {Number{p.x} - Number{from.x}, Number{p.y} - Number{from.y}, Number{p.z} - Number{from.z}};
}

template <class Row>
auto determinant(const Row& a, const Row& b, const Row& c) {
  return a[0] * (b[1] * c[2] - b[2] * c[1]) + a[1] * (b[2] * c[0] - b[0] * c[2]) + a[2] * (b[0] * c[1] - b[1] * c[0]);
}

// The orientation of three points projected along an axis.
inline int orientation(Double3 a, Double3 b, Double3 c, int axis = 2) {
  const int u = (axis + 1) % 3;
  const int v = (axis + 2) % 3;
  return sign_of([&]<class N>(const N&) {
    return (N{b[u]} - N{a[u]}) * (N{c[v]} - N{a[v]}) - (N{b[v]} - N{a[v]}) * (N{c[u]} - N{a[u]});
  });
}

inline auto order_of(Double3 p) { return std::tuple(p.x, p.y, p.z); }

// Whether it lies on the segment.
inline bool is_between(Double3 p, Double3 a, Double3 b) {
  return orientation(a, b, p, 0) == 0 && orientation(a, b, p, 1) == 0 && orientation(a, b, p, 2) == 0 &&
         order_of(p) >= std::min(order_of(a), order_of(b)) && order_of(p) <= std::max(order_of(a), order_of(b));
}

inline void expect(CheckResult& report, bool holds, const char* fault, Index point) {
  if (!holds && report.faults++ == 0) report.first = std::string(fault) + ", at point " + std::to_string(point);
}

// Directed edges, by the point that they start from.
class EdgeTable {
 public:
  struct Edge {
    int to;
    int apex;
    bool is_marked = false;
  };

  // `each` calls its argument with the start point and the Edge, for every edge.
  template <class Each>
  EdgeTable(std::size_t points, Each each) : starts_(points + 2) {
    each([&](int from, Edge) { ++starts_[from + 2]; });
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    edges_.resize(starts_.back());
    each([&](int from, Edge edge) { edges_[starts_[from + 1]++] = edge; });
    for (std::size_t point = 0; point < points; ++point)
      std::ranges::sort(from(static_cast<int>(point)), {}, &Edge::to);
  }

  std::span<Edge> from(int point) { return {edges_.data() + starts_[point], edges_.data() + starts_[point + 1]}; }
  Edge* find(int start, int end) {
    const auto found = std::ranges::lower_bound(from(start), end, {}, &Edge::to);
    return found != from(start).end() && found->to == end ? &*found : nullptr;
  }

 private:
  std::vector<Index> starts_;
  std::vector<Edge> edges_;
};

inline EdgeTable sides_of(const Candidate& candidate) {
  return {candidate.points.size(), [&](auto add) {
            for (const Int3 t : candidate.triangles) {
              for (int k = 0; k < 3; ++k) add(t[k], {t[(k + 1) % 3], t[(k + 2) % 3]});
            }
          }};
}

// A closed chain is convex if it never turns right, and has just one corner that comes before both its neighbours.
inline void check_ring(const std::vector<Double3>& points, const std::vector<int>& ring, int axis, int min_turn,
                       CheckResult& report) {
  int lowest = 0;
  for (std::size_t i = 0; i < ring.size(); ++i) {
    const Double3 a = points[ring[i]];
    const Double3 b = points[ring[(i + 1) % ring.size()]];
    const Double3 c = points[ring[(i + 2) % ring.size()]];
    const int way = orientation(a, b, c, axis);
    expect(report, way >= min_turn && (way > 0 || is_between(b, a, c)), "the boundary is not convex", ring[i]);
    lowest += order_of(b) < std::min(order_of(a), order_of(c)) ? 1 : 0;
  }
  expect(report, lowest == 1, "the boundary winds more than once", ring.empty() ? 0 : ring[0]);
}

// The edges as one closed chain.
inline std::vector<int> ring_of(std::size_t points, std::span<const Segment> edges, CheckResult& report) {
  std::vector<int> next(points, -1);
  for (const Segment edge : edges) next[edge.from] = edge.to;
  std::vector<int> ring;
  int at = edges.empty() ? -1 : edges[0].from;
  while (at >= 0 && next[at] >= 0) ring.push_back(std::exchange(at, std::exchange(next[at], -1)));
  expect(report, !ring.empty() && ring.size() == edges.size() && at == ring[0], "the boundary is not one loop", at);
  return ring;
}

}  // namespace dynascope::geometry::checking
