#include <gmock/gmock.h>

#include <random>

#include "sim/base/text.h"
#include "sim/scene/registry.h"
#include "sim/scene/scene_file.h"
#include "tests/support/files.h"

namespace dynascope {
namespace {

using testing::AllOf;
using testing::HasSubstr;

std::string scene_refusal(const std::string& body) {
  return refusal([&] { parse_scene("format = 1\nsimulation = \"fluid\"\n" + body, "my.toml"); });
}

TEST(Scene, ErrorsNameTheLineTheValueAndTheCure) {
  EXPECT_THAT(scene_refusal("[parameters]\n\nviscocity = 1"),
              AllOf(HasSubstr("my.toml:5"), HasSubstr("'viscocity'"), HasSubstr("'viscosity'")));
  EXPECT_THAT(scene_refusal("[parameters]\nbody.yaw = 400"),
              AllOf(HasSubstr("my.toml:4"), HasSubstr("400"), HasSubstr("-180 to 180")));
  EXPECT_THAT(scene_refusal("[parameters]\nspeed = nan"), HasSubstr("out of range"));
  EXPECT_THAT(scene_refusal("[parameters]\nresolution = 20.5"), HasSubstr("whole number"));
  EXPECT_THAT(scene_refusal("[parameters]\ncollision = \"mrt\""), HasSubstr("'trt'"));
  EXPECT_THAT(scene_refusal("[parameters]\nsize = [1, 2]"), HasSubstr("Use [x, y, z]"));
  EXPECT_THAT(scene_refusal("[paramters]"), HasSubstr("'parameters'"));
  EXPECT_THAT(scene_refusal("[parameters]\nspeed = "), AllOf(HasSubstr("my.toml:4"), HasSubstr("TOML")));
  EXPECT_THAT(scene_refusal("[layers.a]\ntype = \"tubes\""), HasSubstr("no layers of type"));
  EXPECT_THAT(scene_refusal("[[edits]]\nstep = 1\nkey = \"resolution\"\nvalue = 9"),
              HasSubstr("cannot change during a run"));
  EXPECT_THAT(scene_refusal("edits = [{step = 5, key = 'speed', value = 1}, {step = 2, key = 'speed', value = 2}]"),
              HasSubstr("in order"));
  EXPECT_THAT(refusal([] { parse_scene("format = 3\nnew_thing = 1", "my.toml"); }), HasSubstr("Update Dynascope"));
}

TEST(Scene, DeepNestingIsRefused) {
  std::string dotted;
  for (int i = 0; i < 100'000; ++i) dotted += "a.";
  EXPECT_THAT(scene_refusal(dotted + "a = 1"), HasSubstr("limit"));
  EXPECT_THAT(scene_refusal("a = " + std::string(100'000, '[')), HasSubstr("depth"));
}

TEST(Scene, ReadsAsWindowsEditorsSaveIt) {
  const TemporaryFolder folder;
  const std::string text = "simulation = \"Fluid\"\r\n\r\n[parameters]\r\nspeed = 2.5\r\ncollision = \"TRT\"";
  std::string wide = "\xFF\xFE";
  for (const char c : text) wide += {c, '\0'};
  for (const std::string& bytes : {text, "\xEF\xBB\xBF" + text, wide}) {
    const Scene scene = read_scene(folder.with("scene.toml", bytes));
    EXPECT_EQ(scene.parameters.number("speed"), 2.5);
    EXPECT_EQ(scene.parameters.word("collision"), "trt");
  }
}

TEST(Scene, DamagedTextIsReadOrRefusedButNeverCrashes) {
  const std::string whole = format_scene(load_preset("fluid/wind-tunnel"), ".");
  std::mt19937 random(5);
  int refused = 0;
  for (int trial = 0; trial < 500; ++trial) {
    std::string text = whole;
    text[random() % text.size()] = "[]\"=.\n0a#,{"[random() % 11];
    text.resize(trial % 2 == 0 ? text.size() : random() % text.size());
    refused += refusal([&] { parse_scene(text, "scene.toml"); }).empty() ? 0 : 1;
  }
  EXPECT_GT(refused, 250);
}

TEST(Scene, FollowsItsInputByRelativePathAndHash) {
  const TemporaryFolder folder;
  make_folder(folder / "old/scenes");
  Scene scene = load_preset("fluid/wind-tunnel");
  scene.set_input(folder.with("old/my body.obj", kTetrahedron));
  write_scene(scene, folder / "old/scenes/a.toml");
  std::filesystem::rename(folder / "old", folder / "new");
  EXPECT_EQ(*read_scene(folder / "new/scenes/a.toml").input.value_or(Input{}).bytes, kTetrahedron);

  static_cast<void>(folder.with("new/my body.obj", "v 0 0 0"));
  EXPECT_THAT(refusal([&] { read_scene(folder / "new/scenes/a.toml"); }), HasSubstr("has changed"));
  // The original has gone, so saving keeps a copy.
  write_scene(scene, folder / "b.toml");
  EXPECT_EQ(*read_scene(folder / "b.toml").input.value_or(Input{}).bytes, kTetrahedron);
}

TEST(Scene, SetTakesTomlOrBareWords) {
  Scene scene = load_preset("fluid/wind-tunnel");
  for (const auto& [key, text] : {std::pair{"speed", "+2e1"},
                                  {"size", "[1, 2.5, 3]"},
                                  {"collision", "bgk"},
                                  {"start", "\"rest\""},
                                  {"resolution", "1_024"},
                                  {"view.outline", "False"},
                                  {"layers.body.colour", "#AABBCC"}}) {
    scene.set(key, text);
  }
  EXPECT_EQ(scene.parameters.number("speed"), 20);
  EXPECT_TRUE(scene.parameters.vector("size") == (Double3{1, 2.5, 3}));
  EXPECT_EQ(scene.parameters.word("collision") + scene.parameters.word("start"), "bgkrest");
  EXPECT_EQ(scene.parameters.integer("resolution"), 1024);
  EXPECT_FALSE(scene.view.settings.flag("outline"));
  EXPECT_EQ(scene.view.layer("body").settings.word("colour"), "#aabbcc");
  EXPECT_THAT(refusal([&] { scene.set("speed", "1,5"); }), HasSubstr("point"));
  EXPECT_THAT(refusal([&] { scene.set("yaw", "1"); }), HasSubstr("'body.yaw'"));
}

TEST(Parameter, SlidersGiveValuesInRangeAndInOrder) {
  for (const SimulationType& type : simulation_types()) {
    for (const Parameter& parameter : type.schema->parameters()) {
      if (parameter.low == parameter.high) continue;
      for (int notch = 0; notch < 200; ++notch) {
        ASSERT_LE(parameter.slider_number(notch / 200.0), parameter.slider_number((notch + 1) / 200.0))
            << parameter.key;
      }
      const auto [low, high] = parameter.slider_range.value_or(std::pair(parameter.low, parameter.high));
      EXPECT_TRUE(low >= parameter.low && high <= parameter.high) << parameter.key;
      EXPECT_EQ(parameter.slider_number(0), low);
      EXPECT_EQ(parameter.slider_number(1), high) << parameter.key;
    }
  }
}

TEST(Moment, IsTheFirstStepAtOrPastItsTime) {
  const Clock clock{.step = 2, .time_step = 0.1};
  EXPECT_EQ(Moment{.time = 0.3}.steps_from(clock), 1);
  EXPECT_EQ(Moment{.time = 0.31}.steps_from(clock), 2);
  EXPECT_EQ(Moment{.time = 0.1}.steps_from(clock), 0);
}

TEST(Text, NumbersAreShort) {
  EXPECT_EQ(format_number(0.000015), "1.5e-5");
  EXPECT_EQ(format_number(18234.5, 3), "18234");
  EXPECT_EQ(format_number(2.5e7), "2.5e7");
}

}  // namespace
}  // namespace dynascope
