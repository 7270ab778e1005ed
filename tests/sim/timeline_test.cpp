#include <gmock/gmock.h>

#include <random>

#include "sim/scene/scene_file.h"
#include "tests/support/scenes.h"
#include "tests/support/sessions.h"

namespace dynascope {
namespace {

class Timelines : public OnEachBackend {
 protected:
  void open(const Scene& scene) {
    session_ = std::make_unique<Session>(GetParam(), 1);
    session_->open(scene).get();
  }
  void go_to(Index step) { ASSERT_TRUE(comes_to_rest(*session_, session_->seek({.steps = step}))); }
  // Of a run from the start that nothing interrupts.
  std::string fresh_hash(const Scene& scene, Index step) {
    dynascope::Run run(executor(), scene);
    run.advance(step);
    return run.state_hash();
  }

  std::unique_ptr<Session> session_;
};
ON_EACH_BACKEND(Timelines);

TEST_P(Timelines, AnyWalkThroughTimeAndBranchesGivesTheBitsOfAFreshRun) {
  struct Case {
    const char* preset;
    Index size;
    const char* key;
    double value;
    Index steps;
  };
  for (const Case& each : {Case{"fluid/cavity", 24, "reynolds", 60, 300},
                           {"reaction/gray-scott", 36, "F", 0.03, 300},
                           {"granular/hopper", 200, "grain.friction", 0.3, 300},
                           {"angiogenesis/sprouts-2d", 36, "chemotaxis", 0.3, 300},
                           {"angiogenesis/vascular-tumour", 24, "growth.division", 0.4, 20},
                           {"neural-gas/clusters", 60, "max_age", 40, 40}}) {
    std::mt19937 random(5);
    open(small(each.preset, each.size));
    for (int move = 0; move < 24; ++move) {
      go_to(static_cast<Index>(random() % each.steps));
      const SessionStatus before = session_->status();
      if (move % 3 == 1)
        session_->set(each.key, before.settings->schema()[each.key].checked(each.value * (1 + move / 40.0))).get();
      if (move % 5 == 4 && !before.others.empty()) {
        ASSERT_TRUE(
            comes_to_rest(*session_, session_->switch_branch(before.others[random() % before.others.size()].name)));
      }
      const SessionStatus status = session_->status();
      ASSERT_EQ(hash_of(*session_), fresh_hash(*status.scene, status.clock.step)) << each.preset << " " << move;
    }
    EXPECT_GE(session_->status().others.size(), 2) << each.preset;
  }
}

TEST_P(Timelines, AnEditInThePastBeginsABranchAndBothAreSaved) {
  Scene scene = small("fluid/cavity", 24);
  scene.set("reynolds", "50");
  scene.set("probes.middle.type", "point");
  scene.set("probes.middle.at", "[0.5, 0.5, 0]");
  open(scene);
  go_to(320);
  session_->set("reynolds", 80.0).get();
  go_to(640);
  EXPECT_TRUE(session_->status().others.empty());
  const std::string first = hash_of(*session_);
  go_to(160);
  EXPECT_EQ(session_->status().furthest_step, 640);
  session_->set("reynolds", 20.0).get();
  go_to(640);
  const SessionStatus status = session_->status();
  EXPECT_EQ(status.results.name, "B");
  EXPECT_TRUE((status.scene->edits == std::vector<Edit>{{160, "reynolds", 20.0}}));

  const Chart chart = charts_of(*scene.type, scene.view, {status.results, status.others.at(0)}, {})[0];
  ASSERT_EQ(chart.curves[0].points.size(), 41);
  ASSERT_EQ(chart.curves[1].points.size(), 41);
  EXPECT_EQ(std::ranges::mismatch(chart.curves[0].points, chart.curves[1].points).in1 - chart.curves[0].points.begin(),
            11);

  Scene saved = parse_scene(format_scene(*status.scene, "."), "saved");
  EXPECT_EQ(fresh_hash(saved, 640), hash_of(*session_));
  saved.take_branch("A");
  EXPECT_EQ(fresh_hash(saved, 640), first);

  Session beside(GetParam(), 1);
  beside.open_branch(*session_, "A").get();
  ASSERT_TRUE(comes_to_rest(beside, beside.seek({.steps = 640})));
  EXPECT_EQ(hash_of(beside), first);
}

TEST_P(Timelines, SnapshotsKeepWithinTheirBudget) {
  Scene scene = small("reaction/gray-scott", 96);
  scene.set("scheme", "euler");  // Its state is of one size at every step.
  open(scene);
  session_->begin_branch().get();
  const std::size_t one = session_->status().snapshot_bytes;
  ASSERT_GT(one, 0);
  session_->set_playback(0, false, 3.5 * static_cast<double>(one));
  for (int edit = 1; edit < 12; ++edit) {
    go_to(Index{20} * edit);
    session_->set(edit % 2 == 0 ? "F" : "k", 0.05 + edit / 1000.0).get();
    EXPECT_LE(session_->status().snapshot_bytes, session_->status().snapshot_budget);
  }
  EXPECT_EQ(session_->status().snapshot_steps.size(), 3);
  session_->set_playback(0, false, 10);
  go_to(77);
  EXPECT_EQ(session_->status().snapshot_bytes, 0);
  EXPECT_EQ(hash_of(*session_), fresh_hash(*session_->status().scene, 77));
}

TEST_P(Timelines, FeaturesKeepTheirTracksThroughARewind) {
  Scene scene = preset_with("reaction/gray-scott",
                            {{"resolution", Index{64}}, {"size", Double3{64, 64, 64}}, {"pattern", "epsilon"}});
  // A fixed scheme, so that a count of steps is a known time.
  scene.set("scheme", "euler");
  scene.set("accuracy", "0.5");
  for (const auto& [key, text] : {std::pair("type", "features"), {"source", "v"}, {"threshold", "0.2"}})
    scene.set(std::string("probes.spots.") + key, text);
  const auto tracks = [&] {
    std::vector<std::pair<int, Index>> all;
    session_
        ->with_sampler([&](dynascope::Run&, ProbeSampler& sampler) {
          for (const auto& sample : sampler.tracks("spots")->history) {
            for (const TrackedFeature& feature : sample->features) all.emplace_back(feature.track, feature.cells);
          }
        })
        .get();
    return all;
  };
  open(scene);
  go_to(700);
  session_->begin_branch().get();
  go_to(1500);
  const auto first = tracks();
  ASSERT_GT(first.size(), 40);
  for (const Index step : {800, 100}) {
    go_to(step);
    EXPECT_LT(tracks().size(), first.size());
    go_to(1500);
    EXPECT_EQ(tracks(), first);
  }
}

TEST(Films, KeysEaseTheCameraAndRampParameters) {
  const Scene scene = parse_scene(R"(simulation = "fluid"
    keys = [{time = 1, view = {azimuth = 170, zoom = 1}, speed = 2}, {time = 3, view = {azimuth = -170, zoom = 4}, speed = 6}])",
                                  "test");
  EXPECT_EQ(view_in_film(scene.view, 0, 0).settings.number("azimuth"), 170);
  EXPECT_NEAR(std::abs(view_in_film(scene.view, 2, 0).settings.number("azimuth")), 180, 1e-9);
  EXPECT_NEAR(view_in_film(scene.view, 2, 0).settings.number("zoom"), 2, 1e-9);
  EXPECT_LT(view_in_film(scene.view, 1.1, 0).settings.number("azimuth"), 170.2);
  EXPECT_TRUE(parameters_in_film(scene.view.keys, 0, 0.5).empty());
  EXPECT_TRUE((parameters_in_film(scene.view.keys, 1, 1.5) == Changes{{"speed", 3.0}}));
  EXPECT_TRUE((parameters_in_film(scene.view.keys, 2.9, 3.3) == Changes{{"speed", 6.0}}));
  EXPECT_TRUE(parse_scene(format_scene(scene, "."), "again").view == scene.view);
  EXPECT_THAT(refusal([] { parse_scene("simulation = 'fluid'\nkeys = [{time = 1, resolution = 64}]", "test"); }),
              testing::HasSubstr("cannot change during a film"));
}

}  // namespace
}  // namespace dynascope
