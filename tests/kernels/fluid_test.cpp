#include <algorithm>
#include <numbers>
#include <random>

#include "kernels/fluid/field_kernels.h"
#include "kernels/fluid/lattice.h"
#include "tests/support/backends.h"

namespace dynascope::fluid {
namespace {

using Fluid = OnEachBackend;
ON_EACH_BACKEND(Fluid);

using enum Boundary;
using std::numbers::pi;

constexpr std::array kStorages = {Storage::Fp32, Storage::Fp16, Storage::Moments32, Storage::Moments16};
constexpr Faces kClosed{{Wall, Wall, Wall}, {Wall, Moving, Wall}};
constexpr Faces kDuct{{Periodic, Wall, Wall}, {Periodic, Wall, Wall}};
constexpr Faces kTunnel{{Inlet, Wall, Wall}, {Outlet, Wall, Wall}};

Collision trt(float tau) { return {tau, 1 / tau, 1 / (0.5F + 0.1875F / (tau - 0.5F))}; }

std::vector<Collision> schemes(float tau) {
  return {{tau, 1 / tau}, trt(tau), {tau, 1 / tau, 0, 0.4F}, {tau, 1 / tau, 0, 0.4F, true}};
}

mesh::Shape shape_of(const std::vector<Double3>& corners) {
  mesh::Shape shape{corners, {}, std::vector<std::uint16_t>(corners.size() / 3)};
  for (int i = 0; i < std::ssize(corners); i += 3) shape.triangles.push_back({i, i + 1, i + 2});
  return shape;
}

void put_body(Lattice& lattice, const std::vector<Double3>& corners, Double3 centre = {}) {
  lattice.set_shapes({.moving = shape_of(corners)});
  lattice.set_motions({RigidVelocity<float>{centre.as<float>(), {}, {}}});
  lattice.place_bodies({Pose{{}, centre}});
}

std::vector<Double3> octahedron(double radius) {
  std::vector<Double3> corners;
  for (int face = 0; face < 8; ++face) {
    // Half of these faces wind one way and half the other.
    for (int axis = 0; axis < 3; ++axis)
      corners.push_back(unit_step(axis).as<double>() * ((face >> axis) % 2 == 0 ? radius : -radius));
  }
  return corners;
}

void add_quad(std::vector<Double3>& corners, Double3 a, Double3 b, Double3 c, Double3 d) {
  corners.insert(corners.end(), {a, b, c, a, c, d});
}

// Open at both ends, along z.
std::vector<Double3> tube(double radius) {
  constexpr int kSides = 128;
  const auto at = [&](int k, double z) {
    return Double3{radius * std::cos(2 * pi * (k % kSides) / kSides), radius * std::sin(2 * pi * (k % kSides) / kSides),
                   z};
  };
  std::vector<Double3> corners;
  for (int k = 0; k < kSides; ++k) add_quad(corners, at(k, -3), at(k + 1, -3), at(k + 1, 3), at(k, 3));
  return corners;
}

std::vector<Float3> velocities(const Lattice& lattice) {
  const Buffer<Float3> out(lattice.executor(), cell_count(lattice.cells()));
  for_each_cell(lattice.executor(), lattice.cells(),
                WriteVelocity{lattice.reader(), {lattice.cells(), 1}, 1, out.data()});
  return out.to_host();
}

std::vector<float> pressures(const Lattice& lattice) {
  const Buffer<float> out(lattice.executor(), cell_count(lattice.cells()));
  for_each_cell(lattice.executor(), lattice.cells(),
                WritePressure{lattice.reader(), {lattice.cells(), 1}, 1, 0, out.data()});
  return out.to_host();
}

// Fills a lattice's populations or moments, or copies them out.
struct StateCopier : StateVisitor {
  using Words = std::vector<std::vector<std::uint32_t>>;
  StateCopier(Executor& executor, Words words)
      : executor(executor), words(std::move(words)), writes(!this->words.empty()) {}
  void visit(const StateEntry& entry) override {
    if (!entry.name.starts_with("population") && !entry.name.starts_with("moments")) return;
    if (writes) return executor.upload(entry.data, words[next++].data(), entry.bytes());
    executor.download(words.emplace_back(entry.count).data(), entry.data, entry.bytes());
  }
  Executor& executor;
  Words words;
  bool writes;
  int next = 0;
};

StateCopier::Words words_of(Lattice& lattice) {
  StateCopier read(lattice.executor(), {});
  lattice.list_state(read);
  return read.words;
}

// Steps a lattice on the CPU by the plain kernels, an even number of times.
void step_by_reference_kernels(Lattice& lattice, const Collision& collision, const BodyForce& body_force, int steps) {
  FlowView flow = lattice.reader().flow;
  std::vector<AlignedArray<float, 4>> spare(3 * flow.plane);
  void* other = spare.data();
  for (; flow.step < static_cast<unsigned>(steps); ++flow.step) {
    const Step step{flow, other, collision, body_force};
    if (keeps_moments(flow.storage)) {
      with_format<Fixed>(flow, [&](auto value, auto dimensions) {
        for (Index i = 0; i < cell_count(flow.cells); ++i)
          StepMoments<decltype(value), dimensions()>{step}(cell_at(flow.cells, i), i);
      });
      std::swap(flow.values, other);
    } else {
      with_format<Half>(flow, [&](auto value, auto dimensions) {
        for (Index i = 0; i < cell_count(flow.cells); ++i)
          StepPopulations<decltype(value), dimensions()>{step}(cell_at(flow.cells, i), i);
      });
      flow.layout = flow.layout == Layout::Natural ? Layout::Swapped : Layout::Natural;
    }
  }
}

template <int Dimensions>
void expect_conservation(const Collision& collision, std::mt19937& random) {
  std::uniform_real_distribution<float> small(-0.01F, 0.01F);
  const Float3 force{1e-3F, -2e-3F, Dimensions == 3 ? 5e-4F : 0};
  float f[kDirections];
  for (float& value : f) value = small(random);
  const Moments<Dimensions, float> before(f);
  collide_with<Dimensions>(scheme_of(collision), f, collision, force);
  const Moments<Dimensions, float> after(f);
  EXPECT_NEAR(after.density, before.density, 4e-8);
  EXPECT_LT(length(after.velocity - before.velocity - force), 4e-8);
}

TEST(Collision, ConservesMassAndAddsOnlyTheForceToMomentum) {
  std::mt19937 random(1);
  for (const Collision& collision : schemes(0.53F)) {
    for (int trial = 0; trial < 100; ++trial) {
      expect_conservation<2>(collision, random);
      expect_conservation<3>(collision, random);
    }
  }
}

TEST(Packing, EveryHalfSurvivesAndRoundingHasNoBias) {
  for (unsigned bits = 0; bits < 0x7C00; ++bits) {
    const auto exact = static_cast<float>(
        bits < 1024 ? std::ldexp(bits, -39) : std::ldexp(1024 + bits % 1024, static_cast<int>(bits / 1024) - 40));
    ASSERT_EQ(value_of(static_cast<Half>(bits | 0x8000U)), -exact);
    Half again = 0;
    store_value(again, -exact, ~0U);
    ASSERT_EQ(again, bits | 0x8000U);
  }
  constexpr int kCells = 100'000;
  for (const float value : {0.0123456F, -0.2000031F}) {
    double halves = 0;
    double fixed = 0;
    for (int cell = 0; cell < kCells; ++cell) {
      Half half = 0;
      Fixed whole = 0;
      store_value(half, value, Dither(cell, 7).draw(5));
      store_scaled(whole, value, kFlowScale, Dither(cell, 7).draw(2));
      halves += value_of(half);
      fixed += scaled_value(whole, kFlowScale);
    }
    EXPECT_NEAR(halves / kCells, value, 4e-6 * std::abs(value));
    EXPECT_NEAR(fixed / kCells, value, 1e-7);
  }
}

TEST_P(Fluid, TheTunedStepsEqualThePlainOnesBitForBit) {
  std::mt19937 random(2);
  std::uniform_real_distribution<float> small(-0.01F, 0.01F);
  const auto any = [&] { return small(random); };
  Executor cpu(Backend::Cpu, 1);
  // The last has more tiles than a GPU runs at once.
  for (const Int3 cells : {Int3{32, 9, 8}, Int3{37, 5, 1}, Int3{1, 2, 3}, Int3{516, 3, 2}, Int3{4, 3, 3},
                           Int3{70, 19, 5}, Int3{312, 400, 3}}) {
    for (const Storage storage : kStorages) {
      for (int variant = cells.y < 100 ? 0 : 6; variant < 8; ++variant) {
        const Collision collision = schemes(0.6F)[variant / 2];
        const BodyForce body_force{.force = variant % 2 == 0 ? 0 : 1e-4F};
        const LatticeGrid grid{cells, cells.z == 1 ? 2 : 3, {}};
        Lattice plain(cpu, grid, storage);
        for (Index i = 0; i < cell_count(cells); ++i)
          plain.reader().flow.write(cell_at(cells, i), {any(), {any(), any(), cells.z == 1 ? 0 : any()}, {}});
        Lattice tuned(executor(), grid, storage);
        tuned.set_physics(collision, {}, body_force);
        StateCopier fill(executor(), words_of(plain));
        tuned.list_state(fill);
        tuned.advance(4);
        step_by_reference_kernels(plain, collision, body_force, 4);
        EXPECT_TRUE(words_of(tuned) == words_of(plain))
            << cells.x << " " << static_cast<int>(storage) << " " << variant;
      }
    }
  }
}

TEST_P(Fluid, EveryStorageGivesTheCpusBitsInAnOpenTunnel) {
  Executor cpu(Backend::Cpu, 1);
  for (const Storage storage : kStorages) {
    const auto flow_on = [&](Executor& where) {
      Lattice lattice(where, {{44, 17, 14}, 3, {{Inlet, Open, Moving}, {Outlet, Open, Open}}}, storage);
      lattice.set_physics(schemes(0.51F).back(), {0.08F});
      put_body(lattice, octahedron(4), {12.3, 8.1, 5.2});
      lattice.start({0.08F}, 0);
      lattice.advance(151);
      EXPECT_NEAR(lattice.summary().streamwise / static_cast<double>(cell_count(lattice.cells())), 0.08, 0.004);
      return words_of(lattice);
    };
    EXPECT_TRUE(flow_on(executor()) == flow_on(cpu)) << static_cast<int>(storage);
  }
}

TEST_P(Fluid, AVortexDecaysAtTheViscousRate) {
  constexpr int kSide = 48;
  constexpr int kSteps = 300;
  for (const Storage storage : kStorages) {
    for (Collision collision : schemes(0.65F)) {
      collision.smagorinsky = 0;
      Lattice lattice(executor(), {{kSide, kSide, 1}, collision.odd_rate == 0 ? 2 : 3, {}}, storage);
      lattice.set_physics(collision);
      lattice.start({}, 0.03F);
      lattice.advance(kSteps);
      const double before = lattice.summary().speed_squared;
      lattice.advance(kSteps);
      EXPECT_NEAR(std::log(before / lattice.summary().speed_squared) / (4 * std::pow(2 * pi / kSide, 2) * kSteps), 0.05,
                  0.0005);
    }
  }
}

TEST_P(Fluid, AFastWindStaysSmoothWithAlmostNoViscosity) {
  for (const LatticeGrid& grid : {LatticeGrid{{24, 20, 18}, 3, {}}, LatticeGrid{{48, 40, 1}, 2, {}}}) {
    Lattice lattice(executor(), grid);
    lattice.set_physics({0.50001F, 1 / 0.50001F, 0, 0, true});
    lattice.start({0.08F}, 1e-4F);
    lattice.advance(4000);
    EXPECT_LT(std::sqrt(lattice.summary().max_speed_squared), 0.0803);
  }
}

TEST_P(Fluid, AClosedBoxWithACurvedBodyKeepsItsMass) {
  for (const Storage storage : {Storage::Fp32, Storage::Moments32}) {
    Lattice lattice(executor(), {{20, 18, 16}, 3, kClosed}, storage);
    lattice.set_physics(trt(0.6F), {0.1F});
    put_body(lattice, octahedron(5), {9.2, 8.1, 7.7});
    const auto excess = [&] {
      return (lattice.summary().density + lattice.walls().delayed_mass()) /
             static_cast<double>(cell_count(lattice.cells()));
    };
    // What one step leaks is always still to be taken back, and without that it would add up.
    lattice.advance(500);
    const double early = excess();
    lattice.advance(301);
    EXPECT_GT(lattice.summary().max_speed_squared, 0.003);
    EXPECT_NEAR(early, 0, 1e-5);
    EXPECT_NEAR(excess(), early, 3e-7);
  }
}

TEST_P(Fluid, ATunnelCarriesItsParabolicInflowAndEndsAtZeroPressure) {
  constexpr Int3 kCells{16, 12, 12};
  for (const Storage storage : kStorages) {
    Lattice lattice(executor(), {kCells, 3, kTunnel}, storage);
    lattice.set_physics(trt(0.6F), Wind::parabolic(0.03F, lattice.grid()));
    lattice.advance(700);
    EXPECT_NEAR(lattice.summary().streamwise / cell_count(kCells), 0.03, 1e-4);
    EXPECT_NEAR(velocities(lattice)[cell_index(kCells, {0, 6, 6})].x / 0.03, 2.22, 0.05);
    const std::vector<float> found = pressures(lattice);
    EXPECT_LT(std::abs(found[cell_index(kCells, {15, 6, 6})]), 0.15 * found[cell_index(kCells, {0, 6, 6})]);
  }
}

TEST_P(Fluid, SoundLeavesThroughTheOutlet) {
  constexpr Int3 kCells{200, 4, 1};
  for (const Storage storage : kStorages) {
    Lattice lattice(executor(), {kCells, 2, {{Inlet, Periodic, Periodic}, {Outlet, Periodic, Periodic}}}, storage);
    lattice.set_physics(trt(0.6F), {0.02F});
    // Starting the wind sends a step in pressure from each end. By now both have left, and any echo is still inside.
    lattice.advance(800);
    double echo = 0;
    for (const Float3 u : velocities(lattice)) echo += std::abs(u.x / 0.02 - 1) / cell_count(kCells);
    EXPECT_LT(echo, 0.02);
  }
}

TEST_P(Fluid, ASlipFaceIsAPlaneOfSymmetry) {
  for (const Storage storage : {Storage::Fp32, Storage::Moments32}) {
    const auto flow_in = [&](int height, Boundary roof) {
      Lattice lattice(executor(), {{20, 10, height}, 3, {{Periodic, Wall, Wall}, {Periodic, Wall, roof}}}, storage);
      lattice.set_physics(trt(0.7F), {}, {.force = 1e-4F});
      lattice.draw(std::vector<Capsule>{{{8, 4, 7.5}, {8, 4, 7.5}, 3.2}}, true);
      lattice.advance(800);
      return velocities(lattice);
    };
    const std::vector<Float3> half = flow_in(8, Slip);
    const std::vector<Float3> whole = flow_in(16, Wall);
    for (std::size_t i = 0; i < half.size(); ++i) ASSERT_LT(length(half[i] - whole[i]), 2e-4) << i;
    EXPECT_GT(half[cell_index({20, 10, 8}, {18, 5, 5})].x, 0.005);
  }
}

TEST_P(Fluid, TheForceOnABodyBalancesWhatDrivesTheFlow) {
  for (const Storage storage : {Storage::Fp32, Storage::Moments32}) {
    Lattice lattice(executor(), {{16, 16, 16}, 3, {}}, storage);
    lattice.set_physics({}, {}, {.force = 1e-5F});
    put_body(lattice, octahedron(6), {7.4, 7.6, 7.3});
    lattice.advance(3000);
    const double driving = 1e-5 * static_cast<double>(lattice.fluid_cells());
    EXPECT_NEAR(lattice.walls().loads()[0].force.x, driving, 0.002 * driving);
  }
}

// With the wall half-way between two cells, the speed two cells from it would be 15% lower.
TEST_P(Fluid, AWallStandsWhereItsTrianglesAre) {
  constexpr double kWall = 1.2;
  constexpr int kPeriod = 16;
  std::vector<Double3> sheet;
  add_quad(sheet, {-3, kWall, -3}, {9, kWall, -3}, {9, kWall, 3}, {-3, kWall, 3});
  for (const float tau : {0.6F, 1.5F}) {
    Lattice lattice(executor(), {{4, kPeriod, 1}, 2, {}});
    lattice.set_physics(trt(tau), {}, {.force = 1e-5F});
    put_body(lattice, sheet);
    lattice.advance(8000);
    const double exact = 1e-5 * 1.5 / (tau - 0.5) * (3 - kWall) * (kWall + kPeriod - 3);
    EXPECT_NEAR(velocities(lattice)[4 * 3].x, exact, 0.02 * exact) << tau;
  }
}

TEST_P(Fluid, ASpinningCylinderInATubeHasCouettesTorque) {
  constexpr double kInner = 9.3;
  constexpr double kOuter = 21.6;
  constexpr float kSpin = 0.003F;
  const Double3 centre{24.2, 23.9, 0};
  Lattice lattice(executor(), {{48, 48, 1}, 2, {}});
  lattice.set_physics(trt(0.8F));
  lattice.draw(std::vector<Capsule>{{centre, centre, 99}}, true);
  lattice.draw(std::vector<Capsule>{{centre, centre, kOuter}}, false);
  put_body(lattice, tube(kInner), centre);
  lattice.set_motions({RigidVelocity<float>{centre.as<float>(), {}, {0, 0, kSpin}}});
  lattice.advance(3000);
  const double exact = 4 * pi * 0.1 * kSpin / (1 / (kInner * kInner) - 1 / (kOuter * kOuter));
  EXPECT_NEAR(lattice.walls().loads()[0].moment.z, -exact, 0.01 * exact);
  EXPECT_NEAR(lattice.walls().loads().back().moment.z, exact, 0.01 * exact);
}

TEST_P(Fluid, ABodyThatMovesWithTheWindFeelsNothing) {
  constexpr float kWind = 0.05F;
  std::vector<Double3> plate;
  add_quad(plate, {-2, -6, -3}, {2, 6, -3}, {2, 6, 3}, {-2, -6, 3});
  for (const std::vector<Double3>& body : {tube(6), plate}) {
    for (const Storage storage : {Storage::Fp32, Storage::Moments32}) {
      Lattice lattice(executor(), {{64, 32, 1}, 2, {}}, storage);
      lattice.set_physics(trt(0.6F));
      put_body(lattice, body, {12.3, 15.8, 0});
      lattice.start({kWind}, 0);
      lattice.set_motions({RigidVelocity<float>{{}, {kWind, 0, 0}, {}}});
      for (int move = 1; move <= 300; ++move) {
        lattice.advance(2);
        // As a coefficient, against about 2 when it stands still.
        ASSERT_LT(length(lattice.walls().loads()[0].force) / (6 * kWind * kWind), 0.15) << move;
        lattice.move_bodies({Pose{{}, {12.3 + 2.0 * move * kWind, 15.8, 0}}});
      }
    }
  }
}

TEST_P(Fluid, VoxelsAreExactlyTheCentresInsideAMeshOfMixedWinding) {
  constexpr Int3 kCells{30, 28, 26};
  std::mt19937 random(3);
  std::uniform_int_distribution<int> quarter(0, 3);
  for (int trial = 0; trial < 6; ++trial) {
    // No face comes nearer than 1/8 to a centre, so snapping the vertices cannot change the answer.
    const Double3 centre{14 + quarter(random) / 4.0, 13 + quarter(random) / 4.0, 12 + quarter(random) / 4.0};
    const double radius = 6.125 + trial;
    Lattice lattice(executor(), {kCells, 3, {}});
    put_body(lattice, octahedron(radius), centre);
    const Buffer<float> solid(executor(), cell_count(kCells));
    for_each_cell(executor(), kCells, WriteSolid{lattice.walls().voxels(), {kCells, 1}, solid.data()});
    const std::vector<float> found = solid.to_host();
    for (int i = 0; i < cell_count(kCells); ++i) {
      const Double3 d = cell_at(kCells, i).as<double>() - centre;
      ASSERT_EQ(found[i] == 1, std::abs(d.x) + std::abs(d.y) + std::abs(d.z) < radius) << trial << " " << i;
    }
  }
}

TEST_P(Fluid, ASheetThinnerThanACellStopsTheFlow) {
  for (const Storage storage : kStorages) {
    Lattice lattice(executor(), {{12, 8, 8}, 3, kDuct}, storage);
    lattice.set_physics({}, {}, {.force = 1e-4F});
    put_body(lattice, {{4.2, -2, -2}, {6.9, 10, -2}, {7.4, 10, 10}, {4.2, -2, -2}, {4.7, -2, 10}, {7.4, 10, 10}});
    lattice.advance(600);
    EXPECT_EQ(lattice.fluid_cells(), 12 * 8 * 8);
    // Without the sheet the mean speed would be 1.3e-3.
    EXPECT_NEAR(lattice.summary().streamwise / (12 * 8 * 8), 0, 3e-5);
  }
}

TEST_P(Fluid, ABlobOfDyeDriftsAndSpreadsAtTheRightRates) {
  constexpr Int3 kCells{96, 48, 1};
  const auto blob = [&](double x, double variance) {
    std::vector<float> values(cell_count(kCells));
    for (Index i = 0; i < std::ssize(values); ++i) {
      const Double3 d = cell_at(kCells, i).as<double>() - Double3{x, 24, 0};
      values[i] = static_cast<float>(16 / variance * std::exp(-dot(d, d) / (2 * variance)));
    }
    return values;
  };
  Lattice lattice(executor(), {kCells, 2, {}});
  const BlockRegion whole{.owned = {{}, kCells}};
  Transport& dye = lattice.add_species(std::array{0.0F}, whole);
  dye.set_species(0, {.diffusivity = 0.01F});
  dye.set_interval(Transport::kMaxInterval);
  executor().upload(dye.values(0), blob(24, 16).data(), cell_count(kCells) * sizeof(float));
  lattice.start({0.04F}, 0);
  lattice.advance(1000);
  const std::vector<float> found = downloaded(executor(), dye.values(0), cell_count(kCells));
  const std::vector<float> exact = blob(64, 36);
  double gained = 0;
  for (std::size_t i = 0; i < found.size(); ++i) {
    ASSERT_NEAR(found[i], exact[i], 0.012) << i;
    ASSERT_GE(found[i], 0);
    gained += found[i] - exact[i];
  }
  EXPECT_NEAR(gained, 0, 0.02);
}

}  // namespace
}  // namespace dynascope::fluid
