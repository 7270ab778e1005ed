// A step that the program chooses keeps the answer within 1%.
#include <gmock/gmock.h>

#include <numbers>

#include "tests/support/reactions.h"
#include "tests/support/scenes.h"

namespace dynascope {
namespace {

using std::numbers::pi;
using ChosenSteps = OnEachBackend;
ON_EACH_BACKEND(ChosenSteps);

struct Problem {
  std::string equations;
  double end;
  std::string metric;
  double exact;
};

std::vector<Problem> known_answers() {
  return {
      {"du/dt = -u/5; u(0) = 1", 10, "u_mean", std::exp(-2)},
      {"du/dt = -1e4*u; u(0) = 1", 3.3e-4, "u_mean", std::exp(-3.3)},
      {"du/dt = u*(1 - u); u(0) = 1e-6", std::log(1e6 - 1), "u_mean", 0.5},
      // One orbit. Its period is from an integration to 1e-12.
      {"du/dt = u*(1 - v); dv/dt = v*(u - 1); u(0) = 2; v(0) = 1", 6.608483, "v_mean", 1},
      {"du/dt = u*(1 - v); dv/dt = v*(u - 1); u(0) = 2; v(0) = 1", 6.608483, "u_mean", 2},
      // The first state shows no rate, or no sign of what the time does.
      {"du/dt = 1 + u^2; u(0) = 0", 1.3, "u_mean", std::tan(1.3)},
      {"du/dt = 1000*cos(1000*t); u(0) = 2", 0.0123, "u_mean", 2 + std::sin(12.3)},
      {"du/dt = (t > 0.315) - u; u(0) = 0", 1, "u_mean", 1 - std::exp(0.315 - 1)},
  };
}

double final_value(Executor& executor, const Scene& scene, const Problem& problem) {
  Run run(executor, scene);
  run.end_at({.time = problem.end});
  run.advance_to({.time = problem.end});
  return run.metric(problem.metric);
}

TEST_P(ChosenSteps, GiveKnownAnswersWithAnyScheme) {
  for (const Problem& problem : known_answers()) {
    for (const char* scheme : {"auto", "euler", "rk4", "implicit"}) {
      EXPECT_NEAR(final_value(executor(), reaction_on({8, 1, 1}, problem.equations, {{"scheme", scheme}}), problem),
                  problem.exact, 0.01 * problem.exact)
          << scheme << ": " << problem.equations;
    }
  }
}

TEST_P(ChosenSteps, GiveKnownAnswersInEveryPreset) {
  for (const std::string& preset : preset_names()) {
    if (!preset.starts_with("reaction/")) continue;
    for (const Problem& problem : known_answers()) {
      const Scene scene = preset_with(preset, {{"equations", problem.equations},
                                               {"resolution", Index{8}},
                                               {"order", 1.0},
                                               {"map.on", false},
                                               {"boundary", "no-flux"}});
      EXPECT_NEAR(final_value(executor(), scene, problem), problem.exact, 0.01 * problem.exact)
          << preset << ": " << problem.equations;
    }
  }
}

TEST_P(ChosenSteps, LandOnTheEndAndRecordThat) {
  dynascope::Run run(executor(), reaction_on({8, 1, 1}, "du/dt = -u/5; u(0) = 1"));
  run.end_at({.time = pi});
  run.advance_to({.time = pi});
  EXPECT_DOUBLE_EQ(run.clock().time(), pi);
  dynascope::Run again(executor(), run.scene());
  again.advance(run.clock().step);
  EXPECT_EQ(again.state_hash(), run.state_hash());
}

TEST_P(ChosenSteps, CarryAGaussian) {
  const Problem problem{"du/dt = -dx(u) + 1e-3*lap(u) - 0.5*u; u(0) = exp(-((x - 0.5)^2 + (y - 0.5)^2)/0.005)", 1,
                        "u_max", std::exp(-0.5) * 0.005 / 0.009};
  for (const char* scheme : {"auto", "euler"}) {
    const Scene scene = reaction_on({128, 128, 1}, problem.equations, {{"size", Double3{1, 1, 1}}, {"scheme", scheme}});
    EXPECT_NEAR(final_value(executor(), scene, problem), problem.exact, 0.01 * problem.exact) << scheme;
  }
}

// The grid's error is large, but the mean has none.
TEST_P(ChosenSteps, ARoughStateDoesNotExcuseAWrongMean) {
  const Problem problem{"du/dt = 0.2*lap(u) - u/5; u(0) = 1 + cos(pi*x/4)", 10, "u_mean", std::exp(-2)};
  EXPECT_NEAR(final_value(executor(), reaction_on({32, 32, 1}, problem.equations), problem), problem.exact,
              0.01 * problem.exact);
}

// At the explicit limit, a step would change u by less than FP32 can hold.
TEST_P(ChosenSteps, SlowChangeSurvivesStiffDiffusion) {
  const Problem problem{"du/dt = lap(u) - u/10; u(0) = 1", 1, "u_mean", std::exp(-0.1)};
  const Scene scene = reaction_on({1500, 1, 1}, problem.equations, {{"size", Double3{1, 1, 1}}});
  EXPECT_NEAR(final_value(executor(), scene, problem), problem.exact, 0.001 * problem.exact);
}

TEST_P(ChosenSteps, MissNoEventAndNoSmallOrSlowSpecies) {
  for (const Problem& problem : std::vector<Problem>{
           {"ds/dt = 1; du/dt = -u*exp(-(s - 300)^2); u(0) = 1", 400, "u_mean", std::exp(-std::sqrt(pi))},
           {"ds/dt = 1; du/dt = -(s > 48)*u; u(0) = 1", 50, "u_mean", std::exp(-2)},
           {"dn/dt = 0; dc/dt = -c; n(0) = 1e6; c(0) = 1e-6", 2, "c_mean", 1e-6 * std::exp(-2)},
           {"du/dt = u^2; u(0) = 1", 0.99, "u_mean", 100}}) {
    EXPECT_NEAR(final_value(executor(), reaction_on({8, 1, 1}, problem.equations), problem), problem.exact,
                0.01 * problem.exact)
        << problem.equations;
  }
  // Each step changes u by a tenth of its last bit.
  const Problem stiff{"du/dt = -1e-3*u; dv/dt = -3e4*(v - u); u(0) = 1; v(0) = 1", 0.2, "u_mean", std::exp(-2e-4)};
  EXPECT_NEAR(1 - final_value(executor(), reaction_on({8, 1, 1}, stiff.equations), stiff), 1 - stiff.exact, 2e-6);
}

TEST_P(ChosenSteps, FollowNoiseAndFractionalGrowth) {
  // An Ornstein-Uhlenbeck process has the variance sigma^2 / 2 k. 40,000 cells measure its root to 0.35%.
  const Problem noisy{"du/dt = -u/2 + normal()/sqrt(dt)", 8, "u_deviation", 1};
  EXPECT_NEAR(final_value(executor(), reaction_on({200, 200, 1}, noisy.equations), noisy), 1, 0.01);
  // The Mittag-Leffler function of order 1/2 is exp(z^2) erfc(-z).
  const Problem growth{"du/dt = u; u(0) = 1", 1, "u_mean", std::numbers::e * std::erfc(-1)};
  EXPECT_NEAR(final_value(executor(), reaction_on({8, 1, 1}, growth.equations, {{"order", 0.5}}), growth), growth.exact,
              0.01 * growth.exact);
}

TEST_P(ChosenSteps, AChatteringRateDoesNotStopTime) {
  dynascope::Run run(executor(), reaction_on({8, 1, 1}, "du/dt = -sign(u - 1); u(0) = 2"));
  run.advance(10'000, {.time = 20});
  EXPECT_TRUE(run.reached({.time = 20}));
  EXPECT_NEAR(run.metric("u_mean"), 1, 0.01);
}

TEST_P(ChosenSteps, APatternAtTheGridsScaleKeepsEulersSpeed) {
  dynascope::Run run(executor(),
                     preset_with("reaction/gray-scott", {{"resolution", Index{64}}, {"size", Double3{64, 64, 64}}}));
  run.advance_to({.time = 3000});
  EXPECT_EQ(derived_row(run, "Scheme"), "euler");
  EXPECT_LT(run.clock().step, 5000);
}

TEST_P(ChosenSteps, AFixedStepOrRuleIsObeyed) {
  for (const Changes& fixed : {Changes{{"time_step", 1.0}}, Changes{{"scheme", "euler"}, {"accuracy", 0.25}}}) {
    dynascope::Run run(executor(), reaction_on({8, 1, 1}, "du/dt = -u/5; u(0) = 1", fixed));
    run.advance_to({.time = 10});
    EXPECT_EQ(run.clock().step, 10);
    EXPECT_NEAR(run.metric("u_mean"), std::pow(0.8, 10), 1e-6);
  }
  // Euler's scheme would make this grow by half.
  dynascope::Run wave(executor(), reaction_on({8, 1, 1}, "du/dt = v; dv/dt = -u; u(0) = 1", {{"time_step", 0.1}}));
  wave.advance(80);
  EXPECT_NEAR(wave.metric("u_mean"), std::cos(8), 1e-4);
}

}  // namespace
}  // namespace dynascope
