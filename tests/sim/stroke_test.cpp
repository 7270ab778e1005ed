// The brush: what it covers, and how its strokes are saved and taken back.
#include <gmock/gmock.h>

#include <numbers>

#include "sim/scene/scene_file.h"
#include "sim/session/session.h"
#include "tests/support/backends.h"
#include "tests/support/files.h"
#include "tests/support/reactions.h"

namespace dynascope {
namespace {

using std::numbers::pi;
using testing::HasSubstr;

using Strokes = OnEachBackend;
ON_EACH_BACKEND(Strokes);

TEST_P(Strokes, CoverWhatARoundBrushSweeps) {
  const auto covered = [&](Int3 cells, const Stroke& stroke) {
    dynascope::Run run(executor(), reaction_on(cells, "du/dt = 0; dv/dt = 0"));
    run.paint(stroke);
    EXPECT_EQ(run.metric("u_max"), 0);
    return run.metric("v_mean") / stroke.value * static_cast<double>(cell_count(cells));
  };
  EXPECT_NEAR(covered({64, 1, 1}, {"v", 2, 5, {{20, 7, 9}}}), 10, 1e-9);
  EXPECT_NEAR(covered({64, 64, 1}, {"v", -3, 8, {{15, 15, 4}, {45, 55, 4}}}), pi * 64 + 16 * 50, 10);
  EXPECT_NEAR(covered({40, 40, 40}, {"v", 1, 10, {{20, 20, 0}}}), 2 * pi * 1000 / 3, 30);
  EXPECT_NEAR(covered({64, 64, 1}, {"v", 1, 0, {{-1e20, 30.2, 0}, {-5, 30.2, 0}, {99, 30.2, 0}}}), 128, 1e-9);
}

TEST_P(Strokes, ShortenTheStepOnlyWhileTheyMustBeFollowed) {
  dynascope::Run run(executor(), reaction_on({32, 32, 1}, "du/dt = lap(u) + u - u^3; u(0) = 1",
                                             {{"scheme", "euler"}, {"accuracy", 0.25}}));
  run.advance(450);
  const double usual = run.clock().time_step;
  run.paint({"u", 6, 2, {{9, 9, 0}}});
  EXPECT_LT(run.clock().time_step, usual / 40);
  run.advance(1400);
  EXPECT_TRUE(run.check_health());
  EXPECT_GT(run.clock().time_step, 0.9 * usual);
}

TEST_P(Strokes, DrawAndEraseObstaclesInARunningFluid) {
  dynascope::Run run(executor(), preset_with("fluid/wind-tunnel", {{"resolution", Index{40}}, {"body.shape", "none"}}));
  run.advance(20);
  EXPECT_FALSE(run.simulation().offers("drawn"));
  const Double3 middle = run.simulation().bounds().centre();
  run.paint({"obstacle", 1, middle.y / 2, {middle}});
  run.advance(200);
  const Int3 cells = run.simulation().field("drawn").grid.points;
  const Index at_middle = cell_index(cells, {cells.x / 2, cells.y / 2, cells.z / 2});
  EXPECT_EQ(values_of(run, "solid"), values_of(run, "drawn"));
  EXPECT_EQ(values_of(run, "velocity")[3 * at_middle], 0);
  EXPECT_GT(run.metric("drag"), 0);
  run.paint({"obstacle", 0, middle.y, {middle}});
  run.advance(600);
  EXPECT_TRUE(run.check_health());
  EXPECT_NEAR(values_of(run, "velocity")[3 * at_middle] / run.settings().number("speed"), 1, 0.05);
}

TEST_P(Strokes, TakingOneBackLeavesTheRunThatNeverHadIt) {
  const Scene scene = reaction_on({32, 32, 1}, "du/dt = k*lap(u); u(0) = noise(); k = 1");
  Session session(GetParam());
  session.open(scene).get();
  const auto hash = [&] {
    std::string found;
    session.with_run([&](dynascope::Run& run) { found = run.state_hash(); }).get();
    return found;
  };
  // More gestures than keep a state of their own, some within one step.
  std::vector<std::string> before;
  for (int gesture = 0; gesture < 12; ++gesture) {
    if (gesture % 2 == 0) session.step().get();
    before.push_back(hash());
    for (const double y : {5.0, 9.0}) session.paint(gesture, {"u", 1.0 + gesture, 3, {{2.0 * gesture, y, 0}}}).get();
  }
  const Scene saved = parse_scene(format_scene(*session.status().scene, "."), "s.toml");
  dynascope::Run replayed(executor(), saved);
  replayed.advance(6);
  EXPECT_EQ(replayed.state_hash(), hash());

  for (int gesture = 11; gesture >= 0; --gesture) {
    session.take_back(gesture).get();
    ASSERT_TRUE(eventually([&] { return !session.status().playing; }));
    EXPECT_EQ(hash(), before[gesture]) << gesture;
    EXPECT_EQ(session.status().scene->edits.size(), 2 * gesture);
  }
}

TEST(StrokesInScenes, AreChecked) {
  const auto fault = [](const std::string& simulation, const std::string& edit) {
    return refusal([&] { parse_scene("simulation = '" + simulation + "'\n[[edits]]\nstep = 0\n" + edit, "s.toml"); });
  };
  EXPECT_EQ(fault("reaction", "paint = 'u'\nvalue = 1\nradius = 2\npoints = [[1, 2], [3]]"), "");
  EXPECT_THAT(fault("reaction", "paint = 'v'\nvalue = 1\nradius = 2\npoints = [[1]]"),
              HasSubstr("s.toml:2: paint = 'v' is not"));
  EXPECT_THAT(fault("reaction", "paint = 'u'\nvalue = nan\nradius = 2\npoints = [[1]]"), HasSubstr("value must be"));
  EXPECT_THAT(fault("reaction", "paint = 'u'\nvalue = 1\nradius = -2\npoints = [[1]]"), HasSubstr("radius must be"));
  EXPECT_THAT(fault("reaction", "paint = 'u'\nvalue = 1\nradius = 2\npoints = []"), HasSubstr("at least one point"));
  EXPECT_THAT(fault("reaction", "paint = 'u'\nvalue = 1\nradius = 2\npoints = [1, 2]"),
              HasSubstr("s.toml:7: each of the points"));
  EXPECT_THAT(fault("angiogenesis", "paint = 'u'\nvalue = 1\nradius = 2\npoints = [[1]]"), HasSubstr("There are none"));
}

}  // namespace
}  // namespace dynascope
