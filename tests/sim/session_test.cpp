#include "sim/session/session.h"

#include <gmock/gmock.h>

#include "tests/support/files.h"
#include "tests/support/scenes.h"
#include "tests/support/sessions.h"

namespace dynascope {
namespace {

using Sessions = OnEachBackend;
ON_EACH_BACKEND(Sessions);

bool plays_past(Session& session, Index steps) {
  const Index goal = session.status().clock.step + steps;
  session.play(true).get();
  return eventually([&] { return session.status().clock.step > goal; });
}

TEST_P(Sessions, EditsMadeAtAnyMomentAreRepeatedByTheScene) {
  Session session(GetParam(), 1);
  session.open(small("fluid/wind-tunnel", 24)).get();
  for (const double yaw : {10.0, 25.0, -5.0}) {
    ASSERT_TRUE(plays_past(session, 20));
    session.set("body.yaw", yaw);
    session.set("speed", 15 + yaw);
  }
  session.step().get();
  const SessionStatus status = session.status();
  EXPECT_EQ(status.scene->edits.size(), 6);
  dynascope::Run again(executor(), *status.scene);
  again.advance(status.clock.step);
  EXPECT_EQ(again.state_hash(), hash_of(session));
}

TEST_P(Sessions, AnEditDuringAReplayOverridesOnlyItsOwnParameter) {
  Scene scene = small("fluid/wind-tunnel", 16);
  scene.edits = {{5, "speed", 12.0}, {9, "body.yaw", 3.0}};
  dynascope::Run run(executor(), scene);
  run.advance(2);
  run.edit("speed", 7.0);
  run.advance(10);
  EXPECT_TRUE((run.scene().edits == std::vector<Edit>{{2, "speed", 7.0}, {9, "body.yaw", 3.0}}));
  EXPECT_EQ(run.settings().number("body.yaw"), 3);
}

TEST_P(Sessions, ACommandThatFailsLeavesTheRunAsItWas) {
  Session session(GetParam(), 1);
  session.open(small("fluid/wind-tunnel", 24)).get();
  session.step().get();
  const std::string before = hash_of(session);
  EXPECT_THAT(refusal([&] { session.set("body.length", 50.0).get(); }), testing::HasSubstr("does not fit"));
  EXPECT_THAT(refusal([&] { session.open(small("angiogenesis/tumour-3d", 2048)).get(); }),
              testing::HasSubstr("would fit"));
  EXPECT_EQ(hash_of(session), before);
  EXPECT_EQ(session.status().settings->number("body.length"), 0);
}

TEST_P(Sessions, ADivergedRunPausesAndCanGoBack) {
  Session session(GetParam(), 1);
  session.open(small("fluid/cavity", 32)).get();
  session.set("reynolds", 100.0);
  session.play(true);
  ASSERT_TRUE(eventually([&] { return session.status().snapshot_step.has_value(); }));
  ASSERT_TRUE(plays_past(session, 500));
  session.set("reynolds", 1e6);
  ASSERT_TRUE(eventually([&] { return session.status().fault.has_value(); }));
  const SessionStatus faulty = session.status();
  EXPECT_FALSE(faulty.playing);
  EXPECT_THAT(faulty.fault.value_or(""),
              testing::AllOf(testing::HasSubstr("limit"), testing::HasSubstr("smagorinsky")));

  session.replay_to_before_fault().get();
  ASSERT_TRUE(eventually([&] { return !session.status().playing; }));
  EXPECT_EQ(session.status().clock.step, faulty.last_sound_step);
  EXPECT_FALSE(session.status().fault);
  dynascope::Run again(executor(), *faulty.scene);
  again.advance(faulty.last_sound_step);
  EXPECT_EQ(again.state_hash(), hash_of(session));

  session.rewind_to_snapshot().get();
  EXPECT_EQ(session.status().clock.step, faulty.snapshot_step);
  EXPECT_LE(session.status().results.series->back().step, faulty.snapshot_step);

  // A cure given after a second fault is applied at the snapshot.
  session.set("reynolds", 1e6);
  session.play(true);
  ASSERT_TRUE(eventually([&] { return session.status().fault.has_value(); }));
  session.set("reynolds", 50.0).get();
  EXPECT_EQ(session.status().clock.step, faulty.snapshot_step);
  EXPECT_TRUE(plays_past(session, 2000));
}

TEST_P(Sessions, ItStopsExactlyAtTheScenesEndWhenAsked) {
  Session session(GetParam(), 1);
  Scene scene = small("angiogenesis/sprouts-2d");
  scene.end = {.steps = 333};
  session.open(scene);
  session.set_playback(0, true);
  session.play(true).get();
  ASSERT_TRUE(eventually([&] { return !session.status().playing; }));
  EXPECT_EQ(session.status().clock.step, 333);
}

}  // namespace
}  // namespace dynascope
