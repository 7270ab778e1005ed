// Lattices that store only the blocks in their vessels.
#include <gmock/gmock.h>

#include "kernels/fluid/field_kernels.h"
#include "kernels/fluid/lattice.h"
#include "sim/base/mesh_cells.h"
#include "sim/scene/shapes.h"
#include "tests/support/scenes.h"

namespace dynascope {
namespace {

using Sparse = OnEachBackend;
ON_EACH_BACKEND(Sparse);

// A paddle turns in a tilted drum, with heat and the wall model. Returns the flow and the heat of each fluid cell.
std::vector<float> stirred_drum(Executor& executor, Int3 cells, bool is_sparse) {
  using namespace fluid;
  constexpr Vec3<Boundary> kWalls{Boundary::Wall, Boundary::Wall, Boundary::Wall};
  Lattice lattice(executor, {cells, 3, {kWalls, kWalls}, is_sparse}, Storage::Moments32);
  mesh::SceneShapes shapes{.moving = shape_of(make_shape("box", {9, 2, 12}), {}, 1)};
  shapes.vessels.append(shape_of(make_shape("cylinder", {14, 14, 50}), {}, 1), 1);
  const Double3 middle = cells.as<double>() * 0.5;
  const auto poses = [&](int step) {
    return std::vector{Placement{middle, {.yaw = 0.005 * step}}.pose(),
                       Placement{middle, {.pitch = 0.7, .yaw = 0.4}}.pose()};
  };
  lattice.set_shapes(shapes);
  lattice.set_motions({{middle.as<float>(), {}, {0, 0, 0.005F}}, {}});
  lattice.place_bodies(poses(0));
  const BlockRegion whole{.owned = {{}, cells}};
  Transport& heat = lattice.add_species(std::array{0.25F}, whole);
  heat.set_interval(2);
  heat.set_species(0, {.diffusivity = 0.01F, .sources = {{SpeciesCondition::Kind::Value, 1}, {}, {}}});
  lattice.set_physics({0.503F, 1 / 0.503F, 0, 0.3F, true, 0.001F}, {}, {.buoyancy = 1e-4F});
  lattice.set_turbulence(Turbulence::WallModel, 0.03F);
  for (int step = 1; step <= 60; ++step) {
    lattice.move_bodies(poses(step));
    lattice.advance(1);
  }
  EXPECT_EQ(lattice.stored().count() < cell_count(cells) / 3, is_sparse);
  const Subsampling all{cells, 1};
  Buffer<float> fields(executor, 4 * cell_count(cells));
  for_each_cell(executor, cells, WriteVelocity{lattice.reader(), all, 1, reinterpret_cast<Float3*>(fields.data())});
  for_each_cell(executor, cells,
                WriteScaled{heat.values(0), lattice.stored().map(), all, 0, 1, fields.data() + 3 * cell_count(cells),
                            lattice.walls().voxels()});
  return fields.to_host();
}

TEST_P(Sparse, ItGivesTheBitsOfADenseLattice) {
  Executor cpu(Backend::Cpu);
  // The drum lies clear of the first box's faces, and the second cuts its ends off.
  for (const Int3 cells : {Int3{53, 35, 52}, Int3{45, 40, 34}}) {
    const std::vector<float> dense = stirred_drum(cpu, cells, false);
    EXPECT_GT(std::ranges::max(std::span(dense).first(3 * cell_count(cells))), 0.01);
    EXPECT_TRUE(stirred_drum(executor(), cells, true) == dense);
  }
}

TEST_P(Sparse, AThinDuctCostsAFractionOfItsBoxAndResumes) {
  const auto scene = [](const std::string& storage) {
    return flow_scene(
        "resolution = 80\nviscosity = 1e-4\nscalar = 'heat'\nstorage = '" + storage + "'",
        "pipe = {role = 'vessel', shape = 'tube', size = [0.01, 0.01, 0.1], pitch = 50, yaw = 40}\n"
        "feed = {role = 'inlet', opening = [0, 0, -1], speed = 0.05, temperature = 300}\ndrain = {role = 'outlet'}");
  };
  const auto before = static_cast<double>(executor().allocated_bytes());
  dynascope::Run run(executor(), scene("auto"));
  const double sparse = static_cast<double>(executor().allocated_bytes()) - before;
  const dynascope::Run dense(executor(), scene("fp32"));
  EXPECT_LT(sparse, (static_cast<double>(executor().allocated_bytes()) - before - sparse) / 4);
  run.advance(131);
  run.paint({.target = "obstacle", .value = 1, .radius = 0.002, .points = {{0, 0, 0}, {0.02, 0, 0}}});
  run.paint({.target = "scalar", .value = 1, .radius = 0.02, .points = {{0, 0, 0}}});
  run.edit("ball.role", "wall", {{"shape", "sphere"}, {"size", Double3{0.005, 0.005, 0.005}}});
  dynascope::Run resumed(executor(), run.scene(), run.snapshot());
  for (dynascope::Run* each : {&run, &resumed}) each->advance(150);
  EXPECT_EQ(resumed.state_hash(), run.state_hash());
  EXPECT_EQ(run.fault(), std::nullopt);
  EXPECT_GT(run.metric("drain_flow_rate"), 0);
}

}  // namespace
}  // namespace dynascope
