// CGAL's Delaunay triangulations and hulls, with exact predicates. See geometry_peer.h.
#include <CGAL/Constrained_Delaunay_triangulation_2.h>
#include <CGAL/Delaunay_triangulation_2.h>
#include <CGAL/Exact_predicates_inexact_constructions_kernel.h>
#include <CGAL/convex_hull_2.h>
#include <CGAL/convex_hull_3.h>

#include <map>

#include "geometry_peer.h"

namespace {

using Kernel = CGAL::Exact_predicates_inexact_constructions_kernel;

// CGAL works on points, so results are given the number of the first that equals each.
template <class Point>
void write_corners(Problem& problem, const std::vector<Point>& points, const std::vector<Point>& corners) {
  if (!problem.wants_corners) return;
  std::map<Point, int> numbers;
  for (int i = 0; i < std::ssize(points); ++i) numbers.emplace(points[i], i);
  for (const Point& corner : corners) problem.corners.push_back(numbers.contains(corner) ? numbers[corner] : -1);
}

template <class Triangulation>
std::vector<Kernel::Point_2> corners_of(const Triangulation& triangulation) {
  std::vector<Kernel::Point_2> corners;
  for (const auto face : triangulation.finite_face_handles()) {
    for (int k = 0; k < 3; ++k) corners.push_back(face->vertex(k)->point());
  }
  return corners;
}

void hull_in_space(Problem& problem) {
  std::vector<Kernel::Point_3> points;
  points.reserve(problem.points.size());
  for (const auto& [x, y, z] : problem.points) points.emplace_back(x, y, z);
  std::vector<Kernel::Point_3> corners;
  Problem::timed([&] { CGAL::extreme_points_3(points, std::back_inserter(corners)); });
  write_corners(problem, points, corners);
}

void solve_with_cgal(Problem& problem) {
  if (problem.task == "hull3") return hull_in_space(problem);
  std::vector<Kernel::Point_2> points;
  points.reserve(problem.points.size());
  for (const auto& [x, y, z] : problem.points) points.emplace_back(x, y);
  std::vector<Kernel::Point_2> corners;
  if (problem.task == "hull2") {
    Problem::timed([&] { CGAL::convex_hull_2(points.begin(), points.end(), std::back_inserter(corners)); });
  } else if (problem.segments.empty()) {
    CGAL::Delaunay_triangulation_2<Kernel> triangulation;
    Problem::timed([&] { triangulation.insert(points.begin(), points.end()); });
    corners = corners_of(triangulation);
  } else {
    CGAL::Constrained_Delaunay_triangulation_2<Kernel, CGAL::Default, CGAL::Exact_predicates_tag> triangulation;
    std::vector<std::pair<std::size_t, std::size_t>> segments;
    segments.reserve(problem.segments.size());
    for (const auto& [from, to] : problem.segments) segments.emplace_back(from, to);
    Problem::timed(
        [&] { triangulation.insert_constraints(points.begin(), points.end(), segments.begin(), segments.end()); });
    corners = corners_of(triangulation);
  }
  write_corners(problem, points, corners);
}

}  // namespace

int main(int count, char** words) { return solve(count, words, solve_with_cgal); }
