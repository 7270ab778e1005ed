#include <gmock/gmock.h>

#include "kernels/geometry/checker.h"
#include "kernels/geometry/checker_arithmetic.h"
#include "kernels/geometry/delaunay.h"
#include "kernels/geometry/hull_3d.h"
#include "tests/support/backends.h"
#include "tests/support/point_sets.h"

namespace dynascope::geometry {
namespace {

using testing::HasSubstr;
using Geometry = OnEachBackend;
ON_EACH_BACKEND(Geometry);

Candidate claimed_by(Executor& executor, Construction& construction) {
  IndexedMesh figure(executor);
  construction.collect(figure);
  return {downloaded(executor, figure.cloud.points, figure.cloud.count), figure.triangles.to_host(),
          figure.lines.to_host()};
}

Candidate built(Executor& executor, Construction& construction, const std::vector<Double3>& points) {
  const Buffer<Double3> cloud(executor, points);
  construction.start({cloud.data(), cloud.size()});
  construction.finish();
  return claimed_by(executor, construction);
}

template <class Kind>
Candidate built(Executor& executor, const std::vector<Double3>& points) {
  Kind construction(executor);
  return built(executor, construction, points);
}

template <class Work>
void for_each_set(int dimensions, std::initializer_list<int> counts, Work work) {
  std::mt19937 random(dimensions);
  for (const std::string_view kind : kPointSets) {
    for (const int count : counts) {
      SCOPED_TRACE(std::string(kind) + " " + std::to_string(count));
      work(point_set(kind, count, dimensions, random), random);
    }
  }
}

double area_of(const Candidate& candidate) {
  double area = 0;
  for (const auto& [a, b, c] : candidate.triangles)
    area += cross(candidate.points[b] - candidate.points[a], candidate.points[c] - candidate.points[a]).z / 2;
  return area;
}

TEST(Predicates, AgreeWithTheCheckersArithmeticWhereDoublesDoNot) {
  int misjudged = 0;
  for_each_set(3, {400}, [&](const std::vector<Double3>& points, std::mt19937& random) {
    for (int trial = 0; trial < 1500; ++trial) {
      const auto [a, b, c] = std::array{points[random() % 400], points[random() % 400], points[random() % 400]};
      const Double3 d = trial % 2 == 0 ? points[random() % 400] : a + (b - c);
      const auto volume = [&](bool lifted) {
        return checking::sign_of([&]<class N>(const N&) {
          const auto row = [&](Double3 p) {
            const N x = N{p.x} - N{d.x};
            const N y = N{p.y} - N{d.y};
            return std::array{x, y, lifted ? x * x + y * y : N{p.z} - N{d.z}};
          };
          const auto [u, v, w] = std::array{row(a), row(b), row(c)};
          return u[0] * (v[1] * w[2] - v[2] * w[1]) + u[1] * (v[2] * w[0] - v[0] * w[2]) +
                 u[2] * (v[0] * w[1] - v[1] * w[0]);
        });
      };
      const Height height = height_above(a, b, c, d);
      ASSERT_EQ(height.sign, -volume(false));
      ASSERT_EQ(in_circle_sign(project_xy(a), project_xy(b), project_xy(c), project_xy(d)), volume(true));
      misjudged += height.sign != exact::Estimate{height.estimate}.sign() ? 1 : 0;
    }
  });
  EXPECT_GT(misjudged, 1000);
}

// Kettner and others' classroom example: near (0.5, 0.5) the side of the line y = x is plain, and doubles get it wrong.
TEST(Predicates, SeeTheLastBit) {
  for (int i = 0; i < 64; ++i) {
    for (int j = 0; j < 64; ++j)
      ASSERT_EQ(orientation({0.5 + i * 0x1p-53, 0.5 + j * 0x1p-53}, {12, 12}, {24, 24}), (j > i) - (j < i));
  }
  const double tiny = kSmallestCoordinate;
  const double huge = kLargestCoordinate;
  EXPECT_EQ(orientation({-huge, -huge}, {huge, huge}, {tiny, std::nextafter(tiny, 1)}), 1);
  EXPECT_EQ(in_circle_sign({huge, 0}, {0, huge}, {-huge, 0}, {tiny, -huge}), -1);
  EXPECT_EQ(in_circle_sign({huge, 0}, {0, huge}, {-huge, 0}, {0, -huge}), 0);
}

TEST_P(Geometry, TriangulationsPassTheChecker) {
  Delaunay reused(executor());
  for_each_set(2, {1, 2, 3, 4, 7, 30, 200, 3000}, [&](const std::vector<Double3>& points, std::mt19937&) {
    EXPECT_EQ(check_triangulation(built(executor(), reused, points), {}).first, "");
  });
}

TEST_P(Geometry, HullsPassTheChecker) {
  ConvexHull2d plane(executor());
  ConvexHull3d solid(executor());
  for (const int dimensions : {2, 3}) {
    for_each_set(dimensions, {1, 2, 3, 4, 7, 30, 200, 3000}, [&](const std::vector<Double3>& points, std::mt19937&) {
      EXPECT_EQ(check_hull(built(executor(), solid, points)).first, "");
      if (dimensions == 3) return;
      EXPECT_EQ(check_hull(built(executor(), plane, points)).first, "");
    });
  }
}

TEST_P(Geometry, SegmentsThatCrossOverlapAndRepeatAreAllThere) {
  for_each_set(2, {4, 9, 30, 30, 300}, [&](const std::vector<Double3>& points, std::mt19937& random) {
    const auto count = static_cast<int>(points.size());
    const std::vector<Segment> segments = random_segments(std::min(2 * count, 40), count, random);
    Delaunay delaunay(executor());
    delaunay.constrain({segments});
    const Candidate result = built(executor(), delaunay, points);
    const SplitConstraints& cut = delaunay.split_constraints();
    EXPECT_EQ(check_triangulation(result, cut.pieces.empty() ? segments : cut.pieces).first, "");
    if (cut.pieces.empty()) return;
    EXPECT_EQ(check_pieces(cut.points, segments, cut.pieces, cut.parents).first, "");
  });
}

// As when one road has been traced many times.
TEST_P(Geometry, SegmentsThatAlmostCoincideMakeNoMorePointsThanTheyHaveCrossings) {
  std::mt19937 random(8);
  for (int trial = 0; trial < 40; ++trial) {
    const Double3 start = trial % 2 == 0 ? Double3{612000.1, 5340000.3} : Double3{0.1, -0.3};
    std::vector<Double3> points = {start + Double3{0, 100}};
    std::vector<Segment> segments;
    for (int i = 0; i < 4 + trial; ++i) {
      for (int end = 0; end < 2; ++end)
        points.push_back(start + Double3{83.7, 41.9} * std::uniform_real_distribution()(random));
      segments.push_back({2 * i + 1, 2 * i + 2});
    }
    Delaunay delaunay(executor());
    delaunay.constrain({segments});
    const Candidate result = built(executor(), delaunay, points);
    const SplitConstraints& cut = delaunay.split_constraints();
    EXPECT_LE(result.triangles.size(), 2 * points.size() + segments.size() * segments.size());
    EXPECT_EQ(check_triangulation(result, cut.pieces.empty() ? segments : cut.pieces).first, "");
    if (cut.pieces.empty()) continue;
    EXPECT_EQ(check_pieces(cut.points, segments, cut.pieces, cut.parents).first, "");
  }
}

TEST_P(Geometry, AHullPointMaySeeAnyNumberOfFaces) {
  // A flat cap is finished before the point just above it, which is nearer its face than any other.
  std::mt19937 random(5);
  std::vector<Double3> points = point_set("round", 2000, 2, random);
  points.insert(points.end(), {{0, 0, -1}, {0, 0, 1e-9}});
  for (Double3& p : points) p.z += std::abs(p.z) < 1e-10 ? -1e-12 * p.x * p.x : 0;
  const Candidate hull = built<ConvexHull3d>(executor(), points);
  EXPECT_EQ(check_hull(hull).first, "");
  EXPECT_EQ(hull.triangles.size(), 4000);
}

TEST_P(Geometry, PolygonsAreKeptWhereAnyCovers) {
  std::vector<Double3> points;
  Constraints constraints{.keeps_inside = true};
  const auto add_square = [&](double x, double y, double side, int polygon) {
    const auto first = static_cast<int>(points.size());
    points.insert(points.end(), {{x, y}, {x + side, y}, {x + side, y + side}, {x, y + side}});
    for (int k = 0; k < 4; ++k) constraints.segments.push_back({first + k, first + (k + 1) % 4});
    constraints.polygons.resize(constraints.segments.size(), polygon);
  };
  const auto kept_area = [&] {
    Delaunay delaunay(executor());
    delaunay.constrain(constraints);
    return area_of(built(executor(), delaunay, points));
  };
  add_square(0, 0, 10, 0);
  add_square(2, 2, 6, 0);  // a hole
  EXPECT_EQ(kept_area(), 64);
  add_square(4, 4, 2, 1);  // an island in it
  EXPECT_EQ(kept_area(), 68);
  add_square(10, 0, 10, 2);  // a neighbour
  EXPECT_EQ(kept_area(), 168);
  add_square(18, 8, 4, 3);  // an overlap
  EXPECT_EQ(kept_area(), 180);
  // With no polygons, everything fenced in stays unless it holds a hole's seed.
  Delaunay by_polygons(executor());
  by_polygons.constrain(constraints);
  built(executor(), by_polygons, points);
  constraints.polygons.clear();
  EXPECT_EQ(kept_area(), 212);
  constraints.holes = {{3, 3}, {-5, 0}};
  EXPECT_EQ(kept_area(), 180);
  constraints.holes = by_polygons.hole_seeds();
  EXPECT_EQ(kept_area(), 180);
}

TEST_P(Geometry, EveryRoundGivesTheSameBitsAsOneThread) {
  Executor one(Backend::Cpu, 1);
  const auto compare = [&](Construction& own, Construction& other, const std::vector<Double3>& points) {
    const Buffer<Double3> here(executor(), points);
    own.start({here.data(), here.size()});
    other.start({points.data(), here.size()});
    for (; !other.is_finished(); own.take_round(), other.take_round())
      ASSERT_TRUE(claimed_by(executor(), own).triangles == claimed_by(one, other).triangles);
    EXPECT_TRUE(own.is_finished());
    EXPECT_TRUE(claimed_by(executor(), own).triangles == claimed_by(one, other).triangles);
  };
  std::mt19937 random(6);
  for (const char* kind : {"round", "far offset"}) {
    ConvexHull3d own_hull(executor());
    ConvexHull3d other_hull(one);
    compare(own_hull, other_hull, point_set(kind, 20'000, 3, random));
    Delaunay own(executor());
    Delaunay other(one);
    const Constraints constraints{random_segments(12, 40'000, random), {}, {}, true};
    own.constrain(constraints);
    other.constrain(constraints);
    compare(own, other, point_set(kind, 40'000, 2, random));
  }
}

TEST(Checker, FindsEachFaultOfATriangulation) {
  const Candidate kite{{{0, 0}, {4, -1}, {8, 0}, {4, 1}}, {{0, 1, 3}, {1, 2, 3}}};
  const auto fault = [](const Candidate& candidate, const std::vector<Segment>& segments = {}) {
    return check_triangulation(candidate, segments).first;
  };
  const std::vector<Int3> other_way = {{0, 1, 2}, {0, 2, 3}};
  EXPECT_EQ(fault(kite), "");
  EXPECT_THAT(fault({kite.points, other_way}), HasSubstr("not Delaunay"));
  EXPECT_EQ(fault({kite.points, other_way, {{0, 2}}}, {{2, 0}}), "");
  EXPECT_THAT(fault({kite.points, other_way, {{0, 2}}}), HasSubstr("of no segment"));
  EXPECT_THAT(fault(kite, {{0, 2}}), HasSubstr("segment is missing"));
  EXPECT_THAT(fault({kite.points, kite.triangles, {{0, 2}}}, {{0, 2}}), HasSubstr("not an edge"));
  EXPECT_THAT(fault({kite.points, {{0, 1, 3}}}), HasSubstr("point is missing"));
  EXPECT_THAT(fault({kite.points, {{0, 3, 1}, {1, 3, 2}}}), HasSubstr("inverted"));
  EXPECT_THAT(fault({kite.points, {{0, 1, 3}, {1, 2, 3}, {1, 2, 3}}}), HasSubstr("overlap"));
  EXPECT_THAT(fault({{{0, 0}, {4, -1}, {3, 0}, {4, 1}}, other_way}), HasSubstr("not convex"));
  EXPECT_THAT(fault({kite.points, {}, {{0, 1}, {1, 3}, {3, 2}}}), HasSubstr("triangles are missing"));
  const std::vector<Segment> whole = {{0, 2}};
  EXPECT_THAT(check_pieces(kite.points, whole, std::vector<Segment>{{0, 1}, {1, 2}}, std::vector{0, 0}).first,
              HasSubstr("off its segment"));
}

TEST(Checker, FindsEachFaultOfAHull) {
  Executor cpu(Backend::Cpu);
  std::mt19937 random(7);
  for (const int dimensions : {2, 3}) {
    const Candidate hull = built<ConvexHull3d>(cpu, point_set("round", 100, dimensions, random));
    const auto fault = [&](const std::function<void(Candidate&)>& damage) {
      Candidate damaged = hull;
      damage(damaged);
      return check_hull(damaged).first;
    };
    EXPECT_THAT(fault([](Candidate& c) { c.points.push_back(c.points[40] * (1 + 1e-15)); }), HasSubstr("outside"));
    EXPECT_THAT(fault([](Candidate& c) { c.points[40] = c.points[40] * 0.5; }), HasSubstr("not convex"));
    EXPECT_NE(fault([](Candidate& c) { c.triangles.pop_back(); }), "");
  }
  const Candidate with_flat_vertex{{{0, 0, 0}, {4, 0, 0}, {0, 4, 0}, {0, 0, 4}, {1, 1, 0}},
                                   {{0, 1, 3}, {1, 2, 3}, {2, 0, 3}, {1, 0, 4}, {2, 1, 4}, {0, 2, 4}}};
  EXPECT_THAT(check_hull(with_flat_vertex).first, HasSubstr("not a corner"));
}

}  // namespace
}  // namespace dynascope::geometry
