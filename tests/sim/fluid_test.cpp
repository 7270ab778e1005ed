#include <gmock/gmock.h>

#include <numbers>

#include "sim/formats/mesh/mesh_reader.h"
#include "sim/models/fluid/body.h"
#include "sim/models/fluid/load_history.h"
#include "sim/models/fluid/mesh_measures.h"
#include "sim/scene/stock_bodies.h"
#include "tests/support/files.h"
#include "tests/support/scenes.h"

namespace dynascope::fluid {
namespace {

using std::numbers::pi;
using testing::Contains;
using testing::HasSubstr;
using WindTunnel = OnEachBackend;
ON_EACH_BACKEND(WindTunnel);

TEST(Body, FrontalAreaIsThatOfTheShadow) {
  EXPECT_NEAR(projected_area(stock_body("sphere"), 0), pi, 0.005);
  EXPECT_NEAR(projected_area(stock_body("cube"), 1), 1, 1e-9);
  EXPECT_NEAR(projected_area(parse_obj(kTetrahedron), 0), 2.25, 0.005);
}

TEST(Body, TakesTheAxesAndLengthThatAreSet) {
  const Settings settings =
      preset_with("fluid/wind-tunnel", {{"body.forward", "+y"}, {"body.up", "+x"}, {"body.length", 0.6}}).parameters;
  const Body body(parse_obj(kTetrahedron), settings, Domain(settings));
  EXPECT_LT(length(body.size() - Double3{0.6, 0.3, 0.4}), 1e-12);
  Mesh placed = body.mesh();
  placed.place(body.placement(settings).pose());
  EXPECT_EQ(placed.vertices[2].x, placed.bounds().low.x);
  EXPECT_EQ(placed.vertices[1].z, placed.bounds().high.z);
}

TEST(Body, RefiningKeepsTheSurfaceAndItsNormalsPointOut) {
  Mesh inside_out = stock_body("cube");
  for (auto& triangle : inside_out.triangles) std::swap(triangle[0], triangle[1]);
  const Mesh fine = refined(inside_out, 0.1, 100'000);
  EXPECT_NEAR(fine.area(), 6, 1e-9);
  EXPECT_GT(fine.triangles.size(), 1200);
  EXPECT_EQ(2 * fine.vertices.size() - fine.triangles.size(), 4);  // closed, with no vertex on another's edge
  const std::vector<Float3> normals = outward_normals(fine);
  for (std::size_t i = 0; i < normals.size(); ++i)
    ASSERT_GT(dot(normals[i].as<double>(), fine.vertices[i] - Double3{0.5, 0.5, 0.5}), 0.49);
}

TEST(Loads, ASwingGivesItsFrequencyAndItsMeanAndASteadyForceNone) {
  LoadHistory history(2);
  for (int i = 1; i <= 2000; ++i) {
    const double time = 0.01 * i;
    history.add(time,
                {{{3 + 100 * std::exp(-5 * time), 0, 0.5 + std::sin(2 * pi * 0.73 * time)}, {}}, {{1, 2, 0}, {}}});
  }
  EXPECT_NEAR(history.summary(std::array{0}, 0.01).frequency, 0.73, 1e-4);
  EXPECT_LT(length(history.summary(std::array{0, 1}, 0.01).mean.force - Double3{4, 2, 0.5}), 1e-3);
  EXPECT_TRUE(std::isnan(history.summary(std::array{1}, 0.01).frequency));
  EXPECT_TRUE(std::isnan(history.summary(std::array{0}, 1).frequency));
}

Scene channel(const Changes& changes) {
  Scene scene = preset_with("fluid/cylinder", {{"resolution", Index{220}}, {"smoke.nozzles", Index{0}}});
  for (const auto& [key, value] : changes) scene.parameters.set(key, value);
  scene.follow_parameters();
  return scene;
}

TEST_P(WindTunnel, TheCylinderShedsAtItsFrequencyAndTheAveragesShowIt) {
  dynascope::Run run(executor(), channel({{"average", true}, {"average_from", 4.0}}));
  run.advance_to({.time = 3});
  EXPECT_FALSE(run.simulation().offers("average_velocity"));
  run.advance_to({.time = 8});
  EXPECT_NEAR(run.metric("strouhal"), 0.3, 0.02);
  const Index in_wake = cell_index({220, 41, 1}, {40, 20, 0});
  EXPECT_NEAR(fetch_field(run, "average_velocity")[3 * in_wake + 1], 0, 0.1);
  EXPECT_GT(fetch_field(run, "turbulent_energy")[in_wake], 0.1);
  EXPECT_LT(fetch_field(run, "turbulent_energy")[in_wake - 38], 0.001);
  EXPECT_EQ(run.simulation().references().size(), 3);
  run.edit("speed", 0.5);
  EXPECT_TRUE(run.simulation().references().empty());
  EXPECT_TRUE(std::isnan(run.metric("strouhal")));
}

TEST_P(WindTunnel, TheSurfaceHasThePublishedFallInPressure) {
  dynascope::Run run(executor(), channel({{"speed", 0.2}, {"resolution", Index{440}}}));
  run.advance_to({.time = 6});
  const Features skin = run.simulation().features("surface");
  const auto at = [&](const char* name, Double3 place) {
    const auto nearest = std::ranges::min_element(skin.points, {}, [&](Double3 p) { return length(p - place); });
    return column(skin.point_columns, name)[nearest - skin.points.begin()];
  };
  EXPECT_NEAR(at("wall_pressure", {0.15, 0.2, 0}) - at("wall_pressure", {0.25, 0.2, 0}), 0.1175, 0.005);
  EXPECT_GT(at("y_plus", {0.2, 0.25, 0}), 0.4);
  EXPECT_LT(at("y_plus", {0.15, 0.2, 0}), 0.15);
}

TEST_P(WindTunnel, ABodyGlidesToItsNewPlaceWithNoSpike) {
  dynascope::Run run(executor(), channel({{"speed", 0.2}, {"resolution", Index{330}}}));
  run.advance_to({.time = 3});
  const double steady = run.metric("drag_coefficient");
  run.edit("body.position", Double3{0.1, 0.55, 0.5});
  for (double before = steady; run.clock().time() < 8;) {
    run.advance(3);
    const double now = run.metric("drag_coefficient");
    ASSERT_NEAR(now, steady, 0.5 * steady);
    ASSERT_NEAR(now, std::exchange(before, now), 0.01 * steady);
  }
  EXPECT_LT(length(run.simulation().mesh("body")->bounds().centre() - Double3{0.22, 0.55 * 61 / 150, 0.5 / 150}), 1e-9);
}

TEST_P(WindTunnel, SpinGivesMagnusLiftAndATorqueAgainstIt) {
  dynascope::Run run(executor(), channel({{"speed", 0.2}}));
  run.advance(100);
  run.edit("body.spin", -1.0);
  run.advance_to({.time = 4});
  EXPECT_GT(run.metric("mean_lift_coefficient"), 2);
  EXPECT_GT(run.metric("yaw_moment"), 0);
}

TEST_P(WindTunnel, EachBodyOfAMeshHasItsOwnLoad) {
  std::string file;
  for (const double x : {0.6, 0.3}) {
    Mesh box;
    box.add_box({{x, 0.16, -1}, {x + 0.08, 0.25, 1}});
    for (const auto& triangle : box.triangles) {
      for (const int i : triangle)
        file += "v " + std::to_string(box.vertices[i].x) + " " + std::to_string(box.vertices[i].y) + " " +
                std::to_string(box.vertices[i].z) + "\n";
      file += "f -3 -2 -1\n";
    }
  }
  const TemporaryFolder folder;
  Scene scene = channel({{"speed", 0.2}, {"body.length", 0.0}, {"body.keeps_place", true}});
  scene.set_input(folder.with("two.obj", file));
  dynascope::Run run(executor(), scene);
  run.advance(1500);
  const Features loads = run.simulation().features("loads");
  ASSERT_EQ(loads.points.size(), 2);
  EXPECT_NEAR(loads.points[0].x, 0.34, 1e-6);
  const std::vector<double>& drag = column(loads.point_columns, "force_x");
  EXPECT_NEAR(drag[0] + drag[1], run.metric("drag"), 1e-6 * drag[0]);
  EXPECT_GT(drag[0], 1.2 * drag[1]);
  EXPECT_GT(drag[1], 0);
}

TEST_P(WindTunnel, SmokeAndDyeGoWithTheWind) {
  dynascope::Run run(executor(), channel({{"body.shape", "none"},
                                          {"inlet", "uniform"},
                                          {"boundary.y", "slip"},
                                          {"smoke.nozzles", Index{3}},
                                          {"scalar", "dye"},
                                          {"prandtl", 1000.0}}));
  run.advance_to({.time = 1});
  const Features smoke = run.simulation().features("smoke");
  ASSERT_EQ(smoke.points.size(), 3 * (run.clock().step / 6));
  for (std::size_t i = 0; i < smoke.points.size(); ++i)
    ASSERT_NEAR(smoke.points[i].x, 0.044 + column(smoke.point_columns, "age")[i], 1e-3);
  const std::vector<float> dye = fetch_field(run, "dye");
  EXPECT_NEAR(dye[20 * 220 + 90], 1, 0.05);
  EXPECT_NEAR(dye[20 * 220 + 110], 0, 0.01);
  EXPECT_GE(std::ranges::min(dye), 0);
  EXPECT_LE(std::ranges::max(dye), 1.00001);
}

TEST_P(WindTunnel, EveryStorageResumesWhileABodyMovesInHeat) {
  for (const char* storage : {"fp32", "fp16", "moments32", "moments16"}) {
    Scene scene = small("fluid/propeller", 32);
    for (const auto& [key, value] : Changes{{"storage", storage},
                                            {"scalar", "heat"},
                                            {"average", true},
                                            {"boundary.z", "slip"},
                                            {"smoke.nozzles", Index{2}}})
      scene.parameters.set(key, value);
    dynascope::Run run(executor(), scene);
    run.advance(20);
    run.edit("body.yaw", 15.0);
    run.advance(31);
    dynascope::Run resumed(executor(), run.scene(), run.snapshot());
    Executor cpu(Backend::Cpu, 1);
    dynascope::Run unbroken(cpu, run.scene());
    resumed.advance(40);
    unbroken.advance(91);
    EXPECT_TRUE(resumed.check_health());
    EXPECT_EQ(resumed.state_hash(), unbroken.state_hash()) << storage;
  }
}

TEST_P(WindTunnel, ThinnedFieldsAreEveryFewthValue) {
  dynascope::Run whole(executor(), channel({}));
  dynascope::Run thinned(executor(), channel({{"field_stride", Index{3}}}));
  for (dynascope::Run* run : {&whole, &thinned}) run->advance(50);
  const GridShape grid = thinned.simulation().field("pressure").grid;
  EXPECT_EQ(grid.points, (Int3{73, 13, 1}));
  EXPECT_NEAR(grid.origin.x + 4 * grid.spacing, 0.135, 1e-12);
  EXPECT_EQ(fetch_field(thinned, "pressure")[6 * 73 + 4], fetch_field(whole, "pressure")[19 * 220 + 13]);
}

TEST_P(WindTunnel, DoubtfulSettingsAreNamedWithTheResolutionThatWouldDo) {
  const auto warnings = [&](const Changes& changes) {
    return dynascope::Run(executor(), channel(changes)).simulation().warnings();
  };
  EXPECT_THAT(warnings({{"lattice_speed", 0.24}}),
              Contains(AllOf(HasSubstr("Mach number is 0.42"), HasSubstr("resolution = 66"))));
  EXPECT_THAT(warnings({{"collision", "bgk"}, {"reynolds", 110.0}}), Contains(HasSubstr("resolution = 303")));
  EXPECT_TRUE(warnings({{"collision", "bgk"}, {"reynolds", 110.0}, {"resolution", Index{303}}}).empty());
  EXPECT_THAT(warnings({{"reynolds", 200.0}, {"levels", Index{1}}}),
              Contains(HasSubstr("levels = 2, or resolution = 312")));
  EXPECT_TRUE(warnings({{"reynolds", 200.0}, {"resolution", Index{312}}}).empty());
  EXPECT_THAT(warnings({{"body.length", 0.3}}), Contains(HasSubstr("blocks 73%")));
  EXPECT_THAT(warnings({{"body.shape", "none"}, {"scalar", "heat"}}), Contains(HasSubstr("there is none")));
  EXPECT_THAT(warnings({{"body.length", 0.05}, {"levels", Index{1}}}), Contains(HasSubstr("Cells of 0.005 m")));
  EXPECT_THAT(warnings({{"inlet", "uniform"}}), Contains(HasSubstr("blocks 24%")));
}

TEST_P(WindTunnel, AMeshInMillimetresOrOutsideTheTunnelIsNamed) {
  const TemporaryFolder folder;
  const auto start = [&](const Changes& changes) {
    Scene scene = small("fluid/wind-tunnel");
    scene.set_input(folder.with(
        "far.obj", "v 5000 0 0\nv 5800 0 0\nv 5000 300 0\nv 5000 0 300\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4"));
    for (const auto& [key, value] : changes) scene.parameters.set(key, value);
    return std::make_unique<dynascope::Run>(executor(), scene);
  };
  EXPECT_THAT(start({})->simulation().warnings(), Contains(HasSubstr("body.unit = mm")));
  EXPECT_THAT(refusal([&] { start({{"body.unit", "m"}}); }), HasSubstr("may be in millimetres"));
  EXPECT_NEAR(start({{"body.unit", "mm"}})->simulation().mesh("body")->bounds().size().x, 0.8, 1e-12);
  EXPECT_THAT(refusal([&] { start({{"body.unit", "mm"}, {"body.keeps_place", true}}); }),
              HasSubstr("outside the tunnel: along x it reaches from 5 to 5.8 m"));
  EXPECT_THAT(
      start({{"body.unit", "mm"}, {"body.keeps_place", true}, {"size", Double3{5.41, 1, 1}}})->simulation().warnings(),
      Contains(HasSubstr("Only 51%")));
}

// In the 2D Taylor-Green vortex every field is known.
TEST_P(WindTunnel, FieldsAreInSiUnits) {
  constexpr double kSpeed = 3;
  constexpr double kWave = 2 * pi / 0.5;
  dynascope::Run run(executor(), preset_with("fluid/cavity", {{"size", Double3{0.5, 0.5, 0.5}},
                                                              {"resolution", Index{128}},
                                                              {"speed", kSpeed},
                                                              {"density", 1000.0},
                                                              {"reynolds", 1000 / (2 * pi)},
                                                              {"start", "vortex"},
                                                              {"boundary.x", "periodic"},
                                                              {"boundary.y", "periodic"}}));
  const auto expect_peak = [&](const char* name, double peak) {
    EXPECT_NEAR(std::ranges::max(fetch_field(run, name)), peak, 0.005 * peak) << name;
  };
  expect_peak("velocity", kSpeed);
  expect_peak("pressure", 1000 * kSpeed * kSpeed / 2);
  expect_peak("vorticity", 2 * kSpeed * kWave);
  expect_peak("q_criterion", kSpeed * kSpeed * kWave * kWave);
  const double energy = run.metric("kinetic_energy");
  EXPECT_NEAR(energy, 1000 * kSpeed * kSpeed / 4, 0.01);
  run.advance_to({.time = 0.5});
  const double viscosity = kSpeed * 0.5 / 1000;
  EXPECT_NEAR(run.metric("kinetic_energy") / energy, std::exp(-4 * viscosity * kWave * kWave * run.clock().time()),
              0.005);
}

TEST_P(WindTunnel, TheFlowFollowsALiveChangeOfSpeed) {
  dynascope::Run run(executor(), small("fluid/wind-tunnel", 48));
  for (const double speed : {60.0, 3.0}) {
    run.advance(100);
    const double before = run.metric("mean_velocity");
    run.edit("speed", speed);
    EXPECT_NEAR(run.metric("mean_velocity"), before, 1e-4 * before);
    run.advance(2500);
    EXPECT_NEAR(run.metric("mean_velocity"), speed, 0.03 * speed);
    EXPECT_NEAR(run.clock().time_step * speed / (3.0 / 48), 0.08, 0.02);
  }
}

TEST_P(WindTunnel, PitchGivesLiftOfTheRightSign) {
  const auto lift_at = [&](double pitch) {
    Scene scene = small("fluid/wind-tunnel", 64);
    scene.parameters.set("body.pitch", pitch);
    dynascope::Run run(executor(), scene);
    run.advance(700);
    return run.metric("lift") / run.metric("drag");
  };
  EXPECT_GT(lift_at(0), 0.5);
  EXPECT_LT(lift_at(-36), -0.5);
}

TEST_P(WindTunnel, EveryRealMeshStandsInTheWind) {
  if (!std::filesystem::exists(data_folder() / "clouds")) GTEST_SKIP() << "no real data";
  int tried = 0;
  for (const auto& file : std::filesystem::recursive_directory_iterator(data_folder())) {
    const std::string extension = extension_of(file);
    if (extension != ".stl" && extension != ".obj" &&
        (extension != ".ply" || file.path().parent_path().filename() != "clouds"))
      continue;
    SCOPED_TRACE(file.path());
    Scene scene = small("fluid/wind-tunnel", 56);
    scene.set_input(file);
    dynascope::Run run(executor(), scene);
    run.advance(500);
    EXPECT_TRUE(run.check_health());
    const double drag = run.metric("drag");
    EXPECT_GT(drag, 0);
    run.advance(1);
    EXPECT_NEAR(run.metric("drag"), drag, 0.05 * drag);
    ++tried;
  }
  EXPECT_GE(tried, 15);
}

}  // namespace
}  // namespace dynascope::fluid
