#include "tests/render/photographs.h"

namespace dynascope {
namespace {

using Render = Photographs;
ON_EACH_BACKEND(Render);

TEST(ColourMaps, LightnessChangesEvenly) {
  for (const ColourMap& map : colour_maps()) {
    const int last = map.name == "balance" ? 127 : 255;
    for (int i = 0; i <= last; ++i) {
      const float even = glm::mix(lightness(map.colours[0]), lightness(map.colours[last]),
                                  static_cast<float>(i) / static_cast<float>(last));
      EXPECT_NEAR(lightness(map.colours[i]), even, 0.005) << map.name;
    }
  }
}

TEST_P(Render, ASliceShowsTheValueThatItsLegendSays) {
  Scene scene = ball_with(
      R"(layers.cut = {type = "slice", source = "fibronectin", position = 0.9, range = "locked", colour_map = "ocean"})");
  dynascope::Run run(executor(), scene);
  const double value = 0.75 * std::exp(-0.25 / 0.45);
  EXPECT_LT(glm::distance(middle(photograph(run, scene.view)),
                          colour_maps()[colour_map_index("ocean")].colours[std::lround(255 * value)]),
            0.02);
}

TEST_P(Render, LayersHideOneAnotherByDepth) {
  Scene scene = ball_with(R"(layers.cut = {type = "slice", colour_map = "grey", position = 0.68})");
  dynascope::Run run(executor(), scene);
  EXPECT_LT(middle(photograph(run, scene.view)).g, 0.3);
  scene.set("layers.cut.position", "0.72");
  EXPECT_GT(middle(photograph(run, scene.view)).g, 0.9);
}

TEST_P(Render, AnIsosurfaceLiesWhereTheFieldHasItsLevel) {
  // The growth factor is ((reach - r) / (reach - 400))^2, which is 0.8735 at r = 600.
  Scene scene = ball_with(
      R"(layers.shell = {type = "isosurface", level_is = "absolute", value = 0.8735, colour_by = "plain", colour = "#00ff00"})");
  dynascope::Run run(executor(), scene);
  const Picture picture = photograph(run, scene.view);
  int width = 0;
  for (int x = 0; x < kSize.x; ++x) width += pixel(picture, x, kSize.y / 2).g > 0.25F ? 1 : 0;
  EXPECT_NEAR(width, kSize.y * 0.6 / std::sqrt(3.0), 2);
}

TEST_P(Render, AVolumeAbsorbsOnlyInFrontOfASurface) {
  // With this range, the volume has full strength everywhere.
  Scene scene = ball_with(
      R"(layers.fog = {type = "volume", opacity = 2, threshold = 0, range = "locked", maximum = 0.001, colour_map = "grey"})");
  scene.set("view.background", "#000000");
  scene.set("layers.ball.colour", "#000000");
  dynascope::Run run(executor(), scene);
  const Picture picture = photograph(run, scene.view);
  EXPECT_NEAR(pixel(picture, kSize.x / 2 + 35, kSize.y / 2).g, 1 - std::exp(-2.0), 0.015);
  EXPECT_NEAR(middle(picture).g, 1 - std::exp(-2 * 0.3), 0.03);
}

TEST_P(Render, EveryLayerOfEveryPresetDrawsAndAllPathsAgree) {
  for (const std::string& name : preset_names()) {
    // The coupled tissue's steps are long, and these take it just past the therapy's first dose.
    const bool is_slow = is_coupled(load_preset(name));
    const Scene scene = small(name, is_slow ? 36 : 48);
    dynascope::Run run(executor(), scene);
    run.advance(is_slow ? 405 : 900);
    View view = scene.view;
    for (Layer& layer : view.layers) layer.settings.set("visible", false);
    const Picture empty = photograph(run, view);
    for (Layer& layer : view.layers) {
      const std::string& source = layer.settings.word("source");
      if (!run.simulation().offers(source)) continue;
      if (const auto part = surface_part(layer.type); part && run.simulation().surface(source).count(*part) == 0)
        continue;
      layer.settings.set("visible", true);
      const std::size_t downloaded = executor().downloaded_bytes();
      const Picture picture = photograph(run, view);
      EXPECT_GT(differing_pixels(picture, empty), 20) << name << " " << layer.name;
      if (choose_display_path(GetParam()).kind == DisplayPath::Kind::Interop) {
        // The overlay draws a curve from its few values on the host, and lines and live smoke are counted there.
        const std::size_t curve = layer.type == "curve" ? 48 * sizeof(double) : 0;
        const std::size_t counts = layer.type == "lines" || source == "smoke" ? 2 * sizeof(Index) : 0;
        EXPECT_LE(executor().downloaded_bytes(), downloaded + curve + counts) << name << " " << layer.name;
        EXPECT_EQ(differing_pixels(picture, photograph(run, view, DisplayPath{DisplayPath::Kind::HostCopy})), 0)
            << name << " " << layer.name;
      }
      layer.settings.set("visible", false);
    }
  }
}

// A plain white square of triangles, seen from above and filling the picture.
Scene white_square(Index points, Double3 centre) {
  Scene scene = preset_with("geometry/delaunay", {{"generator", "grid"}, {"count", points}, {"centre", centre}});
  for (const auto& [key, text] : {std::pair("layers.triangles.colour_by", "plain"),
                                  {"layers.triangles.colour", "#ffffff"},
                                  {"layers.triangles.edges", "0"},
                                  {"layers.points.visible", "false"},
                                  {"view.zoom", "3"}})
    scene.set(key, text);
  return scene;
}

TEST_P(Render, TrianglesOfEverySizeLeaveNoGaps) {
  // The smallest are splatted and the largest rasterised, and those between are of both kinds.
  for (const Index side : {3, 36, 42, 500}) {
    const Scene scene = white_square(side * side, {});
    dynascope::Run run(executor(), scene);
    run.advance_to(scene.end);
    const Picture picture = photograph(run, scene.view);
    EXPECT_EQ(std::ranges::min(picture.rgb), 255) << side;
  }
}

TEST_P(Render, MapCoordinatesDrawAsTheSameShapeAtTheOriginDoes) {
  const auto picture_at = [&](Double3 centre) {
    Scene scene = white_square(17 * 17, centre);
    scene.set("layers.triangles.edges", "1");
    dynascope::Run run(executor(), scene);
    run.advance_to(scene.end);
    return photograph(run, scene.view);
  };
  const Picture at_origin = picture_at({});
  EXPECT_LT(std::ranges::min(at_origin.rgb), 128);
  EXPECT_EQ(differing_pixels(picture_at({612000, 5340000, 0}), at_origin), 0);
}

TEST_P(Render, OcclusionDarkensCreasesAndLeavesALoneBallAlone) {
  Scene scene = ball_with("");
  dynascope::Run run(executor(), scene);
  View plain = scene.view;
  plain.settings.set("occlusion", 0.0);
  EXPECT_LT(differing_pixels(photograph(run, scene.view), photograph(run, plain)), 10);
  run.edit("tumours", Index{2});
  run.edit("tumour2.position", Double3{1000, 1150, 1350});
  EXPECT_GT(differing_pixels(photograph(run, scene.view), photograph(run, plain)), 20);
}

}  // namespace
}  // namespace dynascope
