// Objects that are added, reshaped and removed during a run.
#include <gmock/gmock.h>

#include <numeric>

#include "sim/engine/checkpoint.h"
#include "sim/scene/scene_file.h"
#include "tests/support/files.h"
#include "tests/support/scenes.h"
#include "tests/support/sessions.h"

namespace dynascope {
namespace {

using testing::AllOf;
using testing::HasSubstr;

using ObjectEdits = OnEachBackend;
ON_EACH_BACKEND(ObjectEdits);

Scene scene_of(const std::string& simulation, const std::string& parameters, const std::string& objects = "") {
  return parse_scene("simulation = '" + simulation + "'\n[parameters]\n" + parameters + "\n[objects]\n" + objects,
                     "edits.toml");
}

Scene jar_of_grains(const std::string& objects = "") {
  return scene_of("granular",
                  "container = 'cylinder'\nwidth = 0.08\nheight = 0.2\ncount = 60\ngrain.diameter = 0.01\n"
                  "least_young = 1e6\ndrag = 20",
                  objects);
}

Scene channel(const std::string& objects = "") {
  return scene_of(
      "fluid", "dimensions = 2\nresolution = 96\nsize = [2, 1, 1]\nspeed = 1\nviscosity = 0.02\nreynolds = 0", objects);
}

const Changes kPost = {{"shape", "cylinder"}, {"size", Double3{0.25, 0.25, 2}}, {"at", Double3{0.7, 0.5, 0}}};

TEST_P(ObjectEdits, AreRepeatedByScenesSnapshotsAndCheckpoints) {
  const TemporaryFolder folder;
  const std::string part = folder.with("part.obj", kTetrahedron);
  std::string posts;
  for (int k = 0; k < 10; ++k)
    posts += "post" + std::to_string(k) +
             " = {role = 'wall', shape = 'box', size = [0.005, 0.005, 0.005], at = [0, 0, " +
             std::to_string(0.05 + 0.01 * k) + "]}\n";
  struct Case {
    Scene scene;
    Index interval;
    std::vector<Edit> edits;
  };
  const auto edit = [](const char* key, const Value& value, const Changes& with = {}) {
    return Edit{0, key, value, {}, with};
  };
  const std::vector<Case> cases = {
      {jar_of_grains(),
       170,
       {edit("rod.role", "wall", {{"file", part}, {"unit", "cm"}, {"rpm", 200.0}}),
        edit("tip.role", "meter", {{"parent", "rod"}}), edit("rod.scale", 1.5),
        edit("drain.role", "sink", {{"at", Double3{0.04, 0, 0}}}), edit("tip.role", "none"), edit("rod.role", "none")}},
      {jar_of_grains(posts),
       170,
       {edit("post1.rpm", 300.0), edit("post1.rpm", 0.0), edit("post2.at", Double3{0.01, 0, 0.02}),
        edit("post0.role", "none"), edit("floor.role", "none"), edit("floor.role", "wall")}},
      {channel(),
       23,
       {edit("post.role", "wall", kPost), edit("post.rpm", 40.0),
        edit("vane.role", "wall", {{"shape", "box"}, {"parent", "post"}, {"at", Double3{0.15, 0, 0}}}),
        edit("post.shape", "box"), edit("vane.role", "none"), edit("post.role", "none")}},
      {small("reaction/gray-scott", 96),
       31,
       {edit("spot.role", "region", {{"shape", "box"}, {"at", Double3{20, 15, 0}}, {"F", 0.02}}),
        edit("spot.at", Double3{60, 40, 0}), edit("spot.role", "none")}},
      {small("angiogenesis/sprouts-2d"),
       60,
       {edit("near.role", "tumour", {{"at", Double3{600, 500, 0}}}), edit("tumour.role", "none")}},
      {small("angiogenesis/vascular-tumour", 24),
       3,
       {edit("bead.role", "pellet"), edit("cytotoxic.doses", Index{1}), edit("bead.role", "none")}}};
  for (const auto& [scene, interval, edits] : cases) {
    dynascope::Run run(executor(), scene);
    for (const Edit& each : edits) {
      SCOPED_TRACE(scene.type->name + " " + each.key + " " + to_toml(each.value));
      run.advance(interval);
      run.edit(each.key, each.value, each.with);
      run.advance(interval / 2);
      dynascope::Run restored(executor(), run.scene(), run.snapshot());
      write_checkpoint(run, run.scene(), folder / "c.h5");
      const auto resumed = resume(executor(), folder / "c.h5");
      for (dynascope::Run* other : {&run, &restored, resumed.get()}) other->advance(interval);
      ASSERT_TRUE(run.check_health());
      EXPECT_EQ(restored.state_hash(), run.state_hash());
      EXPECT_EQ(resumed->state_hash(), run.state_hash());
      EXPECT_EQ(run.metrics().size(), run.scene().type->metrics.size());
    }
    write_scene(run.scene(), folder / "saved.toml");
    const Scene saved = read_scene(folder / "saved.toml");
    EXPECT_EQ(saved.edits, run.scene().edits);
    EXPECT_EQ(saved.edits.size(), edits.size());
    dynascope::Run replay(executor(), saved);
    replay.advance(run.clock().step);
    EXPECT_EQ(replay.state_hash(), run.state_hash()) << scene.type->name;
  }
}

TEST_P(ObjectEdits, AShelfCatchesTheGrainsThatALostFloorDrops) {
  dynascope::Run run(executor(), jar_of_grains("far = {role = 'wall', shape = 'plane', at = [0, 0, -0.1]}"));
  run.advance_to({.time = 1});
  const double weight = 9.81 * run.metric("mass");
  const double on_floor = run.metric("floor_force_z");
  const Features worn = run.simulation().features("walls");
  run.edit("shelf.role", "wall",
           {{"shape", "cup"}, {"size", Double3{0.085, 0.085, 0.05}}, {"at", Double3{0, 0, -0.01}}});
  // The walls that stay keep their contacts and their records.
  EXPECT_EQ(run.metric("floor_force_z"), on_floor);
  const auto total_wear = [](const Features& walls) {
    const std::vector<double>& wear = column(walls.triangle_columns, "wear");
    return std::accumulate(wear.begin(), wear.end(), 0.0);
  };
  EXPECT_GT(total_wear(worn), 0);
  EXPECT_EQ(total_wear(run.simulation().features("walls")), total_wear(worn));
  run.edit("floor.role", "none");
  run.advance_to({.time = 2.5});
  EXPECT_TRUE(std::isnan(run.metric("floor_force_z")));
  EXPECT_EQ(run.metric("present"), 60);
  EXPECT_NEAR(run.metric("shelf_force_z") + run.metric("wall_force_z"), -weight, 0.01 * weight);
  EXPECT_LT(run.metric("shelf_force_z"), -0.8 * weight);
}

TEST_P(ObjectEdits, AWallThatLandsOnGrainsDoesNotThrowThem) {
  dynascope::Run run(executor(), jar_of_grains());
  run.advance_to({.time = 1});
  run.edit("blade.role", "wall", {{"shape", "plane"}, {"pitch", 90.0}});
  run.advance(500);
  EXPECT_EQ(run.metric("lost"), 0);
  // Less than if one grain fell by its own diameter.
  EXPECT_LT(run.metric("kinetic_energy"), run.metric("mass") / 60 * 9.81 * 0.01);
}

TEST_P(ObjectEdits, AWallThatJumpsWithItsAxisOrItsParentDoesNotThrowGrains) {
  for (const auto& [key, value] : Changes{{"blade.axis", "y"}, {"blade.parent", "stand"}}) {
    dynascope::Run run(executor(), jar_of_grains(R"(
      blade = {role = 'wall', shape = 'box', size = [0.06, 0.01, 0.02], at = [0, 0, 0.01], rpm = [[0, 30], [1, 0]]}
      stand = {role = 'meter', at = [0, 0.015, 0]})"));
    run.advance_to({.time = 1.5});
    run.edit(key, value);
    run.advance(50);
    EXPECT_LT(run.metric("kinetic_energy"), run.metric("mass") / 60 * 9.81 * 0.01) << key;
  }
}

TEST_P(ObjectEdits, AnObjectInAnotherRoleLosesItsMotion) {
  const auto mass_in = [&](bool is_removed_first) {
    dynascope::Run run(
        executor(),
        jar_of_grains("it = {role = 'wall', shape = 'box', velocity = [0, 0, 1], size = [0.1, 0.1, 0.02]}"));
    run.advance(2000);
    if (is_removed_first) run.edit("it.role", "none");
    run.edit("it.role", "meter", {{"size", Double3{0.1, 0.1, 0.1}}});
    return run.metric("it_mass");
  };
  EXPECT_EQ(mass_in(false), mass_in(true));
}

TEST_P(ObjectEdits, AWallThatIsAddedLeavesTheViscosityAlone) {
  Scene scene = channel();
  scene.parameters.set("reynolds", 100.0);
  dynascope::Run run(executor(), scene);
  run.advance(20);
  run.edit("post.role", "wall", kPost);
  EXPECT_NEAR(run.metric("reynolds"), 25, 1e-6);
  // No step has measured it yet.
  EXPECT_TRUE(std::isnan(run.metric("post_force_x")));
}

TEST_P(ObjectEdits, AVesselWhoseStirrerHasGoneHasNoSpeedToScaleBy) {
  dynascope::Run run(executor(), scene_of("fluid", "dimensions = 2\nresolution = 24\nviscosity = 1e-3", R"(
    tank = {role = 'vessel', shape = 'cylinder', size = [0.2, 0.2, 1]}
    rod = {role = 'wall', shape = 'cylinder', size = [0.06, 0.06, 1], rpm = 6})"));
  run.advance(50);
  run.edit("rod.rpm", 0.0);
  EXPECT_EQ(run.metric("reynolds"), 0);
  run.edit("rod.role", "none");
  run.advance(200);
  EXPECT_EQ(run.metric("reynolds"), 0);
  EXPECT_TRUE(run.check_health());
}

TEST_P(ObjectEdits, ThatWouldBeRefusedAreFoundBeforeTheFirstStep) {
  Scene scene = jar_of_grains();
  scene.edits = {{40000, "far.role", "wall", {}, {{"shape", "box"}, {"at", Double3{5, 0, 0}}}}};
  dynascope::Run run(executor(), scene);
  EXPECT_THAT(refusal([&] { run.end_at({.steps = 50000}); }),
              AllOf(HasSubstr("step 40000"), HasSubstr("'far': it lies outside")));
}

TEST_P(ObjectEdits, AFlowForgetsWhenAWallCameOrWent) {
  dynascope::Run from_start(
      executor(), channel("post = {role = 'wall', shape = 'cylinder', size = [0.25, 0.25, 2], at = [0.7, 0.5, 0]}"));
  from_start.advance_to({.time = 12});
  dynascope::Run run(executor(), channel());
  run.advance_to({.time = 1});
  run.edit("post.role", "wall", kPost);
  run.advance_to({.time = 13});
  EXPECT_GT(run.metric("post_force_x"), 0);
  EXPECT_NEAR(run.metric("post_force_x") / from_start.metric("post_force_x"), 1, 2e-3);
  run.edit("post.role", "none");
  run.advance_to({.time = 21});
  EXPECT_TRUE(std::isnan(run.metric("post_force_x")));
  EXPECT_NEAR(run.metric("max_speed"), 1, 2e-3);
}

TEST_P(ObjectEdits, ATumourThatIsAddedAtOnceGivesTheGrowthFactorOfOneThatWasThere) {
  Scene scene = small("angiogenesis/sprouts-2d");
  dynascope::Run run(executor(), scene);
  run.edit("near.role", "tumour", {{"at", Double3{600, 500, 0}}});
  scene.set("near.role", "tumour");
  scene.set("near.at", "600, 500, 0");
  EXPECT_THAT(
      fetch_field(run, "growth_factor"),
      testing::Pointwise(testing::FloatNear(1e-6F), fetch_field(dynascope::Run(executor(), scene), "growth_factor")));
}

TEST_P(ObjectEdits, ThatAreRefusedLeaveTheRunAsItWas) {
  dynascope::Run run(executor(), jar_of_grains("arm = {role = 'wall', shape = 'box', size = [0.01, 0.01, 0.01]}\n"
                                               "tip = {role = 'meter', parent = 'arm'}"));
  run.advance(150);
  const std::string before = run.state_hash();
  const auto refused = [&](const std::string& key, const Value& value, const Changes& with = {}) {
    return refusal([&] { run.edit(key, value, with); });
  };
  EXPECT_THAT(refused("a.role", "wall"), HasSubstr("'a': it has no geometry"));
  EXPECT_THAT(refused("a.role", "wall", {{"file", "gone.stl"}}), AllOf(HasSubstr("'a'"), HasSubstr("no such file")));
  EXPECT_THAT(refused("a.role", "wall", {{"shape", "box"}, {"at", Double3{9, 0, 0}}}),
              HasSubstr("'a': it lies outside"));
  EXPECT_THAT(refused("wall.role", "none"), HasSubstr("'floor': it has the material of 'wall'"));
  EXPECT_THAT(refused("arn.role", "none"), AllOf(HasSubstr("no object 'arn'"), HasSubstr("'arm'")));
  EXPECT_THAT(refused("arm.scale", 1e4), AllOf(HasSubstr("'arm'"), HasSubstr("Check its unit")));
  EXPECT_THAT(refused("a.role", "pump"), HasSubstr("no role 'pump'"));
  EXPECT_THAT(refused("a.role", "grain"), HasSubstr("a.role cannot change during a run"));
  EXPECT_THAT(refused("arm.role", "none"), AllOf(HasSubstr("'tip'"), HasSubstr("'arm'")));
  EXPECT_THAT(refused("arm.rpm", 3.0, {{"shape", "cup"}}), HasSubstr("adds an object"));
  EXPECT_EQ(run.state_hash(), before);
  EXPECT_TRUE(run.scene().edits.empty());
  run.edit("a.role", "wall", {{"shape", "plane"}, {"size", Double3{1, 1, 0}}, {"at", Double3{0, 0, 0.15}}});
  EXPECT_THAT(run.simulation().warnings(), testing::Contains(HasSubstr("'a' reaches outside the domain")));
  EXPECT_THAT(dynascope::Run(executor(), run.scene().from_step(150)).simulation().warnings(), testing::IsEmpty());
}

TEST_P(ObjectEdits, AreRewoundAndBranchedInASession) {
  Session session(GetParam(), 1);
  const auto go_to = [&](Index step) { ASSERT_TRUE(comes_to_rest(session, session.seek({.steps = step}))); };
  const auto has = [&](const char* key) { return session.status().settings->schema().has(key); };
  session.open(jar_of_grains()).get();
  // Before the first step, an object belongs to the start.
  session.set("first.role", "meter").get();
  EXPECT_TRUE(session.status().scene->parameters.schema().has("first.size"));
  const Index starts = session.status().starts;
  go_to(300);
  session.set("gauge.role", "meter", {{"size", Double3{1, 1, 1}}}).get();
  go_to(500);
  const std::string with_gauge = hash_of(session);
  EXPECT_GT(session.status().metrics.at(session.status().metrics.size() - 4), 0);
  go_to(100);
  EXPECT_FALSE(has("gauge.size"));
  session.set("drain.role", "sink").get();
  go_to(500);
  EXPECT_TRUE(has("drain.size") && !has("gauge.size"));
  ASSERT_TRUE(comes_to_rest(session, session.switch_branch("A")));
  EXPECT_EQ(hash_of(session), with_gauge);
  const SessionStatus status = session.status();
  EXPECT_EQ(status.starts, starts);
  for (const SeriesRow& row : *status.results.series) {
    ASSERT_EQ(row.metrics.size(), status.scene->type->metrics.size());
    EXPECT_EQ(std::isnan(row.metrics[row.metrics.size() - 6]), row.step < 300) << row.step;
    EXPECT_TRUE(std::isnan(row.metrics.back()));
  }
}

TEST(ObjectEditsOnTheCommandLine, AResumedRunTakesANewObjectAndGainsItsColumns) {
  const TemporaryFolder folder;
  write_scene(jar_of_grains(), folder / "jar.toml");
  ASSERT_EQ(run_program({"run", folder / "jar.toml", "--steps", "300", "--checkpoint", "--out", folder / "out"}).status,
            0);
  const Outcome resumed = run_program({"run", folder / "out/checkpoint.h5", "--steps", "600", "--set",
                                       "lid.file=" + folder.with("lid.obj", kTetrahedron), "--set", "lid.role=wall",
                                       "--set", "lid.unit=mm", "--set", "lid.unit=cm", "--out", folder / "out"});
  ASSERT_EQ(resumed.status, 0) << resumed.err;
  EXPECT_THAT(contents(folder / "out/series.csv"), AllOf(HasSubstr(",lid_power\n0,"), HasSubstr(",,\n300,")));
  Executor cpu(Backend::Cpu);
  dynascope::Run replay(cpu, read_scene(folder / "out/scene.toml"));
  replay.advance(600);
  EXPECT_THAT(contents(folder / "out/summary.json"), HasSubstr(replay.state_hash()));
}

}  // namespace
}  // namespace dynascope
