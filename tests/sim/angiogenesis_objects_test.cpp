// Tumours, implants, parent vessels and pellets as a scene's own objects.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <numeric>

#include "sim/scene/scene_file.h"
#include "tests/support/files.h"
#include "tests/support/scenes.h"

namespace dynascope {
namespace {

class TissueObjects : public OnEachBackend {
 protected:
  static Scene scene_of(const std::string& parameters, const std::string& objects) {
    return parse_scene(
        fmt::format("format = 1\nsimulation = 'angiogenesis'\n[parameters]\n{}\n[objects]\n{}", parameters, objects),
        "a.toml");
  }
  // Nine objects on a square of this pitch. Their keys may use the {0} and {1} of each.
  static std::string nine(const std::string& role, const std::string& keys, int first, int pitch) {
    std::string text;
    for (int i = 0; i < 9; ++i) {
      text += fmt::format("n{} = {{role = '{}', {}}}\n", i, role,
                          fmt::format(fmt::runtime(keys), first + i % 3 * pitch, first + i / 3 * pitch));
    }
    return text;
  }
};
ON_EACH_BACKEND(TissueObjects);

TEST_P(TissueObjects, ManyTumoursGiveTheLargestOfTheirGrowthFactors) {
  const Scene scene =
      scene_of("dimensions = 2\nresolution = 41", nine("tumour", "at = [{0}, {1}, 0], radius = 60", 500, 600));
  ASSERT_EQ(scene.parameters.objects_in_use("tumour").size(), 9);
  dynascope::Run run(executor(), scene);
  run.edit("n8.at", Double3{1900, 100, 0});
  const std::vector<float> field = fetch_field(run, "growth_factor");
  const double reach = scene.parameters.number("growth_factor_reach");
  for (int point = 0; point < 41 * 41; ++point) {
    const Double3 place = Int3{point % 41, point / 41, 0}.as<double>() * 50;
    double nearest = length(place - Double3{1900, 100, 0});
    for (int i = 0; i < 8; ++i)
      nearest = std::min(nearest, length(place - Int3{500 + i % 3 * 600, 500 + i / 3 * 600, 0}.as<double>()));
    ASSERT_NEAR(field[point], std::pow(std::min((reach - nearest) / (reach - 60), 1.0), 2), 1e-5) << point;
  }
}

TEST_P(TissueObjects, TipsEndAtTheLastOfManyTumours) {
  const auto arrived = [&](const std::string& last) {
    dynascope::Run run(executor(), scene_of("dimensions = 2\nresolution = 101",
                                            nine("tumour", "at = [{0}, {1}, 0], radius = 20", 1700, 100) + last));
    run.advance(5);
    return run.metric("arrived_fraction");
  };
  EXPECT_EQ(arrived(""), 0);
  // It covers the middle one of the five roots.
  EXPECT_DOUBLE_EQ(arrived("near = {role = 'tumour', at = [0, 1000, 0], radius = 150}"), 0.2);
}

TEST_P(TissueObjects, ImplantsAndParentsHaveTheirVolumeAndLength) {
  const std::string parameters = "resolution = 48\ntissue.size = [1200, 1200, 600]\noxygen.on = false";
  const dynascope::Run vessels(
      executor(),
      scene_of(parameters, nine("parent", "inlet_at = [{0}, 0, 300], outlet_at = [{0}, '1.2 mm', 300]", 200, 400)));
  const dynascope::Run one(executor(),
                           scene_of(parameters, "a = {role = 'parent', from = [0.5, 0, 0.5], to = [0.5, 1, 0.5]}"));
  EXPECT_NEAR(vessels.metric("vessel_length") / one.metric("vessel_length"), 9, 1e-4);
  const dynascope::Run balls(executor(),
                             scene_of(parameters, nine("implant", "at = [{0}, {1}, 300], radius = 100", 200, 400)));
  // A lone ball in the same place among the cells. The others' blurred edges overlap by a little.
  const dynascope::Run ball(executor(), scene_of(parameters, "a = {role = 'implant', radius = 100}"));
  EXPECT_NEAR(balls.metric("tumour_volume") / ball.metric("tumour_volume"), 9, 9 * 1e-3);
}

TEST_P(TissueObjects, TheGrowthFactorsOfPelletsAdd) {
  const auto total = [&](const std::string& pellets) {
    dynascope::Run run(
        executor(),
        scene_of("resolution = 24\ntissue.size = [1200, 1200, 600]\nimplants = 0\nsprouting.on = false", pellets));
    run.advance(3);
    const std::vector<float> field = fetch_field(run, "growth_factor");
    return std::accumulate(field.begin(), field.end(), 0.0);
  };
  // Nothing leaves through the faces, so the total does not depend on where they are. The solver stops at 0.2%.
  EXPECT_NEAR(total(nine("pellet", "at = [{0}, {1}, 300], strength = 2", 200, 400)) /
                  total("a = {role = 'pellet', strength = 6}"),
              3, 3 * 2 * 2e-3);
}

TEST_P(TissueObjects, APlaceInMicrometresOverridesTheFractionsAndIsSaved) {
  const auto hash = [&](const Changes& changes) {
    Scene scene = scene_with("angiogenesis", {{"model", "coupled"}, {"resolution", Index{16}}});
    for (const auto& [key, value] : changes) scene.parameters.set(key, value);
    return dynascope::Run(executor(), parse_scene(format_scene(scene, ""), "a.toml")).state_hash();
  };
  // This is the key's default, and counts all the same.
  const Changes::value_type corner{"implant.at", Double3{}};
  EXPECT_EQ(hash({corner}), hash({{"implant.position", Double3{}}}));
  EXPECT_NE(hash({corner}), hash({}));
  EXPECT_EQ(hash({corner, {"implant.uses_at", false}}), hash({}));
  EXPECT_EQ(hash({{"implant.at", Double3{400, 800, 1200}}}), hash({{"implant.position", Double3{0.25, 0.5, 0.75}}}));
}

TEST_P(TissueObjects, AStockOneThatTheFileNamesIsInUse) {
  const auto count = [](const std::string& parameters, const std::string& objects) {
    const Scene scene = scene_of(parameters, objects + "\nsatellite.role = 'tumour'");
    const Scene saved = parse_scene(format_scene(scene, ""), "a.toml");
    EXPECT_EQ(saved.parameters, scene.parameters);
    return scene.parameters.objects_in_use("tumour").size();
  };
  EXPECT_EQ(count("", ""), 1);
  EXPECT_EQ(count("", "tumour.role = 'tumour'"), 2);
  EXPECT_EQ(count("", "tumour.radius = 99\ntumour2.radius = 99"), 3);
  EXPECT_EQ(count("tumours = 0", "tumour.radius = 99"), 1);
}

TEST_P(TissueObjects, BadOnesAreRefusedByName) {
  for (const auto& [keys, cause] : {std::pair("role = 'implant', at = [800, 1700, 800]", "outside the tissue"),
                                    {"role = 'pellet', at = [-100, 0, 0]", "outside the tissue"},
                                    {"role = 'parent', outlet_at = [0, 0, '2 mm']", "outside the tissue"},
                                    {"role = 'parent', from = [0, 0, 0], outlet_at = [0, 0, 0]", "no length"},
                                    {"role = 'tumour', at = [2500, 0, 0]", "2000"}}) {
    const std::string object = fmt::format("stray = {{{}}}", keys);
    EXPECT_THAT(refusal([&] { dynascope::Run(executor(), scene_of("resolution = 16", object)); }),
                testing::AllOf(testing::HasSubstr("stray"), testing::HasSubstr(cause)));
  }
  dynascope::Run run(executor(), scene_of("resolution = 16", "bead = {role = 'pellet'}\nlump = {role = 'tumour'}"));
  EXPECT_THAT(refusal([&] { run.edit("bead.at", Double3{0, 0, 5000}); }), testing::HasSubstr("'bead'"));
  EXPECT_TRUE(run.scene().edits.empty());
  EXPECT_THAT(run.simulation().warnings(), testing::Contains(testing::HasSubstr("'lump' has no effect")));
}

}  // namespace
}  // namespace dynascope
