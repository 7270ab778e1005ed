#include <algorithm>
#include <numbers>
#include <random>

#include "kernels/fluid/lattice.h"
#include "kernels/fluid/stream_collide.h"
#include "tests/support/backends.h"

namespace dynascope::fluid {
namespace {

using Fluid = OnEachBackend;
ON_EACH_BACKEND(Fluid);

constexpr Faces kClosed{{Boundary::Wall, Boundary::Wall, Boundary::Wall},
                        {Boundary::Wall, Boundary::Moving, Boundary::Wall}};
constexpr Faces kTunnel{{Boundary::Moving, Boundary::Wall, Boundary::Wall},
                        {Boundary::Outlet, Boundary::Wall, Boundary::Wall}};

std::vector<Collision> schemes(float tau) {
  return {{tau, 1 / tau}, {tau, 1 / tau, 1.2F}, {tau, 1 / tau, 0, 0.4F}, {tau, 1 / tau, 0, 0.4F, 0, true}};
}

void collide_plainly(float (&f)[kDirections], const Collision& collision) {
  with_variant(scheme_of(collision), Layout::Settled,
               [&](auto terms, auto /*layout*/) { collide<terms()>(f, collision); });
}

// Fills a lattice's populations, or copies them out.
struct Exchange : StateVisitor {
  Exchange(Executor& executor, std::vector<std::vector<float>> values)
      : executor(executor), values(std::move(values)), writes(!this->values.empty()) {}
  void visit(const StateEntry& entry) override {
    if (!entry.name.starts_with("population")) return;
    if (writes) return executor.upload(entry.data, values[next++].data(), entry.bytes());
    executor.download(values.emplace_back(entry.count).data(), entry.data, entry.bytes());
  }
  Executor& executor;
  std::vector<std::vector<float>> values;
  bool writes;
  int next = 0;
};

// Streaming between two arrays, as in a textbook.
std::vector<std::vector<float>> step_plainly(const std::vector<std::vector<float>>& from, Int3 cells,
                                             const Collision& collision) {
  std::vector<std::vector<float>> to = from;
  for (int i = 0; i < cell_count(cells); ++i) {
    const Int3 p{i % cells.x, i / cells.x % cells.y, i / (cells.x * cells.y)};
    float f[kDirections];
    for (int d = 0; d < kDirections; ++d) f[d] = from[d][i];
    collide_plainly(f, collision);
    for (int d = 0; d < kDirections; ++d) to[d][cell_index(cells, wrapped(p + velocity_of(d), cells))] = f[d];
  }
  return to;
}

std::vector<Double3> octahedron(Double3 centre, double radius) {
  std::vector<Double3> corners;
  for (int face = 0; face < 8; ++face) {
    // Half of these faces wind one way and half the other.
    for (int axis = 0; axis < 3; ++axis) {
      corners.push_back(centre + unit_step(axis).as<double>() * ((face >> axis) % 2 == 0 ? radius : -radius));
    }
  }
  return corners;
}

TEST(Collision, ConservesMassAndAddsOnlyTheForceToMomentum) {
  std::mt19937 random(1);
  std::uniform_real_distribution<float> small(-0.01F, 0.01F);
  for (Collision collision : schemes(0.53F)) {
    collision.force = 1e-3F;
    for (int trial = 0; trial < 100; ++trial) {
      float f[kDirections];
      for (float& value : f) value = small(random);
      const Moments<float> before(f);
      collide_plainly(f, collision);
      const Moments<float> after(f);
      EXPECT_NEAR(after.density, before.density, 3e-8);
      EXPECT_LT(length(Float3{after.x - before.x - collision.force, after.y - before.y, after.z - before.z}), 3e-8);
    }
  }
}

TEST_P(Fluid, InPlaceStreamingEqualsThePlainLoopBitForBit) {
  std::mt19937 random(2);
  std::uniform_real_distribution<float> small(-0.003F, 0.003F);
  for (const Int3 cells : {Int3{32, 9, 8}, Int3{37, 5, 1}, Int3{1, 2, 3}, Int3{515, 3, 2}}) {
    for (const Collision& collision : schemes(0.6F)) {
      std::vector expected(kDirections, std::vector<float>(cell_count(cells)));
      for (auto& plane : expected) std::ranges::generate(plane, [&] { return small(random); });
      Lattice lattice(executor(), cells, {});
      lattice.set_physics(collision, 0);
      Exchange fill(executor(), expected);
      lattice.list_state(fill);
      lattice.advance(5);
      for (int step = 0; step < 5; ++step) expected = step_plainly(expected, cells, collision);
      Exchange read(executor(), {});
      lattice.list_state(read);
      EXPECT_TRUE(read.values == expected) << cells.x;
    }
  }
}

TEST_P(Fluid, AVortexDecaysAtTheViscousRate) {
  constexpr int kSide = 48;
  constexpr int kSteps = 300;
  for (Collision collision : schemes(0.65F)) {
    collision.smagorinsky = 0;
    Lattice lattice(executor(), {kSide, kSide, 1}, {});
    lattice.set_physics(collision, 0);
    lattice.start(0, 0.01F);
    lattice.advance(kSteps);
    const double before = lattice.summary().speed_squared;
    lattice.advance(kSteps);
    const double viscosity =
        std::log(before / lattice.summary().speed_squared) / (4 * std::pow(2 * std::numbers::pi / kSide, 2) * kSteps);
    EXPECT_NEAR(viscosity, 0.05, 0.0005);
  }
}

TEST_P(Fluid, AFastWindStaysSmoothWithAlmostNoViscosity) {
  Lattice lattice(executor(), {24, 20, 18}, {});
  lattice.set_physics({0.50001F, 1 / 0.50001F, 0, 0, 0, true}, 0);
  lattice.start(0.08F, 1e-4F);
  lattice.advance(4000);
  EXPECT_LT(std::sqrt(lattice.summary().top_speed_squared), 0.0803);
}

TEST_P(Fluid, AClosedBoxKeepsItsMass) {
  Lattice lattice(executor(), {20, 18, 16}, kClosed);
  lattice.set_physics({0.6F, 1 / 0.6F}, 0.1F);
  lattice.set_body(octahedron({9.2, 8.1, 7.7}, 5));
  // Walls hold back half of what they were last sent, so the mass is compared between two steady states.
  lattice.advance(1500);
  const double before = lattice.summary().density;
  lattice.advance(1001);
  const FlowSummary summary = lattice.summary();
  EXPECT_GT(summary.top_speed_squared, 0.003);
  EXPECT_NEAR((summary.density - before) / static_cast<double>(lattice.fluid_cells()), 0, 1e-6);
}

TEST_P(Fluid, ATunnelCarriesItsInflowAndEndsAtZeroPressure) {
  constexpr Int3 kCells{40, 12, 12};
  Lattice lattice(executor(), kCells, kTunnel);
  lattice.set_physics({0.6F, 1 / 0.6F}, 0.05F);
  lattice.advance(3000);
  EXPECT_NEAR(lattice.summary().streamwise / cell_count(kCells), 0.05, 1e-4);
  const Buffer<float> pressure(executor(), cell_count(kCells));
  lattice.write_pressure(pressure.data(), 1);
  const std::vector<float> found = pressure.to_host();
  EXPECT_LT(std::abs(found[cell_index(kCells, {39, 6, 6})]), 0.05 * found[cell_index(kCells, {0, 6, 6})]);
}

TEST_P(Fluid, TheForceOnABodyBalancesWhatDrivesTheFlow) {
  Lattice lattice(executor(), {16, 16, 16}, {});
  lattice.set_physics({1, 1, 0, 0, 1e-5F}, 0);
  lattice.set_body(octahedron({7.4, 7.6, 7.3}, 6));
  lattice.advance(4000);
  const double driving = 1e-5 * static_cast<double>(lattice.fluid_cells());
  EXPECT_NEAR(lattice.body_force().x, driving, 0.002 * driving);
}

TEST_P(Fluid, VoxelsAreExactlyTheCentresInsideAMeshOfMixedWinding) {
  constexpr Int3 kCells{30, 28, 26};
  std::mt19937 random(3);
  std::uniform_int_distribution<int> quarter(0, 3);
  for (int trial = 0; trial < 6; ++trial) {
    // No face comes nearer than 1/8 to a centre, so snapping the vertices cannot change the answer.
    const Double3 centre{14 + quarter(random) / 4.0, 13 + quarter(random) / 4.0, 12 + quarter(random) / 4.0};
    const double radius = 6.125 + trial;
    Lattice lattice(executor(), kCells, {});
    lattice.set_body(octahedron(centre, radius));
    const Buffer<float> solid(executor(), cell_count(kCells));
    lattice.write_solid(solid.data());
    const std::vector<float> found = solid.to_host();
    for (int i = 0; i < cell_count(kCells); ++i) {
      const Double3 d = Int3{i % kCells.x, i / kCells.x % kCells.y, i / (kCells.x * kCells.y)}.as<double>() - centre;
      ASSERT_EQ(found[i] == 1, std::abs(d.x) + std::abs(d.y) + std::abs(d.z) < radius) << trial << " " << i;
    }
  }
}

TEST_P(Fluid, ASheetThinnerThanACellStopsTheFlow) {
  Lattice lattice(
      executor(), {12, 8, 8},
      {{Boundary::Periodic, Boundary::Wall, Boundary::Wall}, {Boundary::Periodic, Boundary::Wall, Boundary::Wall}});
  lattice.set_physics({1, 1, 0, 0, 1e-5F}, 0);
  lattice.set_body(
      std::vector<Double3>{{4.2, -2, -2}, {6.9, 10, -2}, {7.4, 10, 10}, {4.2, -2, -2}, {4.7, -2, 10}, {7.4, 10, 10}});
  lattice.advance(3000);
  EXPECT_EQ(lattice.fluid_cells(), 12 * 8 * 8);
  // Without the sheet the mean speed would be 1.3e-4.
  EXPECT_NEAR(lattice.summary().streamwise / (12 * 8 * 8), 0, 1e-6);
}

}  // namespace
}  // namespace dynascope::fluid
