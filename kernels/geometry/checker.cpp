#include "kernels/geometry/checker.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <tuple>
#include <utility>

#include "kernels/geometry/checker_arithmetic.h"

namespace dynascope::geometry {
namespace {

using checking::sign_of;

template <class Number>
std::array<Number, 3> offset(Double3 p, Double3 from) {
  return {Number{p.x} - Number{from.x}, Number{p.y} - Number{from.y}, Number{p.z} - Number{from.z}};
}

template <class Row>
auto determinant(const Row& a, const Row& b, const Row& c) {
  return a[0] * (b[1] * c[2] - b[2] * c[1]) + a[1] * (b[2] * c[0] - b[0] * c[2]) + a[2] * (b[0] * c[1] - b[1] * c[0]);
}

// As seen along an axis.
int turn(Double3 a, Double3 b, Double3 c, int axis = 2) {
  const int u = (axis + 1) % 3;
  const int v = (axis + 2) % 3;
  return sign_of([&]<class N>(const N&) {
    return (N{b[u]} - N{a[u]}) * (N{c[v]} - N{a[v]}) - (N{b[v]} - N{a[v]}) * (N{c[u]} - N{a[u]});
  });
}

int in_circle(Double3 a, Double3 b, Double3 c, Double3 p) {
  return sign_of([&]<class N>(const N&) {
    const auto lifted = [&](Double3 corner) {
      std::array<N, 3> row = offset<N>(corner, p);
      row[2] = row[0] * row[0] + row[1] * row[1];
      return row;
    };
    return determinant(lifted(a), lifted(b), lifted(c));
  });
}

// The side of the triangle that the mean of some points is on.
int side(Double3 a, Double3 b, Double3 c, std::span<const Double3> points) {
  return sign_of([&]<class N>(N sum) {
    for (const Double3& p : points) sum = sum + determinant(offset<N>(b, a), offset<N>(c, a), offset<N>(p, a));
    return sum;
  });
}
int side(Double3 a, Double3 b, Double3 c, Double3 p) { return side(a, b, c, std::span(&p, 1)); }

auto order_of(Double3 p) { return std::tuple(p.x, p.y, p.z); }

// Whether it lies on the segment.
bool is_between(Double3 p, Double3 a, Double3 b) {
  return turn(a, b, p, 0) == 0 && turn(a, b, p, 1) == 0 && turn(a, b, p, 2) == 0 &&
         order_of(p) >= std::min(order_of(a), order_of(b)) && order_of(p) <= std::max(order_of(a), order_of(b));
}

void expect(Verdict& verdict, bool holds, const char* fault, Index point) {
  if (!holds && verdict.faults++ == 0) verdict.first = std::string(fault) + ", at point " + std::to_string(point);
}

// Directed edges, by the point that they start from.
class EdgeTable {
 public:
  struct Edge {
    int to;
    int apex;
    bool is_marked = false;
  };

  // `each` calls its argument with the start and the rest of every edge.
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

EdgeTable sides_of(const Claimed& claimed) {
  return {claimed.points.size(), [&](auto add) {
            for (const Int3 t : claimed.triangles) {
              for (int k = 0; k < 3; ++k) add(t[k], {t[(k + 1) % 3], t[(k + 2) % 3]});
            }
          }};
}

EdgeTable both_ways(std::size_t points, std::span<const Segment> lines) {
  return {points, [&](auto add) {
            for (const Segment line : lines) {
              add(line.from, {line.to});
              add(line.to, {line.from});
            }
          }};
}

// For each point, the first that equals it.
std::vector<int> firsts_of(const std::vector<Double3>& points) {
  std::vector<std::pair<std::tuple<double, double, double>, int>> sorted(points.size());
  for (int i = 0; i < std::ssize(points); ++i) sorted[i] = {order_of(points[i]), i};
  std::ranges::sort(sorted);
  std::vector<int> firsts(points.size());
  for (std::size_t k = 0; k < sorted.size(); ++k) {
    const bool repeats = k > 0 && sorted[k].first == sorted[k - 1].first;
    firsts[sorted[k].second] = repeats ? firsts[sorted[k - 1].second] : sorted[k].second;
  }
  return firsts;
}

// A closed chain is convex if it never turns right, and has just one corner that comes before both its neighbours.
void check_ring(const std::vector<Double3>& points, const std::vector<int>& ring, int axis, int least_turn,
                Verdict& verdict) {
  int lowest = 0;
  for (std::size_t i = 0; i < ring.size(); ++i) {
    const Double3 a = points[ring[i]];
    const Double3 b = points[ring[(i + 1) % ring.size()]];
    const Double3 c = points[ring[(i + 2) % ring.size()]];
    const int way = turn(a, b, c, axis);
    expect(verdict, way >= least_turn && (way > 0 || is_between(b, a, c)), "the boundary is not convex", ring[i]);
    lowest += order_of(b) < std::min(order_of(a), order_of(c)) ? 1 : 0;
  }
  expect(verdict, lowest == 1, "the boundary winds more than once", ring.empty() ? 0 : ring[0]);
}

// The edges as one closed chain.
std::vector<int> ring_of(std::size_t points, std::span<const Segment> edges, Verdict& verdict) {
  std::vector<int> next(points, -1);
  for (const Segment edge : edges) next[edge.from] = edge.to;
  std::vector<int> ring;
  int at = edges.empty() ? -1 : edges[0].from;
  while (at >= 0 && next[at] >= 0) ring.push_back(std::exchange(at, std::exchange(next[at], -1)));
  expect(verdict, !ring.empty() && ring.size() == edges.size() && at == ring[0], "the boundary is not one loop", at);
  return ring;
}

// Points on a line, which the lines must join in order.
void check_chain(const std::vector<Double3>& points, const std::vector<int>& firsts, std::span<const Segment> lines,
                 Verdict& verdict) {
  std::vector<int> chain;
  for (int i = 0; i < std::ssize(points); ++i) {
    if (firsts[i] == i) chain.push_back(i);
  }
  std::ranges::sort(chain, {}, [&](int i) { return order_of(points[i]); });
  EdgeTable table = both_ways(points.size(), lines);
  expect(verdict, lines.size() + 1 == chain.size(), "there are too few or too many edges", 0);
  for (std::size_t k = 1; k < chain.size(); ++k) {
    expect(verdict, turn(points[chain[0]], points[chain.back()], points[chain[k]]) == 0, "triangles are missing",
           chain[k]);
    expect(verdict, table.find(chain[k - 1], chain[k]) != nullptr, "an edge is missing", chain[k]);
  }
}

void check_segments(const std::vector<Double3>& points, const std::vector<int>& firsts,
                    std::span<const Segment> segments, EdgeTable& lines, Verdict& verdict) {
  for (const Segment segment : segments) {
    const int end = firsts[segment.to];
    for (int at = firsts[segment.from]; at != end;) {
      const auto leads_on = [&](const EdgeTable::Edge& edge) {
        return edge.to == end || is_between(points[edge.to], points[at], points[end]);
      };
      const auto step = std::ranges::find_if(lines.from(at), leads_on);
      expect(verdict, step != lines.from(at).end(), "a segment is missing", at);
      if (step == lines.from(at).end()) break;
      step->is_marked = lines.find(step->to, at)->is_marked = true;
      at = step->to;
    }
  }
}

void check_flat_hull(const Claimed& claimed, Verdict& verdict) {
  const std::vector<Double3>& points = claimed.points;
  if (claimed.lines.size() < 2) {
    const Segment ends = claimed.lines.empty() ? Segment{0, 0} : claimed.lines[0];
    for (int i = 0; i < std::ssize(points); ++i)
      expect(verdict, is_between(points[i], points[ends.from], points[ends.to]), "a point is outside", i);
    return;
  }
  const std::vector<int> ring = ring_of(points.size(), claimed.lines, verdict);
  expect(verdict, ring.size() >= 3 && claimed.triangles.size() + 2 == ring.size(), "the count of triangles is wrong",
         0);
  if (verdict.faults > 0) return;
  const auto corner = [&](std::size_t k) { return points[ring[k]]; };
  int axis = 2;
  while (axis > 0 && turn(corner(0), corner(1), corner(2), axis) <= 0) --axis;
  check_ring(points, ring, axis, 1, verdict);
  for (int i = 0; i < std::ssize(points); ++i) {
    // The wedge from the first corner that holds it.
    std::size_t low = 1;
    for (std::size_t high = ring.size() - 1; high - low > 1;) {
      const std::size_t middle = (low + high) / 2;
      (turn(corner(0), corner(middle), points[i], axis) >= 0 ? low : high) = middle;
    }
    const std::array wedge = {corner(0), corner(low), corner(low + 1), corner(0)};
    bool is_inside = side(corner(0), corner(1), corner(2), points[i]) == 0;
    for (int k = 0; k < 3; ++k) is_inside = is_inside && turn(wedge[k], wedge[k + 1], points[i], axis) >= 0;
    expect(verdict, is_inside, "a point is outside", i);
  }
}

// After Mehlhorn and others (1999): a closed surface is convex if each edge is, a point is behind every face, and one
// ray from that point meets one face.
class SolidCheck {
 public:
  SolidCheck(const Claimed& claimed, Verdict& verdict)
      : points_(claimed.points), triangles_(claimed.triangles), verdict_(verdict), sides_(sides_of(claimed)) {
    check_edges();
    if (verdict.faults == 0) check_centre();
    if (verdict.faults == 0) check_points();
  }

 private:
  void check_edges() {
    Index vertices = 0;
    for (int a = 0; a < std::ssize(points_); ++a) {
      int creases = 0;
      for (const EdgeTable::Edge& edge : sides_.from(a)) {
        const EdgeTable::Edge* other = sides_.find(edge.to, a);
        expect(verdict_, other != nullptr && sides_.find(a, edge.to) == &edge, "the surface is not closed", a);
        const int bend =
            other == nullptr ? 0 : side(points_[a], points_[edge.to], points_[edge.apex], points_[other->apex]);
        expect(verdict_, bend <= 0, "an edge is not convex", a);
        creases += bend < 0 ? 1 : 0;
        if (bend < 0) centre_ = {points_[a], points_[edge.to], points_[edge.apex], points_[other->apex]};
      }
      if (sides_.from(a).empty()) continue;
      ++vertices;
      expect(verdict_, creases >= 3, "a vertex is not a corner", a);
    }
    expect(verdict_, std::ssize(triangles_) == 2 * vertices - 4, "the count of triangles is wrong", 0);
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
      expect(verdict_, side(points_[a], points_[b], points_[c], centre_) < 0, "a face is turned inwards", a);
      met += passes(a, b, first) && passes(b, c, first) && passes(c, a, first) ? 1 : 0;
    }
    expect(verdict_, met == 1, "the surface winds more than once", triangles_[0].x);
  }

  // Walks to the face in each point's direction, from that of the last point in about the same direction.
  void check_points() {
    const int cells = static_cast<int>(std::sqrt(static_cast<double>(triangles_.size()) / 16)) + 1;
    std::vector<std::pair<Index, int>> order;
    const auto [low, high] =
        std::pair(std::accumulate(points_.begin(), points_.end(), points_[0], lower_corner<double>),
                  std::accumulate(points_.begin(), points_.end(), points_[0], upper_corner<double>));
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
      // A random choice among the ways on keeps the walk from circling.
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
      expect(verdict_, side(points_[face.x], points_[face.y], points_[face.z], points_[i]) <= 0, "a point is outside",
             i);
    }
  }

  const std::vector<Double3>& points_;
  const std::vector<Int3>& triangles_;
  Verdict& verdict_;
  EdgeTable sides_;
  std::array<Double3, 4> centre_;  // it is their mean
};

}  // namespace

Verdict check_triangulation(const Claimed& claimed, std::span<const Segment> segments) {
  Verdict verdict;
  std::vector<Double3> points = claimed.points;
  for (Double3& p : points) p.z = 0;
  const std::vector<int> firsts = firsts_of(points);
  if (claimed.triangles.empty()) {
    check_chain(points, firsts, claimed.lines, verdict);
    return verdict;
  }
  EdgeTable sides = sides_of(claimed);
  EdgeTable lines = both_ways(points.size(), claimed.lines);
  check_segments(points, firsts, segments, lines, verdict);
  std::vector<Segment> boundary;
  Index distinct = 0;
  for (int a = 0; a < std::ssize(points); ++a) {
    distinct += firsts[a] == a ? 1 : 0;
    expect(verdict, sides.from(a).empty() == (firsts[a] != a), "a point is missing or repeated", a);
    for (const EdgeTable::Edge& line : lines.from(a)) {
      expect(verdict, line.is_marked, "a constraint is of no segment", a);
      expect(verdict, sides.find(a, line.to) != nullptr || sides.find(line.to, a) != nullptr,
             "a constraint is not an edge", a);
    }
    for (const EdgeTable::Edge& edge : sides.from(a)) {
      const auto [b, c] = std::pair(edge.to, edge.apex);
      expect(verdict, sides.find(a, b) == &edge, "triangles overlap", a);
      expect(verdict, a > std::min(b, c) || turn(points[a], points[b], points[c]) > 0, "a triangle is flat or inverted",
             a);
      const EdgeTable::Edge* other = sides.find(b, a);
      if (other == nullptr) boundary.push_back({a, b});
      if (other == nullptr || b < a || lines.find(a, b) != nullptr) continue;
      expect(verdict, in_circle(points[a], points[b], points[c], points[other->apex]) <= 0, "an edge is not Delaunay",
             a);
    }
  }
  check_ring(points, ring_of(points.size(), boundary, verdict), 2, 0, verdict);
  expect(verdict, std::ssize(claimed.triangles) == 2 * distinct - 2 - std::ssize(boundary),
         "the count of triangles is wrong", 0);
  return verdict;
}

Verdict check_pieces(std::span<const Double3> points, std::span<const Segment> segments,
                     std::span<const Segment> pieces, std::span<const int> parents) {
  // A piece may be cut many times, and each rounds anew.
  constexpr double kRoundings = 64 * 0x1p-53;
  Verdict verdict;
  std::vector<std::pair<int, int>> ends;
  for (int i = 0; i < std::ssize(segments); ++i) ends.insert(ends.end(), {{i, segments[i].from}, {i, segments[i].to}});
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    const Double3 a = points[segments[parents[i]].from];
    const Double3 b = points[segments[parents[i]].to];
    const double allowed = kRoundings * std::hypot(b.x - a.x, b.y - a.y) *
                           std::max({std::abs(a.x), std::abs(a.y), std::abs(b.x), std::abs(b.y)});
    for (const int end : {pieces[i].from, pieces[i].to}) {
      ends.emplace_back(parents[i], end);
      expect(verdict, std::abs(cross(b - a, points[end] - a).z) <= allowed, "a crossing is off its segment", end);
    }
  }
  // Along an unbroken path, and back by the segment itself, every point is an end an even number of times.
  std::ranges::sort(ends);
  for (std::size_t i = 0; i < ends.size(); i += 2)
    expect(verdict, ends[i] == ends[i + 1], "a segment has a gap", ends[i].second);
  return verdict;
}

Verdict check_hull(const Claimed& claimed) {
  Verdict verdict;
  if (claimed.lines.empty() && !claimed.triangles.empty()) {
    const SolidCheck check(claimed, verdict);
  } else {
    check_flat_hull(claimed, verdict);
  }
  return verdict;
}

}  // namespace dynascope::geometry
