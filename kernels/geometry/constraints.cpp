#include "kernels/geometry/constraints.h"

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include "kernels/geometry/predicates.h"

namespace dynascope::geometry {
namespace {

// With 113 bits, products of doubles are exact.
#ifdef __SIZEOF_FLOAT128__
using Wide = __float128;
#else
using Wide = long double;
#endif

// The same for either direction, and for segments between other copies of the same points.
struct Line {
  Line(const std::vector<Double3>& points, Segment ends) : from(points[ends.from]), to(points[ends.to]) {
    if (project_xy(to) < project_xy(from)) std::swap(from, to);
  }

  [[nodiscard]] std::pair<Point, Point> ends() const { return {project_xy(from), project_xy(to)}; }
  [[nodiscard]] double length() const { return std::hypot(to.x - from.x, to.y - from.y); }
  [[nodiscard]] Wide side(Double3 p) const {
    return (Wide{to.x} - from.x) * (Wide{p.y} - from.y) - (Wide{to.y} - from.y) * (Wide{p.x} - from.x);
  }
  // From 0 to 1 between its ends.
  [[nodiscard]] Wide place(Double3 p) const {
    const Wide x = Wide{to.x} - from.x;
    const Wide y = Wide{to.y} - from.y;
    return ((Wide{p.x} - from.x) * x + (Wide{p.y} - from.y) * y) / (x * x + y * y);
  }
  [[nodiscard]] Double3 at(Wide place) const {
    Double3 p;
    for (int axis = 0; axis < 3; ++axis)
      p[axis] = as_coordinate(static_cast<double>(from[axis] + place * (Wide{to[axis]} - from[axis])));
    return p;
  }
  [[nodiscard]] bool spans(Double3 p) const { return place(p) >= 0 && place(p) <= 1; }

  Double3 from;
  Double3 to;
};

// Its height is the mean of the two lines' there.
std::optional<Double3> intersection(Line a, Line b) {
  // Interpolate along the shorter line, since rounding along the longer could exceed its length.
  if (std::pair(b.length(), b.ends()) < std::pair(a.length(), a.ends())) std::swap(a, b);
  const Wide start = b.side(a.from);
  const Wide rate = start - b.side(a.to);
  if (rate == 0 || start / rate < 0 || start / rate > 1) return std::nullopt;
  Double3 p = a.at(start / rate);
  p.z = as_coordinate((p.z + b.at(clamp<Wide>(b.place(p), 0, 1)).z) / 2);
  return p;
}

// Of the ends that lie alongside the other line, the nearest to it.
Double3 nearest_end(const Line& a, const Line& b) {
  const auto distance = [](const std::pair<Double3, Line>& end) {
    const auto& [p, line] = end;
    if (line.place(p) <= 0 || line.place(p) >= 1) return HUGE_VAL;
    return std::abs(static_cast<double>(line.side(p))) / line.length();
  };
  return std::ranges::min({std::pair(a.from, b), {a.to, b}, {b.from, a}, {b.to, a}}, {}, distance).first;
}

}  // namespace

void SplitConstraints::cut(std::span<const Segment> segments, std::span<const Segment> crossing_pieces) {
  // Repeats of a piece are cut with it.
  std::map<std::pair<Point, Point>, std::vector<int>> cuts;
  std::map<Point, int> numbers;
  for (const auto& [first, second] : crossing_pieces) {
    const Line a(points, pieces[first]);
    const Line b(points, pieces[second]);
    // From the whole segments, so that three through one point agree on it.
    std::optional<Double3> p = intersection({points, segments[parents[first]]}, {points, segments[parents[second]]});
    if (!p || !a.spans(*p) || !b.spans(*p)) p = nearest_end(a, b);
    const auto [entry, is_new] = numbers.emplace(project_xy(*p), points.size());
    if (is_new) points.push_back(*p);
    for (const Line& line : {a, b}) cuts[line.ends()].push_back(entry->second);
  }
  for (std::size_t i = 0, count = pieces.size(); i < count; ++i) {
    const Line line(points, pieces[i]);
    const auto found = cuts.find(line.ends());
    if (found == cuts.end()) continue;
    std::vector<int> stops = found->second;
    std::erase_if(stops, [&](int n) {
      return project_xy(points[n]) == project_xy(line.from) || project_xy(points[n]) == project_xy(line.to);
    });
    std::ranges::sort(stops, {}, [&](int n) { return std::pair(line.place(points[n]), n); });
    stops.erase(std::unique(stops.begin(), stops.end()), stops.end());
    if (project_xy(points[pieces[i].from]) != project_xy(line.from)) std::swap(pieces[i].from, pieces[i].to);
    for (const int stop : stops) {
      pieces.push_back({std::exchange(pieces[i].from, stop), stop});
      parents.push_back(parents[i]);
    }
  }
}

}  // namespace dynascope::geometry
