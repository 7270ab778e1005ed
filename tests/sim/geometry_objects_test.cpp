// Several files of points, breaklines and boundaries in one scene.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "sim/scene/scene_file.h"
#include "tests/support/files.h"
#include "tests/support/scenes.h"

namespace dynascope {
namespace {

class GeometryObjects : public OnEachBackend {
 protected:
  // Two surveys, in metres and in millimetres, of the plane z = 3 x / 4 over 0 to 20 by 0 to 10.
  void SetUp() override {
    OnEachBackend::SetUp();
    std::string west = "x (m),y (m),z (m),sensor\n";
    std::string east = "x (mm),y (mm),z (mm)\n";
    for (int i = 0; i < 121; ++i) {
      west += fmt::format("{},{},{},7\n", i % 11, i / 11, 0.75 * (i % 11));
      east += fmt::format("{},{},{}\n", 1000 * (10 + i % 11), 1000 * (i / 11), 750 * (10 + i % 11));
    }
    std::ignore = folder_.with("west.csv", west);
    std::ignore = folder_.with("east.csv", east);
  }

  std::unique_ptr<dynascope::Run> finished(const std::string& objects) {
    auto run = std::make_unique<dynascope::Run>(executor(), parse_scene(R"(simulation = 'geometry'
      parameters.check = true
      [objects]
      west = {role = 'points', file = 'west.csv'}
      east = {role = 'points', file = 'east.csv'}
      )" + objects,
                                                                        folder_ / "site.toml"));
    run->advance_to({.finished = true});
    return run;
  }

  TemporaryFolder folder_;
};
ON_EACH_BACKEND(GeometryObjects);

TEST_P(GeometryObjects, SurveysJoinInTheFirstOnesUnit) {
  const auto run = finished("");
  EXPECT_EQ(run->metric("vertices"), 21 * 11);
  EXPECT_NEAR(run->metric("surface_area"), 250, 1e-9);
  const Features mesh = run->simulation().features("mesh");
  EXPECT_EQ(std::ranges::count(column(mesh.point_columns, "object"), 2), 110);
  EXPECT_EQ(std::ranges::count(column(mesh.point_columns, "sensor"), 7), 121);
}

TEST_P(GeometryObjects, AFlatBoundaryLiesOnTheSurfaceAndABreaklineShapesIt) {
  std::ignore = folder_.with("plot.csv", "2.5,4.5\n2.5,16.5\n7.5,16.5\n7.5,4.5\n");
  const std::string plot = "plot = {role = 'boundary', file = 'plot.csv', columns = 'y,x'}\n";
  const auto run = finished(plot);
  EXPECT_NEAR(run->metric("area"), 60, 1e-9);
  EXPECT_NEAR(run->metric("surface_area"), 75, 1e-9);
  std::ignore = folder_.with("ridge.csv", "x,y,z\n6.5,5.4,20\n14.5,5.6,20\n");
  const auto ridged = finished(plot + "ridge = {role = 'breakline', file = 'ridge.csv'}");
  EXPECT_NEAR(ridged->metric("area"), 60, 1e-9);
  EXPECT_EQ(ridged->metric("constrained_edges"), run->metric("constrained_edges") + 1);
  EXPECT_EQ(ridged->metric("faults"), 0);
}

TEST_P(GeometryObjects, FilesThatDoNotGoTogetherAreRefusedByName) {
  std::ignore = folder_.with("gps.csv", "lon,lat\n8,47\n8.1,47\n8,47.1\n");
  std::ignore = folder_.with("two.csv", "x,y\n1,1\n2,2\n");
  EXPECT_THAT(refusal([&] { finished("fence = {role = 'boundary', file = 'gps.csv'}"); }),
              testing::HasSubstr("'fence': its x is in"));
  EXPECT_THAT(refusal([&] { finished("fence = {role = 'boundary', file = 'two.csv'}"); }),
              testing::HasSubstr("'fence': it has too few"));
  EXPECT_THAT(refusal([&] { finished("fence = {role = 'boundary'}"); }), testing::HasSubstr("'fence': it has no file"));
}

}  // namespace
}  // namespace dynascope
