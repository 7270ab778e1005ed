#include <fmt/format.h>
#include <gmock/gmock.h>

#include "tests/support/files.h"
#include "tests/support/scenes.h"

namespace dynascope::fluid {
namespace {

using testing::Contains;
using testing::HasSubstr;

class Porous : public OnEachBackend {
 protected:
  // `value` gives each voxel.
  Scene scan(Int3 cells, const std::function<int(Int3)>& value, const Changes& changes = {},
             const std::string& more = "") {
    std::string file = fmt::format("NRRD0004\ntype: uchar\ndimension: 3\nsizes: {} {} {}\n{}encoding: raw\n\n", cells.x,
                                   cells.y, cells.z, more);
    for (Index i = 0; i < cell_count(cells); ++i) file += static_cast<char>(value(cell_at(cells, i)));
    Scene scene = preset_with("fluid/porous", changes);
    scene.parameters.set("tolerance", 1e-5);
    scene.set_input(folder_.with("scan.nrrd", file));
    return scene;
  }

  std::unique_ptr<dynascope::Run> finished(const Scene& scene) {
    auto run = std::make_unique<dynascope::Run>(executor(), scene);
    run->advance_to(scene.end);
    EXPECT_TRUE(run->clock().is_finished);
    return run;
  }

  TemporaryFolder folder_;
};
ON_EACH_BACKEND(Porous);

TEST_P(Porous, ASlitHasPoiseuillesPermeabilityAndSpeed) {
  constexpr double kGap = 12e-6;
  for (const int depth : {1, 3}) {
    const auto run = finished(scan(
        {6, 16, depth}, [](Int3 p) { return p.y < 12 ? 0 : 255; }, {{"sides", "periodic"}},
        "spacings: 1 1 1\nunits: \"um\" \"um\" \"um\"\n"));
    const double exact = 0.75 * kGap * kGap / 12;
    EXPECT_NEAR(run->metric("permeability"), exact, 0.005 * exact);
    EXPECT_EQ(run->metric("porosity"), 0.75);
    EXPECT_NEAR(run->metric("tortuosity"), 1, 1e-5);
    // Water under 1000 Pa/m.
    EXPECT_NEAR(std::ranges::max(fetch_field(*run, "velocity")), 1e6 * kGap * kGap / 8, 2e-7);
    EXPECT_NEAR(fetch_field(*run, "pressure")[0], 1000 * 5.5e-6, 1e-6);
    EXPECT_TRUE(run->simulation().warnings().empty());
  }
}

TEST_P(Porous, WalledSidesMakeASquareDuct) {
  const auto run = finished(scan({4, 20, 20}, [](Int3) { return 0; }));
  EXPECT_NEAR(run->metric("permeability_voxels"), 0.03514425 * 400, 0.06);
  for (const char* metric : {"permeability", "permeability_darcy", "superficial_velocity"})
    EXPECT_TRUE(std::isnan(run->metric(metric))) << metric;
  EXPECT_FALSE(run->simulation().offers("velocity"));
  EXPECT_THAT(run->simulation().warnings(), Contains(HasSubstr("no spacing")));
}

TEST_P(Porous, ASlantedSlitHasItsTortuosity) {
  const auto run =
      finished(scan({192, 12, 1}, [](Int3 p) { return (p.y + 192 - p.x) % 12 < 9 ? 0 : 1; }, {{"sides", "periodic"}}));
  EXPECT_NEAR(run->metric("tortuosity"), std::sqrt(2), 0.02);
}

TEST_P(Porous, EachAxisGivesWhatTheTurnedSampleGivesAlongX) {
  const auto grain = [](Int3 p) {
    return length(p.as<double>() - Double3{1, 3, 4}) < 4.3 || (p.x == 7 && p.y > 5) ? 1 : 0;
  };
  const Int3 cells{10, 11, 12};
  const auto all = finished(scan(cells, grain, {{"flow_axis", "all"}}));
  double mean = 0;
  for (const std::string axis : {"x", "y", "z"}) {
    const auto turned = [&](Int3 p) {
      std::swap(p.x, p[axis[0] - 'x']);
      return p;
    };
    const auto along_x = finished(scan(turned(cells), [&](Int3 p) { return grain(turned(p)); }));
    const auto one = finished(scan(cells, grain, {{"flow_axis", axis}}));
    const double expected = along_x->metric("permeability_voxels");
    EXPECT_EQ(one->metric("permeability_voxels"), expected);
    EXPECT_EQ(all->metric(fmt::format("permeability_voxels_{0}{0}", axis)), expected);
    EXPECT_EQ(fetch_field(*one, "velocity_voxels")[3 * cell_index(cells, {9, 2, 10}) + axis[0] - 'x'],
              fetch_field(*along_x, "velocity_voxels")[3 * cell_index(turned(cells), turned({9, 2, 10}))]);
    mean += expected / 3;
  }
  EXPECT_DOUBLE_EQ(all->metric("permeability_voxels"), mean);
  EXPECT_TRUE(std::isnan(all->metric("permeability_voxels_xy")));

  dynascope::Run part(executor(), all->scene());
  part.advance(all->clock().step - 150);
  dynascope::Run resumed(executor(), part.scene(), part.snapshot());
  resumed.advance_to({.finished = true});
  EXPECT_EQ(resumed.state_hash(), all->state_hash());
}

// Slits at 45 degrees let the fluid through only along themselves. The ends add an error of a slit's width in 192.
TEST_P(Porous, SlantedSlitsHaveATensorOfRankOneAndADiffusiveTortuosityOfTwo) {
  const auto run = finished(scan({192, 192, 1}, [](Int3 p) { return (p.y + 192 - p.x) % 24 < 16 ? 0 : 1; },
                                 {{"sides", "periodic"}, {"flow_axis", "all"}, {"diffusion", true}}));
  const double exact = 16.0 / 24 * (16 * 16 / 2.0) / 12 / 2;
  for (const std::string axes : {"xx", "xy", "yx", "yy"})
    EXPECT_NEAR(run->metric("permeability_voxels_" + axes), exact, 0.08 * exact) << axes;
  EXPECT_TRUE(std::isnan(run->metric("permeability_voxels_zz")));
  EXPECT_NEAR(run->metric("diffusive_tortuosity"), 2, 0.16);
}

TEST_P(Porous, StraightPoresHaveNoDiffusiveTortuosityAndDeadEndsAddSome) {
  const auto run =
      finished(scan({9, 8, 5}, [](Int3 p) { return p.y < 2 || (p.y == 5 && p.x < 6) ? 0 : 1; }, {{"diffusion", true}}));
  EXPECT_NEAR(run->metric("formation_factor"), 4, 1e-4);
  EXPECT_NEAR(run->metric("diffusive_tortuosity"), 4.0 / 3, 1e-4);
}

TEST_P(Porous, VoxelsThatAreNotCubesGiveTheTrueSlit) {
  const auto run = finished(scan(
      {6, 4, 3}, [](Int3 p) { return p.y < 3 ? 0 : 255; }, {{"sides", "periodic"}},
      "spacings: 1 4 2.5\nunits: \"um\" \"um\" \"um\"\n"));
  EXPECT_NEAR(run->metric("permeability"), 0.75 * 12e-12, 0.005 * 9e-12);
  EXPECT_NEAR(run->simulation().bounds().high.y, 16e-6, 1e-12);
}

TEST_P(Porous, ASpacingThatCannotBeMeantIsNotTaken) {
  const Scene stretched =
      scan({4, 4, 4}, [](Int3 p) { return p.y < 3 ? 0 : 255; }, {}, "spacings: 1 1 100\nunits: \"um\" \"um\" \"um\"\n");
  EXPECT_THAT(refusal([&] { finished(stretched); }), testing::HasSubstr("voxel_size"));
  // It has 100 dots an inch.
  const Path fibres = data_folder() / "volumes/fiberform_100.tif";
  if (!exists(fibres)) GTEST_SKIP() << "no real data";
  Scene scene = preset_with("fluid/porous", {{"threshold", 90.0}});
  scene.set_input(fibres);
  EXPECT_EQ(dynascope::Run(executor(), scene).simulation().bounds().size(), (Double3{100, 100, 100}));
}

TEST_P(Porous, NeitherTheLatticesViscosityNorMirroringChangesThePermeability) {
  const auto grain = [](Int3 p) {
    return length(p.as<double>() - Double3{1, 3, 4}) < 4.3 || (p.x == 7 && p.y > 5) ? 1 : 0;
  };
  const double plain = finished(scan({10, 10, 10}, grain, {{"relaxation_time", 0.6}}))->metric("permeability_voxels");
  EXPECT_NEAR(finished(scan({10, 10, 10}, grain, {{"relaxation_time", 1.7}}))->metric("permeability_voxels"), plain,
              1e-4 * plain);
  const auto doubled = [&](Int3 p) { return grain({std::min(p.x, 19 - p.x), p.y, p.z}); };
  EXPECT_NEAR(finished(scan({20, 10, 10}, doubled))->metric("permeability_voxels"), plain, 1e-4 * plain);
}

TEST_P(Porous, ASampleWithNoPathSaysSo) {
  // The two channels touch only along an edge.
  const auto run = finished(scan({8, 6, 6}, [](Int3 p) { return (p.x < 4) == (p.y < 3) ? 0 : 1; }));
  EXPECT_EQ(run->clock().step, 0);
  EXPECT_EQ(run->metric("permeability_voxels"), 0);
  EXPECT_EQ(run->metric("porosity"), 0.5);
  EXPECT_EQ(run->metric("connected_porosity"), 0);
  EXPECT_THAT(run->simulation().warnings(), Contains(HasSubstr("no path")));
}

TEST_P(Porous, TheThresholdAndTheLabelChooseThePores) {
  const auto grey = [](Int3 p) { return 10 * p.y + p.x; };
  const auto porosity = [&](const Changes& changes) {
    return dynascope::Run(executor(), scan({5, 10, 2}, grey, changes)).metric("porosity");
  };
  EXPECT_EQ(porosity({{"threshold", 30.0}}), 0.3);
  EXPECT_EQ(porosity({{"threshold", 30.0}, {"pore_label", Index{1}}}), 0.7);
  EXPECT_EQ(porosity({{"pore_label", Index{42}}}), 0.02);
  EXPECT_THAT(refusal([&] { porosity({}); }), HasSubstr("Set threshold"));
  EXPECT_THAT(refusal([&] { porosity({{"pore_label", Index{255}}}); }), HasSubstr("none is pore"));
  const auto phase = [&](const Changes& changes) {
    const Derived row = dynascope::Run(executor(), scan({5, 10, 2}, grey, changes)).simulation().derived().at(0);
    return row.label + ": " + row.value;
  };
  EXPECT_THAT(phase({{"pore_label", Index{42}}}), HasSubstr("Pore phase: voxels of value 42"));
  EXPECT_THAT(phase({{"threshold", 30.0}}), HasSubstr("below 30"));
  EXPECT_THAT(phase({{"threshold", 30.0}, {"pore_label", Index{1}}}), HasSubstr("at or above 30"));
  EXPECT_THAT(
      refusal([&] { finished(scan({5, 10, 2}, grey, {}, "space: RAS\nspace directions: (5,0,0) (3,4,0) (0,0,5)\n")); }),
      HasSubstr("right angles"));
  const std::string odd_unit = "spacings: 1 1 1\nunits: \"ell\" \"ell\" \"ell\"\n";
  EXPECT_THAT(refusal([&] { finished(scan({5, 10, 2}, grey, {}, odd_unit)); }), HasSubstr("Set voxel_size"));
  EXPECT_GT(
      finished(scan({5, 10, 2}, grey, {{"voxel_size", 1e-6}, {"threshold", 30.0}}, odd_unit))->metric("permeability"),
      0);
  EXPECT_THAT(refusal([&] { porosity({{"threshold", 30.0}, {"pore_label", Index{255}}}); }),
              HasSubstr("pore_label = 255"));
  EXPECT_THAT(refusal([&] { finished(scan({5, 10, 2}, grey, {{"threshold", 30.0}}, "spacings: 1 1 1e9\n")); }),
              HasSubstr("Crop it"));
  EXPECT_THAT(refusal([&] { finished(scan({3, 3, 3}, [](Int3) { return 0; }, {{"sides", "periodic"}})); }),
              HasSubstr("nothing resists"));
}

TEST_P(Porous, AScanAndAMeshEachBringTheirOwnProblem) {
  Scene scene = load_preset("fluid/wind-tunnel");
  scene.set_input(scan({4, 4, 4}, [](Int3) { return 0; }).input->path);
  EXPECT_GT(finished(scene)->metric("permeability_voxels"), 0);
  scene.set_input(folder_.with("body.obj", kTetrahedron));
  EXPECT_EQ(scene.parameters.word("problem"), "flow");
}

TEST_P(Porous, BereaHasItsKnownPores) {
  const Path file = data_folder() / "volumes/berea_200.nrrd";
  if (!exists(file)) GTEST_SKIP() << "no real data";
  const dynascope::Run run(executor(), load_scene(file));
  EXPECT_EQ(run.metric("porosity"), 1569994 / 8e6);
  EXPECT_EQ(run.metric("connected_porosity"), 1553495 / 8e6);
}

}  // namespace
}  // namespace dynascope::fluid
