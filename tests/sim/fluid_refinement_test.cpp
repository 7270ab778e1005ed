// Refined grids: where their blocks go, what passes between them, and that all else follows.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <numbers>
#include <random>

#include "sim/analysis/probe_sampler.h"
#include "sim/engine/checkpoint.h"
#include "sim/models/fluid/arrangement.h"
#include "sim/models/fluid/block_boxes.h"
#include "sim/models/fluid/ridges.h"
#include "sim/results/results_writer.h"
#include "sim/sweep/grid_study.h"
#include "tests/support/files.h"
#include "tests/support/scenes.h"

namespace dynascope {
namespace {

using testing::HasSubstr;
using Refinement = OnEachBackend;
ON_EACH_BACKEND(Refinement);

const std::string kRefinedBox =
    "fine = {role = 'refine', at = [0.45, 0.55, 0.5], size = [0.2, 0.15, 0.1], cell_size = 0.011}";

// A ball that spins and swings over a floor, in a turbulent wind.
Scene busy_scene(const std::string& more) {
  return flow_scene(
      "size = [2, 1, 1]\nresolution = 24\nlevels = 3\nspeed = 40\nboundary.y = 'floor'\naverage = true\n"
      "smoke.nozzles = 5\ninlet_turbulence = 0.05\neddy_size = 0.3\n" +
          more,
      "ball = {role = 'wall', shape = 'sphere', size = [0.25, 0.25, 0.25], at = [0.6, 0.2, 0.5], rpm = 900}");
}

TEST(BlockBoxes, EveryRegionIsCoveredAndEveryBlockLiesWellInsideItsParent) {
  using fluid::BlockPlan;
  std::mt19937 random(1);
  std::uniform_real_distribution<double> uniform;
  for (int trial = 0; trial < 300; ++trial) {
    const fluid::Domain root(
        scene_with("fluid", {{"resolution", Index{trial % 5 == 0 ? 4 + trial % 11 : 40 + trial % 7}},
                             {"dimensions", Index{2 + trial % 2}},
                             {"boundary.y", std::array{"open", "periodic", "wall"}[trial % 3]}})
            .parameters);
    std::vector<fluid::WantedRegion> regions(1 + trial % 12);
    for (fluid::WantedRegion& region : regions) {
      const Double3 low{2.8 * uniform(random) - 0.1, 1.3 * uniform(random), 1.3 * uniform(random)};
      region = {{low, low + Double3{uniform(random), uniform(random), uniform(random)} * 0.15},
                1 + static_cast<int>(5 * uniform(random))};
    }
    const std::vector<BlockPlan> blocks = fluid::nested_blocks(root, regions);
    for (const BlockPlan& block : std::span(blocks).subspan(1)) {
      ASSERT_LT(block.parent, &block - blocks.data());
      const BlockPlan& parent = blocks[block.parent];
      EXPECT_EQ(parent.level, block.level - 1);
      EXPECT_LT(block.box.corner.x + block.box.cells.x, root.grid.cells.x << block.level);
      for (int axis = 0; axis < root.grid.dimensions; ++axis) {
        EXPECT_GT(block.box.cells[axis], 0);
        const int past = parent.box.corner[axis] + parent.box.cells[axis];
        const int inset = fluid::kUnownedLayers + 1;
        EXPECT_GE(block.box.corner[axis] / 2, parent.box.corner[axis] > 0 ? parent.box.corner[axis] + inset : 0);
        EXPECT_LE((block.box.corner[axis] + block.box.cells[axis]) / 2,
                  past - (past < root.grid.cells[axis] << parent.level ? inset : 0));
      }
    }
    for (const auto& [box, level] : regions) {
      if (box.low.x < 0 || box.high.x > 3 - 10 * root.spacing) continue;
      Int3 cell = (box.centre() * std::ldexp(1 / root.spacing, level)).as<int>();
      if (root.is_2d()) cell.z = 0;
      EXPECT_EQ(std::ranges::count_if(blocks,
                                      [&, level = level](const BlockPlan& block) {
                                        return block.level == level && fluid::holds(block.box, cell);
                                      }),
                1)
          << trial << " " << level << " " << cell.x << " " << cell.y << " " << cell.z;
    }
  }
}

TEST_P(Refinement, AWindPassesThroughBlocksUnchanged) {
  dynascope::Run run(
      executor(),
      flow_scene("size = [1, 1, 1]\nresolution = 24\nspeed = 2\nwind_heading = 30\nwind_climb = -20", kRefinedBox));
  run.advance(200);
  ASSERT_EQ(run.simulation().blocks(), 3);
  const Double3 wind = fluid::wind_axes(run.settings())[0] * 2;
  const std::vector<float> velocity = fetch_field(run, "velocity");
  for (std::size_t i = 0; i < velocity.size(); ++i) ASSERT_NEAR(velocity[i], wind[static_cast<int>(i % 3)], 1e-4) << i;
}

// Its shear and its pressure cross the block's faces in every direction.
TEST_P(Refinement, AVortexDecaysAtItsExactRateAcrossBlocks) {
  dynascope::Run run(
      executor(),
      flow_scene("size = [1, 1, 1]\nresolution = 48\ndimensions = 2\nstart = 'vortex'\nspeed = 1\nviscosity = 0.004\n"
                 "smagorinsky = 0\nlattice_speed = 0.04\nboundary = {x = 'periodic', y = 'periodic'}",
                 "fine = {role = 'refine', at = [0.4, 0.55, 0], size = [0.2, 0.15, 1], cell_size = 0.006}"));
  run.advance_to({.time = 1});
  using std::numbers::pi;
  const double size = std::exp(-8 * pi * pi * 0.004 * run.clock().time());
  for (int block = 0; block < 3; ++block) {
    const FieldView view = run.simulation().field_of_block("velocity", block);
    const std::vector<double> velocity = fetch_values(executor(), view);
    for (Index i = 0; i < cell_count(view.grid.points); ++i) {
      const Double3 p = (view.grid.origin + cell_at(view.grid.points, i).as<double>() * view.grid.spacing) * (2 * pi);
      ASSERT_NEAR(velocity[3 * i], size * std::sin(p.x) * std::cos(p.y), 0.01) << block;
    }
  }
}

TEST_P(Refinement, ABodyForceDrivesTheSameParabolaAndProbesReadTheFinestBlock) {
  Scene scene = flow_scene(
      "size = [1, 1, 1]\nresolution = 24\ndimensions = 2\nstart = 'rest'\nspeed = 1\nviscosity = 0.05\nsmagorinsky = "
      "0\n"
      "acceleration = 0.4\nboundary = {x = 'periodic', y = 'wall'}",
      "fine = {role = 'refine', at = [0.5, 0, 0], size = [0.1, 0.2, 1], cell_size = 0.011}\n"
      "[probes]\nlow = {type = 'point', source = 'velocity', at = [0.5, 0.01, 0.02]}\n"
      "middle = {type = 'point', source = 'velocity', at = [0.1, 0.5, 0.02]}");
  dynascope::Run run(executor(), scene);
  run.advance_to({.time = 20});
  ProbeSampler sampler(executor(), 10);
  sampler.set(run, scene.view.probes);
  sampler.refresh(run);
  // The root's first cell lies at 0.021.
  EXPECT_NEAR(sampler.records()[0].values[0], 4 * 0.01 * 0.99, 0.002);
  EXPECT_NEAR(sampler.records()[1].values[0], 1, 0.01);
}

TEST_P(Refinement, ABodyThatABlockCutsHasItsLoadCountedOnce) {
  const auto load = [&](const std::string& more) {
    dynascope::Run run(
        executor(),
        flow_scene("size = [8, 5, 1]\ndimensions = 2\nspeed = 1\nreynolds = 10\nresolution = 160\nlevels = 1",
                   "rod = {role = 'wall', shape = 'cylinder', size = [1, 1, 9], at = [3, 2.5, 0], rpm = 6}\n" + more));
    run.advance_to({.time = 8});
    // Forces are for the depth of the finest cell.
    const double depth = run.simulation().bounds().size().z;
    return Double3{run.metric("drag"), run.metric("lift"), run.metric("rod_torque")} * (1 / depth);
  };
  const Double3 uniform = load("");
  const Double3 cut = load("fine = {role = 'refine', at = [2.4, 2.9, 0], size = [1, 1, 1]}");
  // The block has a quarter of the rod.
  for (int k = 0; k < 3; ++k) EXPECT_NEAR(cut[k], uniform[k], 0.08 * std::abs(uniform[k])) << k;
}

TEST_P(Refinement, BackEndsThreadsAndCheckpointsGiveTheSameBits) {
  const TemporaryFolder folder;
  for (const char* more : {"", "dimensions = 2", "storage = 'moments16'", "turbulence = 'vreman'"}) {
    Scene scene = busy_scene(more);
    if (scene.parameters.integer("dimensions") == 2) scene.parameters.set("ball.at", Double3{0.6, 0.2, 0.04});
    dynascope::Run run(executor(), scene);
    // In the middle of the root's step, and of the eddies'.
    run.advance(27);
    run.edit("speed", 50.0);
    run.advance(10);
    write_checkpoint(run, run.scene(), folder / "saved.h5");
    const auto resumed = resume(executor(), folder / "saved.h5");
    fetch_field(run, "vorticity");
    run.advance(30);
    resumed->advance(30);
    EXPECT_EQ(resumed->state_hash(), run.state_hash()) << more;
    Executor cpu(Backend::Cpu, 3);
    dynascope::Run other(cpu, run.scene());
    other.advance_to({.steps = 67});
    EXPECT_EQ(other.state_hash(), run.state_hash()) << more;
  }
}

TEST_P(Refinement, TheGridIsChosenForABodyOfAnySizeAndACoarseOneGivesNoCoefficient) {
  for (const double size : {1e-3, 50.0}) {
    Scene scene = flow_scene(fmt::format("dimensions = 2\nspeed = 1\nviscosity = {}", std::min(size / 40, 1.0)),
                             fmt::format("rod = {{role = 'wall', shape = 'cylinder', size = [{0}, {0}, {0}]}}", size));
    dynascope::Run run(executor(), scene);
    run.advance(2);
    EXPECT_TRUE(scene.end.finished);
    EXPECT_LE(run.simulation().field_of_block("solid", run.simulation().blocks() - 1).grid.spacing, size / 29);
    EXPECT_FALSE(std::isnan(run.metric("drag_coefficient")));
  }
  dynascope::Run coarse(executor(), preset_with("fluid/sphere", {{"resolution", Index{48}}, {"levels", Index{1}}}));
  coarse.advance(2);
  EXPECT_TRUE(std::isnan(coarse.metric("drag_coefficient")));
  EXPECT_THAT(coarse.simulation().warnings(), testing::Contains(HasSubstr("set levels = 3")));
}

TEST_P(Refinement, OnlyTheCellsAtTheWallsDecideWhetherACoefficientIsDefined) {
  const std::string parameters = "dimensions = 2\nsize = [16, 8, 1]\nresolution = 64\nspeed = 1\nreynolds = 30\n";
  const std::string rod = "rod = {role = 'wall', shape = 'cylinder', size = [1, 1, 1], at = [4, 4, 0.1]}\n";
  dynascope::Run elsewhere(executor(), flow_scene(parameters + "levels = 1",
                                                  rod + "a = {role = 'refine', at = [9, 6, 0], cell_size = 0.05}"));
  elsewhere.advance(8);
  EXPECT_TRUE(std::isnan(elsewhere.metric("drag_coefficient")));
  dynascope::Run run(executor(), flow_scene(parameters + "levels = 3", rod));
  run.advance(8);
  EXPECT_FALSE(std::isnan(run.metric("drag_coefficient")));
  run.edit("rod.at", Double3{4, 5, 0.1});
  run.advance(1500);
  EXPECT_TRUE(std::isnan(run.metric("drag_coefficient")));
  EXPECT_THAT(run.simulation().warnings(), testing::Contains(HasSubstr("outside the finest block")));
}

TEST(GridStudy, KeepsTheTunnelAndTheLevelsThatWereChosen) {
  EXPECT_THAT(sweep::grid_study(flow_scene("dimensions = 2\nspeed = 1\nreynolds = 20",
                                           "rod = {role = 'wall', shape = 'cylinder', size = [1, 1, 1]}")),
              testing::ElementsAre(testing::StartsWith("resolution="), "levels=6", "far_field=on"));
}

TEST_P(Refinement, EachBlockIsWrittenAndJoined) {
  const TemporaryFolder folder;
  dynascope::Run run(executor(), flow_scene("size = [1, 1, 1]\nresolution = 24", kRefinedBox));
  ResultsWriter writer(GetParam(), folder / "", 0);
  writer.add(run);
  writer.finish();
  for (const char* file : {"block0_000000000.vti", "block2_000000000.vti"}) {
    EXPECT_THAT(contents(folder / "blocks_000000000.vtm"), HasSubstr(file));
    EXPECT_THAT(contents(folder / file), HasSubstr("q_criterion"));
  }
  EXPECT_EQ(run.simulation().surface("blocks").line_count, 24);
}

// A post in a channel of oil.
Scene obstructed_channel(const std::string& parameters) {
  return flow_scene(
      "dimensions = 2\nsize = [0.06, 0.01, 1]\nviscosity = 1e-5\ndensity = 1000\nsmooth_start = false\n" + parameters,
      "post = {role = 'wall', shape = 'cylinder', size = [0.005, 0.005, 1], at = [0.025, 0.005, 0]}\n"
      "feed = {role = 'inlet', face = '-x', speed = '0.01 * min(t, 1)', concentrations = {salt = 2}}\n"
      "drain = {role = 'outlet', face = '+x'}\nsalt = {role = 'species', diffusivity = 1e-5}");
}

TEST_P(Refinement, AFlowThroughOpeningsIsThatOfAFineGridAndKeepsItsMass) {
  dynascope::Run fine(executor(), obstructed_channel("resolution = 192"));
  dynascope::Run refined(executor(), obstructed_channel("resolution = 96\nlevels = 2"));
  ASSERT_GT(refined.simulation().blocks(), 1);
  for (const double time : {0.7, 8.0}) {
    fine.advance_to({.time = time});
    refined.advance_to({.time = time});
    EXPECT_NEAR(refined.metric("feed_flow_rate"), 1e-4 * std::min(time, 1.0), 5e-7);
  }
  for (const char* name : {"pressure_drop", "post_force_x", "drain_salt"})
    EXPECT_NEAR(refined.metric(name), fine.metric(name), 0.01 * fine.metric(name)) << name;
  EXPECT_NEAR(refined.metric("flow_imbalance"), 0, 1e-3);
}

TEST(ChosenBlocks, ARidgeGetsOneMoreLevelWhereverTheWindBlowsAndHoweverItIsWound) {
  // A box whose back slopes down by `degrees`, from x = 0.8.
  const auto car = [](double degrees, bool is_flipped) {
    const std::array<std::array<double, 2>, 5> side{
        {{0, 0}, {0, 0.5}, {0.8, 0.5}, {1, 0.5 - 0.2 * std::tan(degrees * std::numbers::pi / 180)}, {1, 0}}};
    Mesh mesh;
    mesh.add_surface(5, 7, [&](double u, double v) {
      const auto [x, z] = side[std::lround(5 * u) % 5];
      return Double3{x, is_flipped ? 0.4 - 0.4 * v : 0.4 * v, z};
    });
    mesh.weld();
    return mesh;
  };
  for (const bool is_flipped : {false, true}) {
    const std::vector<Box> found = fluid::ridges(car(30, is_flipped), {1, 0, 0}, 0.1, 0.1);
    ASSERT_EQ(found.size(), 1);
    EXPECT_NEAR(length(found[0].low - Double3{0.8, 0, 0.45}), 0, 1e-9);
    EXPECT_NEAR(length(found[0].high - Double3{0.8 + 0.1 * std::sqrt(0.75), 0.4, 0.5}), 0, 1e-9);
  }
  EXPECT_EQ(fluid::ridges(car(30, false), {0.96, 0.28, 0}, 0.1, 0.1).size(), 1);
  for (const double degrees : {-30, 12, 65})
    EXPECT_TRUE(fluid::ridges(car(degrees, false), {1, 0, 0}, 0.1, 0.1).empty());
  EXPECT_TRUE(fluid::ridges(car(30, false), {-1, 0, 0}, 0.1, 0.1).empty()) << "a windscreen holds the flow";
  EXPECT_TRUE(fluid::ridges(car(30, false), {1, 0, 0}, 0.5, 0.1).empty());

  const auto levels_for = [&](double degrees) {
    const TemporaryFolder folder;
    const Scene scene =
        flow_scene("speed = 10\nboundary.z = 'road'",
                   "car = {role = 'wall', file = '" + folder.with("car.obj", as_obj(car(degrees, false))) + "'}");
    return fluid::arrange({scene.parameters, scene.parameters, scene.seed, scene.input, scene.files}).domain.levels;
  };
  EXPECT_EQ(levels_for(30), levels_for(12) + 1);
}

TEST(ChosenBlocks, BladesThatTheGridDoesNotResolveGetOneMoreLevelButTheirShaftDoesNot) {
  const auto blocks_for = [](const Changes& changes) {
    const Scene scene = preset_with("fluid/stirred-tank", changes);
    return fluid::arrange({scene.parameters, scene.parameters, scene.seed, scene.input, scene.files}).blocks;
  };
  const fluid::BlockPlans blocks = blocks_for({});
  ASSERT_EQ(blocks.size(), 2);
  // The blades are 48 of its cells across and 10 high, and the shaft is 106.
  EXPECT_GT(blocks[1].box.cells.x, 56);
  EXPECT_THAT(blocks[1].box.cells.z, testing::AllOf(testing::Gt(18), testing::Lt(40)));
  EXPECT_EQ(blocks_for({{"levels", Index{1}}}).size(), 1);
  EXPECT_EQ(blocks_for({{"storage", "fp16"}}).size(), 1);
  EXPECT_EQ(blocks_for({{"viscosity", 0.01}}).size(), 1);
}

fluid::Arrangement arranged(const std::string& parameters, const std::string& objects) {
  const Scene scene = flow_scene(parameters, objects);
  return fluid::arrange({scene.parameters, scene.parameters, scene.seed, scene.input, scene.files});
}

TEST(ChosenBlocks, ACarOnTheRoadGetsTheCellsThatGiveItsDrag) {
  const fluid::Arrangement made =
      arranged("speed = 30\nboundary.z = 'road'", "car = {role = 'wall', shape = 'car', length = 4.4}");
  EXPECT_LT(made.domain.spacing, 1.002 * 0.37 * 4.4 * std::pow(30 * 4.4 / 1.5e-5, -0.2) / 6);
  EXPECT_LT(fluid::cells_in(made.blocks), 5e7);
}

TEST(ChosenBlocks, ARotorInTheOpenGetsFineCellsAtItsBladesInAnyWindButNoWallModel) {
  constexpr const char* kFan = "fan = {role = 'wall', shape = 'box', size = [0.01, 0.3, 0.03], rpm = 5000, axis = 'x'}";
  for (const std::string speed : {"0.01", "2", "20"}) {
    const fluid::Arrangement made = arranged("speed = " + speed, kFan);
    EXPECT_GT(0.3 / made.domain.spacing, 180) << speed;
    EXPECT_LT(fluid::cells_in(made.blocks), 2.7e7) << speed;
  }
  Executor cpu(Backend::Cpu);
  const dynascope::Run run(cpu, flow_scene("speed = 2\nviscosity = 1e-7\nresolution = 24\nlevels = 1", kFan));
  EXPECT_THAT(run.simulation().derived(),
              testing::Each(testing::Field(&Derived::value, testing::Not(HasSubstr("wall model")))));
  EXPECT_THAT(run.simulation().warnings(), testing::Contains(HasSubstr("torque")));
}

TEST_P(Refinement, WhatCannotBeRefinedIsRefused) {
  const auto complaint = [&](const std::string& parameters, const std::string& objects) {
    return refusal(
        [&] { const dynascope::Run run(executor(), flow_scene("resolution = 24\n" + parameters, objects)); });
  };
  EXPECT_THAT(complaint("storage = 'fp16'\nlevels = 2", ""), HasSubstr("populations"));
  EXPECT_THAT(complaint("", "far = {role = 'refine', at = [9, 0, 0]}"), HasSubstr("outside the domain"));
  EXPECT_THAT(
      complaint("", "feed = {role = 'inlet', face = '-x', speed = 1}\nnear = {role = 'refine', at = [0.1, 1, 1]}"),
      HasSubstr("'feed': the refined cells reach it"));
  EXPECT_THAT(complaint("", "tiny = {role = 'refine', cell_size = 1e-9}"), HasSubstr("levels"));
  EXPECT_THAT(complaint("", "huge = {role = 'refine', at = [1, 1, 1], size = [1, 1, 1], cell_size = 1e-4}"),
              HasSubstr("memory"));
}

}  // namespace
}  // namespace dynascope
