#include <random>

#include "kernels/core/error.h"
#include "kernels/granular/particle_system.h"
#include "tests/support/backends.h"
#include "tests/support/point_sets.h"

namespace dynascope::granular {
namespace {

using Granular = OnEachBackend;
ON_EACH_BACKEND(Granular);

Shape box(Double3 half) {
  std::vector<Double3> corners(8);
  for (int i = 0; i < 8; ++i)
    corners[i] = Double3{i % 2 == 0 ? half.x : -half.x, i % 4 < 2 ? half.y : -half.y, i < 4 ? half.z : -half.z} +
                 Double3{5, 6, 7};
  return Shape(corners);
}

Collider collider_of(const Shape& shape, Quaternion rotation, Float3 centre, float scale) {
  return {{shape.corners.data(), shape.faces.data(), shape.edges.data(), shape.loops.data(),
           static_cast<int>(shape.corners.size()), static_cast<int>(shape.faces.size()),
           static_cast<int>(shape.edges.size()), static_cast<float>(shape.inner_radius)},
          rotation.matrix(),
          centre,
          scale};
}

// Over every face and every pair of edges.
float min_overlap(const Collider& a, const Collider& b) {
  float least = FLT_MAX;
  const auto try_axis = [&](Float3 axis) {
    if (length(axis) < 0.02F) return;
    for (const float sign : {-1.0F, 1.0F})
      least = std::min(least, a.support(axis * (sign / length(axis))) + b.support(axis * (-sign / length(axis))));
  };
  for (const Collider* solid : {&a, &b}) {
    for (int f = 0; f < solid->hull.face_count; ++f) try_axis(solid->rotation * solid->hull.faces[f].normal);
  }
  for (int i = 0; i < a.hull.edge_count; ++i) {
    for (int j = 0; j < b.hull.edge_count; ++j)
      try_axis(cross(a.rotation * a.hull.edges[i].along, b.rotation * b.hull.edges[j].along));
  }
  return least;
}

TEST(GrainShapes, HaveTheirExactVolumeAndInertia) {
  const Shape brick = box({2, 3, 6});
  EXPECT_EQ(brick.faces.size(), 6);
  EXPECT_EQ(brick.edges.size(), 12);
  EXPECT_NEAR(brick.volume, 8.0 * 36 / 343, 1e-12);
  EXPECT_NEAR(brick.inertia.x.x, (9 + 36) / 3.0 / 49, 1e-12);
  EXPECT_NEAR(brick.inertia.z.z, (4 + 9) / 3.0 / 49, 1e-12);
  EXPECT_NEAR(brick.inertia.x.y, 0, 1e-12);
  std::mt19937 random(1);
  const Shape ball(point_set("round", 3000, 3, random));
  EXPECT_EQ(ball.corners.size(), kMaxHullCorners);
  EXPECT_GT(ball.volume_kept, 0.75);
  EXPECT_THROW(Shape(point_set("uniform", 30, 2, random)), InputError);
}

TEST(GrainOverlap, FindsTheLeastOverlapThatAFullSearchDoes) {
  std::mt19937 random(2);
  const auto normal = [&] { return std::normal_distribution<float>()(random); };
  const auto any_rotation = [&] { return Quaternion{{normal(), normal(), normal()}, normal()}.normalised(); };
  const std::vector<Shape> shapes = {box({1, 1, 1}), box({4, 2, 1}),
                                     Shape(std::vector<Double3>{{1, 1, 1}, {1, -1, -1}, {-1, 1, -1}, {-1, -1, 0}}),
                                     Shape(point_set("round", 14, 3, random))};
  int touching = 0;
  for (int trial = 0; trial < 3000; ++trial) {
    const Float3 way{normal(), normal(), normal()};
    const Collider a = collider_of(shapes[trial % 4], any_rotation(), {}, 1);
    const Collider b = collider_of(shapes[trial / 4 % 4], any_rotation(), way * (1.15F / length(way)), 0.7F);
    const float expected = min_overlap(a, b);
    const Overlap overlap = polyhedron_overlap(a, b);
    if (std::abs(expected) < 1e-3F) continue;
    ASSERT_EQ(overlap.depth > 0, expected > 0) << trial;
    // The normal parts them, or is the way out by that depth. Only a lead of 5% changes it, twice over.
    EXPECT_NEAR(a.support(overlap.normal * -1) + b.support(overlap.normal), overlap.depth, 1e-4) << trial;
    if (expected < 0) continue;
    EXPECT_LE(overlap.depth, expected / (0.95F * 0.95F) + 1e-4F) << trial;
    ++touching;
  }
  EXPECT_GT(touching, 500);
}

TEST(GrainOverlap, ASphereMeetsFacesEdgesAndCorners) {
  const Shape cube = box({1, 1, 1});
  const auto depth_at = [&](Float3 centre) {
    return sphere_overlap(1, collider_of(cube, {}, centre, std::sqrt(3.0F))).depth;
  };
  EXPECT_NEAR(depth_at({1.5, 0.3, 0}), 0.5, 1e-6);
  EXPECT_NEAR(depth_at({1.3, -1.4, 0.2}), 0.5, 1e-6);
  EXPECT_NEAR(depth_at({1.2, 1.3, -1.6}), 0.3, 1e-6);
}

// A gas of spheres and boxes in a periodic cube, with every kind of friction.
TEST_P(Granular, CollisionsKeepMomentumAndLoseEnergy) {
  for (const bool has_polyhedra : {false, true}) {
    const Shape second = has_polyhedra ? box({3, 2, 1.5}) : Shape();
    ParticleSystem system(executor(), {{},
                                       {0.1, 0.1, 0.1},
                                       {1, 1, 1},
                                       {Shape(), second},
                                       {2500, 1000},
                                       0.003,
                                       0.006,
                                       500,
                                       {},
                                       false,
                                       {{0.5F, 0.003F, 2}, {1, 0.004F, 1.5F}}});
    const Material material{1e6, 0.3, 0, 0.8, 0.4, 0.1};
    system.set_physics({true, {material, material}, {}, {}, 2e-5});
    const Inlet everywhere{{}, {0.1, 0.1, 0.1}, kNone, {8, 8, 8}, 0.006F, {0.2F, 0, 0}, 0.5F};
    ASSERT_EQ(system.feed(everywhere, 500, true, 1, 0).count, 500);
    const auto totals = [&] {
      std::pair<Double3, double> sums;
      const std::vector<Spin> spins = downloaded(executor(), system.grains().spins, system.count());
      for (auto spin = spins.begin();
           const Motion& motion : downloaded(executor(), system.grains().motions, system.count())) {
        const Double3 momentum = motion.velocity.as<double>() * (spin++)->mass;
        sums = {sums.first + momentum, sums.second + dot(momentum, motion.velocity.as<double>())};
      }
      return sums;
    };
    const auto [momentum, energy] = totals();
    system.advance(4000);
    EXPECT_LT(length(totals().first - momentum), 1e-5 * length(momentum));
    EXPECT_LT(totals().second, 0.6 * energy);
    EXPECT_EQ(system.count(), 500);
  }
}

}  // namespace
}  // namespace dynascope::granular
