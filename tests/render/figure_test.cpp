#include "tests/render/photographs.h"

#include <numbers>
#include <set>

namespace dynascope {
namespace {

using Figures = Photographs;
ON_EACH_BACKEND(Figures);

Scene flat(const std::string& formula, int resolution, const std::string& rest) {
  return parse_scene(
      "simulation = 'reaction'\nparameters = {equations = \"du/dt = 0*lap(u)\\nu(0) = " + formula +
          "\", size = [8, 8, 8], resolution = " + std::to_string(resolution) +
          "}\nview = {elevation = 90, azimuth = -90, outline = false, field_of_view = 1, annotations = false}\n" + rest,
      "test");
}

TEST_P(Figures, TilesJoinIntoTheWholePicture) {
  for (const char* name : {"fluid/wind-tunnel", "granular/hopper", "geometry/terrain", "angiogenesis/tumour-3d"}) {
    Scene scene = small(name, 48);
    scene.set("view.occlusion", "0");
    dynascope::Run run(executor(), scene);
    run.advance(300);
    EXPECT_LT(differing_pixels(figure(run, scene.view, {500, 330}), figure(run, scene.view, {500, 330}, 200)), 60)
        << name;
  }
}

TEST_P(Figures, ATransparentStillOverItsBackgroundIsTheOpaqueOne) {
  Scene scene = ball_with(R"(layers.fog = {type = "volume", opacity = 1, threshold = 0})");
  dynascope::Run run(executor(), scene);
  const Picture opaque = figure(run, scene.view);
  scene.set("view.transparent", "true");
  Picture clear = figure(run, scene.view);
  EXPECT_EQ(clear.alpha[kSize.x - 1], 0);
  EXPECT_EQ(clear.alpha[kSize.x * 64 + kSize.x / 2], 255) << "the middle of the stage, above the legend";
  const glm::vec3 paper = parse_colour(scene.view.settings.word("background"));
  for (int i = 0; i < 3 * kSize.x * kSize.y; ++i)
    clear.rgb[i] = std::lround(std::lerp(255.0 * paper[i % 3], clear.rgb[i], clear.alpha[i / 3] / 255.0));
  EXPECT_LT(differing_pixels(clear, opaque), 100);
}

TEST_P(Figures, AClipPlaneCutsEveryKindOfLayerUnlessItIsExempt) {
  for (const char* name :
       {"fluid/wind-tunnel", "granular/hopper", "geometry/terrain", "angiogenesis/tumour-3d", "reaction/gray-scott"}) {
    const Scene scene = small(name, 48);
    dynascope::Run run(executor(), scene);
    run.advance(900);
    for (const Layer& layer : scene.view.layers) {
      View view = scene.view;
      view.layers = {};
      const Picture empty = photograph(run, view);
      view.layers = {layer};
      view.layers[0].settings.set("visible", true);
      const Picture whole = photograph(run, view);
      view.settings.set("clip2.on", true);
      view.settings.set("clip2.normal", Double3{1, 0.3, 0});
      view.settings.set("clip2.at", 0.0);
      // A vessel may poke out of the domain.
      EXPECT_LE(differing_pixels(photograph(run, view), empty), differing_pixels(whole, empty) / 8)
          << name << " " << layer.name;
      view.layers[0].settings.set("clipped", false);
      EXPECT_EQ(differing_pixels(photograph(run, view), whole), 0) << name << " " << layer.name;
    }
  }
}

TEST_P(Figures, SmoothMagnificationFollowsAParabolaBetweenItsPoints) {
  // At x = 4, half way between two points, the parabola is 0 and their mean is 0.25.
  Scene scene =
      flat("(x - 4)^2", 8,
           "layers.u = {type = 'slice', colour_map = 'grey', range = 'locked', minimum = -0.25, maximum = 0.5}");
  dynascope::Run run(executor(), scene);
  const auto& greys = colour_maps()[colour_map_index("grey")].colours;
  EXPECT_NEAR(middle(photograph(run, scene.view)).g, greys[170].g, 0.02);
  scene.set("layers.u.magnify", "smooth");
  EXPECT_NEAR(middle(photograph(run, scene.view)).g, greys[85].g, 0.02);
}

TEST_P(Figures, AnOpacityCurveSetsTheAbsorption) {
  Scene scene = ball_with(
      R"(layers.fog = {type = "volume", opacity = 2, range = "locked", maximum = 0.001, colour_map = "grey", opacity_curve = "0 1, 1 0.25"})");
  scene.set("view.background", "#000000");
  dynascope::Run run(executor(), scene);
  EXPECT_NEAR(pixel(photograph(run, scene.view), kSize.x / 2 + 35, kSize.y / 2).g, 1 - std::exp(-0.5), 0.015);
  scene.set("layers.fog.opacity_curve", "0 1, 0.5 0");
  EXPECT_EQ(pixel(photograph(run, scene.view), kSize.x / 2 + 35, kSize.y / 2).g, 0);
}

TEST_P(Figures, FeaturesGetColoursOfTheirOwnAndJoinAcrossPeriodicFaces) {
  const Scene scene =
      flat("cos(pi*x/2)", 64,
           "layers.u = {type = 'slice', visible = false}\nprobes.bands = {type = 'features', threshold = 0.2}");
  dynascope::Run run(executor(), scene);
  const Picture picture = figure(run, scene.view);
  const auto at = [&](double x) {
    return pixel(picture, static_cast<int>(kSize.x / 2.0 + (x - 4) / 8 * kSize.y / std::sqrt(2.0)), kSize.y / 2);
  };
  EXPECT_EQ(at(0.4), at(7.6));
  EXPECT_GT(glm::distance(at(0.4), at(4)), 0.2);
  EXPECT_EQ(at(2), pixel(picture, 0, 0));
}

TEST_P(Figures, LegendsStandBelowAModelThatFillsThePicture) {
  Scene scene = flat("1", 8, "layers.u = {type = 'slice', colour_map = 'sunset', range = 'locked', maximum = 2}");
  for (const char* key : {"view.annotations", "view.scale_bar"}) scene.set(key, "true");
  scene.set("view.zoom", "5");
  dynascope::Run run(executor(), scene);
  const Picture picture = figure(run, scene.view, {600, 400});
  const glm::vec3 model = pixel(picture, 300, 200);
  const glm::vec3 paper = pixel(picture, 300, 399);
  ASSERT_GT(glm::distance(model, paper), 0.3);
  int foot = 200;
  while (pixel(picture, 300, foot) == model) ++foot;
  EXPECT_GT(foot, 350);
  int inked = 0;
  for (int i = 200 * 600; i < 400 * 600; ++i) {
    ASSERT_TRUE(i >= foot * 600 || i % 600 < 60 /* the axes */ || pixel(picture, i, 0) == model) << i;
    inked += i >= foot * 600 && i % 600 > 300 && pixel(picture, i, 0) != paper ? 1 : 0;
  }
  EXPECT_GT(inked, 400);
}

TEST_P(Figures, AMeshOfManyTrianglesLooksLikeOneOfFewWhereverItStandsAndComesInPortions) {
  const Scene scene = ball_with("");
  dynascope::Run run(executor(), scene);
  std::ignore = photograph(run, scene.view);  // for its context
  FrameSet set(choose_display_path(GetParam()));
  Frame frame = set.capture(run, scene.view.layers);
  const auto picture_of = [&](int steps, const Pose& pose) {
    Mesh egg;
    egg.add_surface(steps, 2 * steps, [&](double u, double v) {
      using std::numbers::pi;
      const double ring = std::sin(pi * u);
      return Double3{700 * ring * std::cos(2 * pi * v), 300 * ring * std::sin(2 * pi * v), 300 * std::cos(pi * u)};
    });
    frame.meshes["tumours"] = {{std::make_shared<const Mesh>(std::move(egg)), pose}};
    return OffscreenRenderer(kSize).take(frame, scene.view);
  };
  const Pose pose = Placement{{1300, 900, 1000}, {.pitch = 0.3, .yaw = 0.6}}.pose();
  const Picture few = picture_of(60, pose);
  EXPECT_GT(differing_pixels(picture_of(60, {{}, pose.translation, {}}), few), 500);
  EXPECT_LT(differing_pixels(picture_of(220, pose), few), 60);

  Renderer renderer;
  int portions = 0;
  do {
    renderer.draw(frame, scene.view, kSize, 0, {.new_triangles = 100'000});
  } while (++portions < 10 && !renderer.is_complete());
  EXPECT_EQ(portions, 3);
  EXPECT_TRUE(renderer.depth_at({0.57, 0.53}));
  EXPECT_EQ(glGetError(), GL_NO_ERROR);
}

TEST_P(Figures, ArrowsLieAlongTheFlow) {
  Scene scene = small("fluid/cylinder", 110);
  scene.view.layers = {make_layer(*scene.type, "flow", "arrows")};
  for (const auto& [key, text] :
       {std::pair("layers.flow.count", "5"), {"layers.flow.length", "0.8"}, {"view.outline", "false"}})
    scene.set(key, text);
  dynascope::Run run(executor(), scene);
  const Picture picture = photograph(run, scene.view);
  std::set<int> columns;
  std::set<int> rows;
  for (int i = 0; i < kSize.x * kSize.y; ++i) {
    if (pixel(picture, i, 0).g > 0.3) columns.insert(i % kSize.x), rows.insert(i / kSize.x);
  }
  EXPECT_GT(columns.size(), 80);
  EXPECT_LT(rows.size(), 18);
}

}  // namespace
}  // namespace dynascope
