// Objects in scenes, in files and in motion, whatever their role.
#include <gmock/gmock.h>

#include <numbers>

#include "sim/engine/checkpoint.h"
#include "sim/engine/kinematics.h"
#include "sim/scene/registry.h"
#include "sim/scene/scene_file.h"
#include "sim/scene/shapes.h"
#include "tests/support/files.h"

namespace dynascope {
namespace {

using testing::AllOf;
using testing::HasSubstr;

const std::string kBox = "simulation = 'granular'\nparameters.count = 50\n";

std::string wall(const std::string& name, const std::string& more = "") {
  return "[objects." + name + "]\nrole = 'wall'\nshape = 'box'\nsize = [0.02, 0.02, 0.02]\n" + more + "\n";
}

TEST(Objects, AreRefusedByName) {
  const TemporaryFolder folder;
  Executor cpu(Backend::Cpu);
  const auto refused = [&](const std::string& objects) {
    return refusal([&] { const dynascope::Run run(cpu, parse_scene(kBox + objects, folder / "a.toml")); });
  };
  EXPECT_EQ(refused(wall("paddle")), "");
  EXPECT_THAT(refused(wall("paddle", "file = 'gone.stl'")),
              AllOf(HasSubstr("a.toml:7: object 'paddle'"), HasSubstr("no such file")));
  EXPECT_THAT(refused(wall("a", "parent = 'b'") + wall("b", "parent = 'a'")),
              AllOf(HasSubstr("'a'"), HasSubstr("a > b > a")));
  EXPECT_THAT(refused(wall("a", "parent = 'nobody'")), AllOf(HasSubstr("'a'"), HasSubstr("'nobody'")));
  EXPECT_THAT(refused("[objects.pump]\nrole = 'vessel'"),
              AllOf(HasSubstr("a.toml:4: object 'pump'"), HasSubstr("no role 'vessel'")));
  EXPECT_THAT(refused("[objects.pump]\nshape = 'box'"), HasSubstr("'pump': it has no role"));
  EXPECT_THAT(refused("[objects.pump]\nrole = 'wall'"), HasSubstr("'pump': it has no geometry"));
  EXPECT_THAT(refused(wall("twin") + wall("twin")), HasSubstr("objects.twin"));
  EXPECT_THAT(refused(wall("far", "at = [50, 0, 0]")), HasSubstr("'far': it lies outside the domain"));
  EXPECT_THAT(refused("[objects.far]\nrole = 'sink'\nat = [50, 0, 0]\nsize = [1, 1, 1]"),
              HasSubstr("'far': it lies outside the domain"));
  EXPECT_THAT(refused(wall("fast", "rpm = '3 m/s'")), AllOf(HasSubstr("fast.rpm"), HasSubstr("does not convert")));
  EXPECT_THAT(refused(wall("fast", "rmp = 3")), AllOf(HasSubstr("fast.rmp"), HasSubstr("fast.rpm")));
  EXPECT_THAT(refused(wall("shake")), HasSubstr("'shake' cannot name an object"));
  EXPECT_THAT(refused(wall("'a b'")), HasSubstr("'a b' cannot name an object"));
  std::ignore = folder.with("part.obj", kTetrahedron);
  EXPECT_THAT(refused(wall("a", "file = 'part.obj'\nunit = 'um'")),
              AllOf(HasSubstr("'a'"), HasSubstr("Check its unit")));
  EXPECT_THAT(refused(wall("a", "file = 'part.obj'\npart = 'lid'")),
              AllOf(HasSubstr("'a'"), HasSubstr("no part 'lid'")));
}

TEST(Objects, AreAddedChangedAndRemovedByTheirRole) {
  Scene scene = load_preset("granular/hopper");
  const auto has_metric = [&](const char* name) {
    return std::ranges::count(scene.type->metrics, name, &Quantity::name) > 0;
  };
  scene.set("gauge.role", "meter");
  scene.set("gauge.centre", "1 cm, 0, 2 cm");
  EXPECT_TRUE(has_metric("gauge_flow_z"));
  scene.set("gauge.role", "Sink");
  EXPECT_EQ(scene.parameters.vector("gauge.at"), (Double3{0.01, 0, 0.02}));
  EXPECT_TRUE(has_metric("gauge_flow_rate") && !has_metric("gauge_flow_z"));
  scene.set("meter1.role", "none");
  scene.set("lid.role", "wall");
  const Settings before = scene.parameters;
  EXPECT_THAT(refusal([&] { scene.set("lid.file", "gone.stl"); }), HasSubstr("'lid'"));
  EXPECT_TRUE(scene.parameters == before);
  scene.set("lid.rpm", "[[0, 0], [1, 60]]");
  scene.set("lid.velocity", "0, 0, 0.1 * sin(t)");
  const Scene read = parse_scene(format_scene(scene, {}), "a.toml");
  EXPECT_TRUE(read.parameters == scene.parameters);
  EXPECT_EQ(read.type, scene.type);
  EXPECT_FALSE(has_metric("meter1_mass"));
}

TEST(Objects, TakeTheirFilesIntoCheckpointsPicturesAndSavedScenes) {
  const TemporaryFolder folder;
  const std::string part = folder.with("private/part.obj", kTetrahedron);
  const Scene scene = parse_scene(kBox + wall("a", "file = 'private/part.obj'\nunit = 'cm'\nrpm = '90 * t'") +
                                      wall("b", "file = 'private/part.obj'\nunit = 'cm'\ncentred = true"),
                                  folder / "a.toml");
  Executor cpu(Backend::Cpu);
  dynascope::Run run(cpu, scene);
  run.advance(150);
  write_checkpoint(run, run.scene(), folder / "c.h5");
  const PngMetadata metadata = png_metadata_of(scene, 150, folder.path());
  EXPECT_THAT(metadata.scene, testing::Not(HasSubstr("private")));
  write_png(folder / "p.png", {16, 16, std::vector<std::uint8_t>(768)}, metadata);
  write_scene(scene, folder / "before.toml");
  std::ignore = folder.with("private/part.obj", std::string(kTetrahedron) + "v 9 9 9\n");
  EXPECT_THAT(refusal([&] { read_scene(folder / "before.toml"); }), AllOf(HasSubstr("'a'"), HasSubstr("has changed")));
  std::filesystem::remove(part);
  write_scene(scene, folder / "after.toml");

  run.advance(100);
  const auto resumed = resume(cpu, folder / "c.h5");
  resumed->advance(100);
  EXPECT_EQ(resumed->state_hash(), run.state_hash());
  for (const char* name : {"p.png", "after.toml"}) {
    dynascope::Run again(cpu, load_scene(folder / name));
    again.advance(250);
    EXPECT_EQ(again.state_hash(), run.state_hash()) << name;
  }
}

TEST(Objects, ShapesFillTheirSize) {
  const Double3 size{0.4, 0.2, 0.3};
  for (const std::string& name : shape_names()) {
    if (name == "none") continue;
    const Box box = make_shape(name, size).bounds();
    // It is the disc that its three blades sweep that fills the size.
    if (name == "propeller") {
      double reach = 0;
      for (const Double3& p : make_shape(name, size).vertices)
        reach = std::max(reach, std::hypot(p.y / size.y, p.z / size.z));
      EXPECT_NEAR(reach, 0.5, 0.002);
      continue;
    }
    EXPECT_LT(length(box.centre()), 0.02) << name;
    // A turbine's six blades do not point along y.
    for (int axis = 0; axis < (name == "plane" || name == "disc" ? 2 : 3); ++axis)
      EXPECT_NEAR(box.size()[axis], size[axis], name == "rushton" ? 0.03 : 0.002) << name;
  }
}

TEST(ObjectMotion, AChildIsCarriedByItsParent) {
  const Scene scene = parse_scene(kBox + wall("arm", "at = [1, 0, 0]\nrpm = '30 * t'\nvelocity = [0, 0, 0.5]") +
                                      wall("tip", "parent = 'arm'\nat = [2, 0, 0]\nrpm = 15\naxis = 'x'"),
                                  "a.toml");
  Kinematics kinematics(scene.parameters, {*scene.parameters.schema().find_object("tip")});
  // In a second, the arm turns a quarter about z, and the tip a quarter about its own x.
  constexpr double kStep = 1e-4;
  const Double3 point{0, 1, 0};
  Double3 before;
  for (int step = 0; step < 10'000; ++step) {
    before = kinematics.pose(0).to_world(point);
    kinematics.advance(step * kStep, kStep);
  }
  const Double3 after = kinematics.pose(0).to_world(point);
  EXPECT_LT(length(after - Double3{1, 2, 1.5}), 1e-9);
  EXPECT_LT(length(kinematics.axis(0) - Double3{0, 1, 0}), 1e-9);
  const Double3 velocity = kinematics.velocity(0).at(after);
  EXPECT_LT(length(velocity - (after - before) * (1 / kStep)), 2e-3);
  EXPECT_GE(kinematics.top_speed(0, 1, 0, 1), length(velocity));
}

TEST(ObjectMotion, AnEditGlidesNoFasterThanItMay) {
  Scene scene = parse_scene(kBox + wall("a"), "a.toml");
  Kinematics kinematics(scene.parameters, {*scene.parameters.schema().find_object("a")});
  kinematics.set_glide(0, {2, 1});
  scene.set("a.at", "3, 4, 0");
  kinematics.apply(scene.parameters, 0);
  for (int step = 0; step < 100; ++step) kinematics.advance(0.01 * step, 0.01);
  EXPECT_NEAR(length(kinematics.pose(0).centre()), 2, 1e-9);
  EXPECT_NEAR(length(kinematics.velocity(0).linear), 2, 1e-9);
  for (int step = 0; step < 200; ++step) kinematics.advance(1 + 0.01 * step, 0.01);
  EXPECT_EQ(kinematics.pose(0).centre(), (Double3{3, 4, 0}));
  EXPECT_FALSE(kinematics.moves(0));
}

}  // namespace
}  // namespace dynascope
