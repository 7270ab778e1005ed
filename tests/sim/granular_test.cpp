#include <fmt/format.h>
#include <gmock/gmock.h>

#include "sim/formats/points/feature_writer.h"
#include "tests/support/files.h"
#include "tests/support/scenes.h"

namespace dynascope {
namespace {

using testing::HasSubstr;
using GranularRun = OnEachBackend;
ON_EACH_BACKEND(GranularRun);

Scene with_input(Scene scene, const std::string& obj) {
  scene.input = Input{"input.obj", "", std::make_shared<const std::string>(obj)};
  return scene;
}

TEST_P(GranularRun, TheLedgerIsExactAndTheGateStopsTheFlow) {
  dynascope::Run run(executor(),
                     preset_with("granular/hopper", {{"count", Index{400}}, {"outlet", 0.11}, {"gate.delay", 0.2}}));
  run.advance_to({.time = 0.2});
  EXPECT_EQ(run.metric("discharged"), 0);
  EXPECT_LT(run.metric("gate_force_z"), 0);
  run.advance_to({.time = 0.7});
  EXPECT_GT(run.metric("removed"), 50);
  EXPECT_GT(run.metric("discharge_rate"), 1);
  run.edit("gate.open", false);
  run.advance_to({.time = 1.1});
  const double removed = run.metric("removed");
  run.advance_to({.time = 1.4});
  EXPECT_EQ(run.metric("removed"), removed);
  EXPECT_EQ(run.metric("inserted"), run.metric("present") + removed);
  EXPECT_EQ(run.metric("lost"), 0);
  EXPECT_TRUE(run.check_health());
}

TEST_P(GranularRun, NewGrainsOverlapNothing) {
  dynascope::Run run(
      executor(),
      scene_with(
          "granular",
          {{"count", Index{600}}, {"feed", "pour"}, {"periodic", "xy"}, {"grain.spread", 3.0}, {"inlet.speed", 0.0}}));
  for (int pulse = 0; pulse < 30; ++pulse) {
    const double first_new = run.metric("inserted");
    run.advance(100);
    const Features grains = run.simulation().features("grains");
    const std::vector<double>& diameters = column(grains.point_columns, "diameter");
    for (std::size_t i = 0; i < grains.points.size(); ++i) {
      for (std::size_t j = 0; j < grains.points.size() && column(grains.point_columns, "id")[i] >= first_new; ++j) {
        const Double3 apart = grains.points[i] - grains.points[j];
        ASSERT_TRUE(i == j || length(Double3{std::remainder(apart.x, 0.2), std::remainder(apart.y, 0.1), apart.z}) >
                                  (diameters[i] + diameters[j]) / 2);
      }
    }
  }
  EXPECT_GT(run.metric("inserted"), 40);
}

TEST_P(GranularRun, ARoundInletOfAnyWidthPours) {
  for (const double width : {0.012, 0.025, 0.035, 0.045}) {
    dynascope::Run run(executor(), preset_with("granular/heap", {{"grain.diameter", 0.01},
                                                                 {"inlet.time", 0.0},
                                                                 {"inlet.size", Double3{width, width}}}));
    run.advance(300);
    EXPECT_GT(run.metric("inserted"), 0) << width;
  }
}

TEST_P(GranularRun, GrainsPushedThroughAWallAreCountedAsLost) {
  dynascope::Run run(
      executor(),
      scene_with(
          "granular",
          {{"count", Index{50}}, {"feed", "pour"}, {"grain.young", 1e4}, {"inlet.speed", 8.0}, {"time_step", 5e-5}}));
  run.advance(3000);
  EXPECT_GT(run.metric("lost"), 0);
  EXPECT_EQ(run.metric("inserted"), run.metric("present") + run.metric("removed") + run.metric("lost"));
  EXPECT_THAT(testing::PrintToString(run.simulation().warnings()), HasSubstr("pushed through a wall"));
}

// A square funnel with a closed tip, in millimetres with y up.
TEST_P(GranularRun, AMeshFarFromTheOriginHoldsGrainsAsOneAtItDoes) {
  const auto settled = [&](double east) {
    std::string obj = fmt::format("v {} 0 0\n", east);
    for (const auto& [x, z] : {std::pair(-100, -100), {100, -100}, {100, 100}, {-100, 100}})
      obj += fmt::format("v {} 150 {}\n", east + x, z);
    dynascope::Run run(
        executor(),
        with_input(
            preset_with(
                "granular/pour",
                {{"count", Index{60}}, {"fill", 0.2}, {"inlet.time", 0.0}, {"input.unit", "mm"}, {"input.up", "+y"}}),
            obj + "f 1 2 3\nf 1 3 4\nf 1 4 5\nf 1 5 2\n"));
    run.advance_to({.time = 1.5});
    EXPECT_EQ(run.metric("present"), 60);
    EXPECT_NEAR(run.metric("wall_force_z"), -9.81 * run.metric("mass"), 0.02 * 9.81 * run.metric("mass"));
    return run.metric("potential_energy");
  };
  const double at_origin = settled(0);
  EXPECT_NEAR(settled(6e8), at_origin, 0.05 * at_origin);
}

TEST_P(GranularRun, RealMeshesLoseNoGrains) {
  if (!std::filesystem::exists(data_folder() / "meshes")) GTEST_SKIP() << "no real data";
  for (const auto& [file, unit] :
       {std::pair("funnel.obj", "mm"), {"chute.stl", "m"}, {"hourglass.obj", "cm"}, {"drum_with_baffles.stl", "m"}}) {
    Scene scene = preset_with("granular/pour", {{"count", Index{200}}, {"input.unit", unit}, {"inlet.time", 0.0}});
    if (std::string_view(file).starts_with("drum")) scene.parameters.set("input.up", "+y");
    scene.set_input(data_folder() / "meshes" / file);
    dynascope::Run run(executor(), scene);
    run.advance_to({.time = 0.5});
    EXPECT_GT(run.metric("inserted"), 20) << file;
    EXPECT_EQ(run.metric("lost"), 0) << file;
    EXPECT_GT(std::ranges::max(column(run.simulation().features("walls").triangle_columns, "pressure")), 0) << file;
  }
}

TEST_P(GranularRun, BadSettingsAreRefusedByName) {
  const auto refused = [&](const Scene& scene) { return refusal([&] { dynascope::Run(executor(), scene); }); };
  EXPECT_THAT(refused(scene_with("granular", {{"time_step", 0.01}})), HasSubstr("time_step = 0.01 s is too long"));
  EXPECT_THAT(refused(scene_with("granular", {{"grain.diameter", 0.06}})), HasSubstr("too big for the inlet"));
  EXPECT_THAT(refused(scene_with("granular", {{"feed", "once"}, {"fill", 0.9}})), HasSubstr("overfull"));
  EXPECT_THAT(refused(scene_with("granular", {{"container", "hopper"}, {"outlet", 1.0}})), HasSubstr("outlet = 1 m"));
  const Scene shaped = scene_with("granular", {{"input.role", "grain"}, {"count", Index{20}}});
  EXPECT_THAT(refused(with_input(shaped, "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")), HasSubstr("flat"));
  const dynascope::Run run(executor(), with_input(shaped, kTetrahedron));
  EXPECT_THAT(testing::PrintToString(run.simulation().warnings()), HasSubstr("input's hull"));
}

TEST_P(GranularRun, TheStepFollowsALiveChangeOfMaterial) {
  dynascope::Run run(executor(), scene_with("granular", {{"count", Index{20}}, {"grain.young", 5e6}}));
  const double before = run.clock().time_step;
  run.edit("grain.young", 4 * run.settings().number("grain.young"));
  EXPECT_NEAR(run.clock().time_step, before / 2, 1e-9 * before);
  run.edit("time_step", before / 2);
  EXPECT_THAT(refusal([&] { run.edit("grain.young", 1e11); }), HasSubstr("too long"));
}

TEST_P(GranularRun, ARoughBaseStandsStillUntilItIsLetGo) {
  dynascope::Run run(executor(), scene_with("granular", {{"count", Index{200}}, {"fill", 0.2}, {"rough", 3.0}}));
  const auto still = [&] {
    const Features grains = run.simulation().features("grains");
    return std::ranges::count(column(grains.point_columns, "velocity_z"), 0.0);
  };
  const Features start = run.simulation().features("grains");
  const double level = 3 * std::ranges::max(column(start.point_columns, "diameter")) / std::sqrt(1.2);
  run.advance(500);
  EXPECT_GT(still(), 10);
  EXPECT_NEAR(still(), std::ranges::count_if(start.points, [&](Double3 p) { return p.z < level; }), 2);
  run.edit("rough", 0.0);
  run.advance(10);
  EXPECT_EQ(still(), 0);
}

TEST_P(GranularRun, AMeterReadsTheFlowOfFreeFall) {
  dynascope::Run run(executor(), scene_with("granular", {{"count", Index{1}},
                                                         {"feed", "pour"},
                                                         {"grain.diameter", 0.005},
                                                         {"drag", 100.0},
                                                         {"meter1.size", Double3{1, 1, 2}},
                                                         {"meter2.centre", Double3{0, 0, -3}},
                                                         {"meter2.size", Double3{1, 1, 1}}}));
  run.advance_to({.time = 0.15});
  const double mass = run.metric("mass");
  EXPECT_GT(mass, 0);
  EXPECT_EQ(run.metric("meter1_mass"), mass);
  EXPECT_NEAR(run.metric("meter1_flow_z"), -mass * 0.0981 / 2, 1e-4 * mass);
  EXPECT_EQ(run.metric("meter2_mass"), 0);
}

TEST_P(GranularRun, FollowingTheTurnsOfSpheresChangesNothingElse) {
  const auto grains_with = [&](bool turns) {
    dynascope::Run run(executor(), scene_with("granular", {{"count", Index{100}}, {"orientations", turns}}));
    run.advance(2000);
    return run.simulation().features("grains").points;
  };
  EXPECT_EQ(grains_with(true), grains_with(false));
}

TEST_P(GranularRun, EveryOverlapIsAContactWhenSizesDifferTenfold) {
  dynascope::Run run(executor(), scene_with("granular", {{"count", Index{500}},
                                                         {"width", 0.1},
                                                         {"fill", 0.05},
                                                         {"grain.spread", 10.0},
                                                         {"grain.young", 1e5},
                                                         {"inlet.speed", 1.0}}));
  run.advance_to({.time = 1});
  const Features grains = run.simulation().features("grains");
  const std::vector<double>& diameters = column(grains.point_columns, "diameter");
  const auto overlaps_deeper_than = [&](double depth) {
    std::size_t found = 0;
    for (std::size_t i = 0; i < grains.points.size(); ++i) {
      for (std::size_t j = 0; j < i; ++j)
        found += (diameters[i] + diameters[j]) / 2 - length(grains.points[i] - grains.points[j]) > depth ? 1 : 0;
    }
    return found;
  };
  const std::size_t contacts = run.simulation().features("contacts").segments.size();
  EXPECT_GT(std::ranges::max(diameters), 9 * std::ranges::min(diameters));
  EXPECT_GT(contacts, 300);
  EXPECT_GE(contacts, overlaps_deeper_than(1e-7));
  EXPECT_LE(contacts, overlaps_deeper_than(-1e-7));
}

TEST(CsvFiles, HoldPointsOrSegmentsAndKeepNamesAsText) {
  const TemporaryFolder folder;
  Features features{3, {{0, 0, 0}, {1, 2, 0.5}}};
  features.point_columns = {{"=a,\"b\"", false, {7, 8}}};
  write_features(folder / "points.csv", features);
  EXPECT_EQ(contents(folder / "points.csv"), "x,y,z,\"'=a,\"\"b\"\"\"\n0,0,0,7\n1,2,0.5,8\n");
  features.segments = {{1, 0}};
  features.segment_columns = {{"force", false, {3}}};
  write_features(folder / "lines.csv", features);
  EXPECT_EQ(contents(folder / "lines.csv"), "x,y,z,end_x,end_y,end_z,force\n1,2,0.5,0,0,0,3\n");
}

}  // namespace
}  // namespace dynascope
