#include "tests/support/scenes.h"

namespace dynascope::angiogenesis {
namespace {

using Tumour = OnEachBackend;
ON_EACH_BACKEND(Tumour);

TEST_P(Tumour, TheOpeningSceneBranchesFiveHundredTimesAndArrives) {
  for (const char* quality : {"low", "standard", "high"}) {
    Scene scene = load_preset("angiogenesis/tumour-3d");
    scene.set_quality(quality);
    dynascope::Run run(executor(), scene);
    run.advance_to(scene.end);
    EXPECT_GE(run.metric("branchings"), 500) << quality;
    EXPECT_LT(run.metric("arrival_time"), scene.end.time) << quality;
  }
}

TEST_P(Tumour, AnotherSeedGrowsAnotherTree) {
  Scene scene = load_preset("angiogenesis/sprouts-2d");
  dynascope::Run first(executor(), scene);
  scene.seed = 2;
  dynascope::Run second(executor(), scene);
  first.advance(100);
  second.advance(100);
  EXPECT_NE(first.state_hash(), second.state_hash());
}

TEST_P(Tumour, MovingATumourMovesItsGrowthFactor) {
  Scene scene = small("angiogenesis/tumour-3d");
  dynascope::Run moved(executor(), scene);
  moved.edit("tumour.position", Double3{900, 300, 1500});
  moved.edit("tumours", Index{2});
  dynascope::Run placed(executor(), moved.scene().from_step(0));
  EXPECT_TRUE(fetch_field(moved, "growth_factor") == fetch_field(placed, "growth_factor"));
}

TEST_P(Tumour, TheStepShortensByItselfWhenThePullGrows) {
  for (const char* form : {"hybrid", "continuum"}) {
    dynascope::Run run(executor(), preset_with("angiogenesis/anderson-chaplain", {{"model", form}}));
    run.advance(120);
    const double before = run.clock().time_step;
    run.edit("chemotaxis", 2.0);
    run.edit("motility", 0.01);
    EXPECT_LT(run.clock().time_step, before / 4) << form;
  }
}

TEST_P(Tumour, ProliferationSpeedsSproutsUp) {
  const auto depth = [&](bool proliferation) {
    dynascope::Run run(executor(), preset_with("angiogenesis/sprouts-2d", {{"proliferation", proliferation},
                                                                           {"proliferation_start", 0.0},
                                                                           {"division_time", 0.05},
                                                                           {"branching", 0.0}}));
    run.advance_to({.time = 2});
    return run.metric("mean_depth");
  };
  // Forty divisions push a tip 0.2 on, mostly forwards.
  EXPECT_GT(depth(true), depth(false) + 0.08);
}

}  // namespace
}  // namespace dynascope::angiogenesis
