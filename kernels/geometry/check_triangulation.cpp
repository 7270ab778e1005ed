#include "kernels/geometry/checker_parts.h"

namespace dynascope::geometry {
namespace {

using namespace checking;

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

// Points on a line, which the lines must join in order.
void check_chain(const std::vector<Double3>& points, const std::vector<int>& firsts, std::span<const Segment> lines,
                 CheckResult& report) {
  std::vector<int> chain;
  for (int i = 0; i < std::ssize(points); ++i) {
    if (firsts[i] == i) chain.push_back(i);
  }
  std::ranges::sort(chain, {}, [&](int i) { return order_of(points[i]); });
  EdgeTable table = both_ways(points.size(), lines);
  expect(report, lines.size() + 1 == chain.size(), "there are too few or too many edges", 0);
  for (std::size_t k = 1; k < chain.size(); ++k) {
    expect(report, orientation(points[chain[0]], points[chain.back()], points[chain[k]]) == 0, "triangles are missing",
           chain[k]);
    expect(report, table.find(chain[k - 1], chain[k]) != nullptr, "an edge is missing", chain[k]);
  }
}

void check_segments(const std::vector<Double3>& points, const std::vector<int>& firsts,
                    std::span<const Segment> segments, EdgeTable& lines, CheckResult& report) {
  for (const Segment segment : segments) {
    const int end = firsts[segment.to];
    for (int at = firsts[segment.from]; at != end;) {
      const auto leads_on = [&](const EdgeTable::Edge& edge) {
        return edge.to == end || is_between(points[edge.to], points[at], points[end]);
      };
      const auto step = std::ranges::find_if(lines.from(at), leads_on);
      expect(report, step != lines.from(at).end(), "a segment is missing", at);
      if (step == lines.from(at).end()) break;
      step->is_marked = lines.find(step->to, at)->is_marked = true;
      at = step->to;
    }
  }
}

}  // namespace

CheckResult check_triangulation(const Candidate& candidate, std::span<const Segment> segments) {
  CheckResult report;
  std::vector<Double3> points = candidate.points;
  for (Double3& p : points) p.z = 0;
  const std::vector<int> firsts = firsts_of(points);
  if (candidate.triangles.empty()) {
    check_chain(points, firsts, candidate.lines, report);
    return report;
  }
  EdgeTable sides = sides_of(candidate);
  EdgeTable lines = both_ways(points.size(), candidate.lines);
  check_segments(points, firsts, segments, lines, report);
  std::vector<Segment> boundary;
  Index distinct = 0;
  for (int a = 0; a < std::ssize(points); ++a) {
    distinct += firsts[a] == a ? 1 : 0;
    expect(report, sides.from(a).empty() == (firsts[a] != a), "a point is missing or repeated", a);
    for (const EdgeTable::Edge& line : lines.from(a)) {
      expect(report, line.is_marked, "a constraint is of no segment", a);
      expect(report, sides.find(a, line.to) != nullptr || sides.find(line.to, a) != nullptr,
             "a constraint is not an edge", a);
    }
    for (const EdgeTable::Edge& edge : sides.from(a)) {
      const auto [b, c] = std::pair(edge.to, edge.apex);
      expect(report, sides.find(a, b) == &edge, "triangles overlap", a);
      expect(report, a > std::min(b, c) || orientation(points[a], points[b], points[c]) > 0,
             "a triangle is flat or inverted", a);
      const EdgeTable::Edge* other = sides.find(b, a);
      if (other == nullptr) boundary.push_back({a, b});
      if (other == nullptr || b < a || lines.find(a, b) != nullptr) continue;
      expect(report, in_circle(points[a], points[b], points[c], points[other->apex]) <= 0, "an edge is not Delaunay",
             a);
    }
  }
  check_ring(points, ring_of(points.size(), boundary, report), 2, 0, report);
  expect(report, std::ssize(candidate.triangles) == 2 * distinct - 2 - std::ssize(boundary),
         "the count of triangles is wrong", 0);
  return report;
}

CheckResult check_pieces(std::span<const Double3> points, std::span<const Segment> segments,
                         std::span<const Segment> pieces, std::span<const int> parents) {
  // A piece may be cut many times, and each rounds anew.
  constexpr double kRoundings = 64 * 0x1p-53;
  CheckResult report;
  std::vector<std::pair<int, int>> ends;
  for (int i = 0; i < std::ssize(segments); ++i) ends.insert(ends.end(), {{i, segments[i].from}, {i, segments[i].to}});
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    const Double3 a = points[segments[parents[i]].from];
    const Double3 b = points[segments[parents[i]].to];
    const double allowed = kRoundings * std::hypot(b.x - a.x, b.y - a.y) *
                           std::max({std::abs(a.x), std::abs(a.y), std::abs(b.x), std::abs(b.y)});
    for (const int end : {pieces[i].from, pieces[i].to}) {
      ends.emplace_back(parents[i], end);
      expect(report, std::abs(cross(b - a, points[end] - a).z) <= allowed, "a crossing is off its segment", end);
    }
  }
  // Along an unbroken path, and back by the segment itself, every point is an end an even number of times.
  std::ranges::sort(ends);
  for (std::size_t i = 0; i < ends.size(); i += 2)
    expect(report, ends[i] == ends[i + 1], "a segment has a gap", ends[i].second);
  return report;
}

}  // namespace dynascope::geometry
