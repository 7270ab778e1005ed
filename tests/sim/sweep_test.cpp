// Plans, statistics, and cases that share a device.
#include <gmock/gmock.h>

#include <set>

#include "sim/sweep/findings.h"
#include "sim/sweep/statistics.h"
#include "sim/sweep/worker_pool.h"
#include "tests/support/files.h"
#include "tests/support/reactions.h"
#include "tests/support/scenes.h"

namespace dynascope::sweep {
namespace {

using testing::AllOf;
using testing::HasSubstr;

Plan plan_of(const Request& request) { return {load_preset("angiogenesis/sprouts-2d"), request}; }

TEST(SweepPlan, ListsRangesAndSeedsMultiply) {
  const std::vector<Case> cases =
      plan_of({.vary = {"chemotaxis=0:0.9:4", " anastomosis = true, false", "motility=1e-4:1e-2:3:LOG"}, .seeds = 2})
          .cases();
  ASSERT_EQ(cases.size(), 48);
  EXPECT_EQ(cases[21].values, (Changes{{"chemotaxis", 0.3}, {"anastomosis", false}, {"motility", 0.001}}));
  EXPECT_EQ(plan_of({.vary = {"sprouts=1:2:6"}}).count(), 2);
  EXPECT_EQ(cases[21].seed, cases[20].seed + 1);
  EXPECT_EQ(parse_factor("tumour.position=[1,2,3],[4,5,6]", plan_of({.seeds = 2}).scene().parameters).values.at(1),
            Value(Double3{4, 5, 6}));
}

TEST(SweepPlan, ALatinHypercubeHasOneSampleInEachPartOfEachRange) {
  for (const Index samples : {1, 2, 17, 100}) {
    std::array<std::set<Index>, 2> parts;
    Index on_diagonal = 0;
    for (const Case& one :
         plan_of({.vary = {"chemotaxis=0:1", "motility=1e-4:1e-3:log"}, .samples = samples}).cases()) {
      const auto part = [&](double fraction) { return static_cast<Index>(fraction * static_cast<double>(samples)); };
      const Index x = *parts[0].insert(part(as_number(one.values[0].second))).first;
      on_diagonal +=
          static_cast<Index>(x == *parts[1].insert(part(std::log10(as_number(one.values[1].second)) + 4)).first);
    }
    EXPECT_EQ(std::ssize(parts[0]), samples);
    EXPECT_EQ(std::ssize(parts[1]), samples);
    EXPECT_LT(on_diagonal, 6);
  }
}

TEST(SweepPlan, BadOnesAreRefusedByTheirCause) {
  const auto refused = [](const Request& request) { return refusal([&] { plan_of(request); }); };
  EXPECT_THAT(refused({}), AllOf(HasSubstr("0 cases"), HasSubstr("100000")));
  EXPECT_THAT(refused({.vary = {"chemotaxis=0:1:1000", "haptotaxis=0:1:1000"}, .seeds = 5}),
              AllOf(HasSubstr("5000000 cases"), HasSubstr("100000")));
  for (const auto& [text, cause] : {std::pair("chemotaxis=", "0 cases"),
                                    {"chemotaxis=0:1:0", "0 cases"},
                                    {"chemotaxis=0:1:1e15", "1000000000000000 cases"},
                                    {"chemotaxis", "no values"},
                                    {"chemotaxs=1", "chemotaxis"},
                                    {"chemotaxis=0:1", "no count"},
                                    {"chemotaxis=0:1:2.5", "whole"},
                                    {"chemotaxis=0:1:3:log", "above 0"},
                                    {"chemotaxis=1,9", "0 to 2"},
                                    {"seed=1,2", "--seeds"}})
    EXPECT_THAT(refused({.vary = {text}}), HasSubstr(cause)) << text;
  EXPECT_THAT(refused({.vary = {"chemotaxis=1", "chemotaxis=0"}}), HasSubstr("twice"));
  EXPECT_THAT(refused({.vary = {"chemotaxis=0:1"}, .targets = {{"mean_dept"}}}), HasSubstr("mean_depth"));
}

TEST(SweepPlan, SamplesInAFitAreWarnedOf) {
  EXPECT_THAT(plan_of({.vary = {"chemotaxis=0:1"}, .samples = 4, .targets = {{"mean_depth"}}}).warnings(),
              testing::ElementsAre(HasSubstr("--samples")));
}

TEST(SweepPlan, OnlyAFactorThatHasNoEffectIsWarnedOf) {
  const auto warnings = [](const std::vector<std::string>& vary) {
    return Plan(load_preset("granular/heap"), {.vary = vary}).warnings();
  };
  EXPECT_THAT(warnings({"grain.friction=0.1,0.2"}), testing::IsEmpty());
  EXPECT_THAT(warnings({"second.friction=0.1,0.2"}), testing::ElementsAre(HasSubstr("no effect while kinds = 1")));
  EXPECT_THAT(warnings({"second.friction=0.1,0.2", "kinds=1,2"}), testing::IsEmpty());
}

// Student's sleep data (Biometrika 6, 1908). The intervals are those of R's t.test.
TEST(SweepStatistics, MeansAndEffectsMatchTheTextbook) {
  const std::vector<double> first = {0.7, -1.6, -0.2, -1.2, -0.1, 3.4, 3.7, 0.8, 0.0, 2.0};
  const std::vector<double> second = {1.9, 0.8, 1.1, 0.1, -0.1, 4.4, 5.5, 1.6, 4.6, 3.4};
  EXPECT_NEAR(mean_of(first).low, -0.5297804, 1e-6);
  EXPECT_NEAR(mean_of(first).high, 2.0297804, 1e-6);
  const Effect effect = effect_of(first, second);
  EXPECT_NEAR(effect.difference.value, 1.58, 1e-12);
  EXPECT_NEAR(effect.difference.low, -0.2054832, 1e-6);
  EXPECT_NEAR(effect.difference.high, 3.3654832, 1e-6);
  EXPECT_NEAR(effect.hedges_g.value, 0.797, 1e-3);
  EXPECT_TRUE(std::isnan(mean_of(std::vector{1.0}).low));
}

TEST(SweepStatistics, TheOrderOfAPowerLawIsFoundAtAnyRatios) {
  for (const double order : {0.5, 1.0, 2.0, 4.0}) {
    const auto result = [&](double h) { return 3 - 0.7 * std::pow(h, order); };
    const Convergence found = convergence_of({0.9, 0.4, 0.3}, {result(0.9), result(0.4), result(0.3)});
    EXPECT_NEAR(found.order, order, 1e-6);
    EXPECT_NEAR(found.extrapolated, 3, 1e-6);
  }
  EXPECT_TRUE(std::isnan(convergence_of({4, 2, 1}, {1, 3, 2}).order));
}

TEST(SweepStatistics, TheGridUncertaintyCoversTheErrorOrIsUndefined) {
  // Second order: 3 + h^2.
  EXPECT_NEAR(convergence_of({4, 2, 1}, {19, 7, 4}).uncertainty, 1.25, 1e-6);
  // Fourth order is taken for luck.
  EXPECT_NEAR(convergence_of({4, 2, 1}, {259, 19, 4}).uncertainty, 15, 1e-6);
  EXPECT_EQ(convergence_of({4, 2, 1}, {1, 3, 2}).uncertainty, 3);
  EXPECT_TRUE(std::isnan(convergence_of({4, 2, 1}, {1, 2, 4}).uncertainty));
  const Convergence noisy = convergence_of({4, 2, 1}, {1, 2, 4}, 2);
  EXPECT_EQ(noisy.extrapolated, 4);
  EXPECT_EQ(noisy.uncertainty, 5);
}

TEST(SweepStatistics, AHeatMapHasEachPairsMean) {
  const Plan plan = plan_of({.vary = {"chemotaxis=1,0.2,0.4", "haptotaxis=0,1"}, .seeds = 2});
  Outcomes outcomes;
  for (const Case& one : plan.cases())
    outcomes[one.number] = {.given = one, .measures = {{"tips", static_cast<double>(one.number)}}};
  const Chart map = heat_map(plan, outcomes, {"tips"}, 0, 1);
  EXPECT_EQ(format_csv(map),
            "chemotaxis,haptotaxis,tips\n0.2,0,4.5\n0.2,1,6.5\n0.4,0,8.5\n0.4,1,10.5\n1,0,0.5\n1,1,2.5\n");
  EXPECT_DOUBLE_EQ(map.tiles[2].across.from, 0.3);
  EXPECT_DOUBLE_EQ(map.tiles[2].across.to, 0.7);
}

void expect_same_as_alone(Executor& executor, const Plan& plan) {
  Index count = 0;
  WorkerPool(executor.backend()).run(plan, plan.cases(), {[&](const Outcome& outcome) {
                                       ++count;
                                       ASSERT_EQ(outcome.status, "done") << outcome.message;
                                       Run alone(executor, plan.scene_of(outcome.given));
                                       alone.advance_to(plan.scene().end);
                                       EXPECT_EQ(outcome.state_hash, alone.state_hash())
                                           << "case " << outcome.given.number;
                                     }});
  EXPECT_EQ(count, plan.count());
}

using SweptPreset = OnEachPreset;
ON_EACH_PRESET(SweptPreset);

TEST_P(SweptPreset, CasesHaveTheBitsThatTheyHaveAlone) {
  Scene scene = small(preset());
  scene.end = {.steps = is_coupled(scene) ? 2 : 12};
  expect_same_as_alone(executor(), {scene, {.seeds = 2}});
}

using SweepWorkers = OnEachBackend;
ON_EACH_BACKEND(SweepWorkers);

TEST_P(SweepWorkers, BatchedCasesOfMixedSizesHaveTheirOwnBits) {
  Scene spots = load_preset("reaction/gray-scott");
  spots.end = {.steps = 300};
  expect_same_as_alone(executor(), {spots,
                                    {.vary = {"resolution=30,64,128,150", "F=0.02,0.04", "stencil=compact,isotropic",
                                              "boundary=periodic,no-flux,fixed"}}});
  Scene sprouts = load_preset("angiogenesis/sprouts-2d");
  sprouts.end = {.time = 5};
  expect_same_as_alone(
      executor(),
      {sprouts, {.vary = {"resolution=41,64", "chemotaxis=0.3,0.9", "proliferation=false,true"}, .seeds = 2}});
}

TEST_P(SweepWorkers, TypedEquationsChooseTheStepsAndFindTheFaultsThatTheyDoAlone) {
  Scene scene = reaction_on({70, 66, 1},
                            "du/dt = lap(u) - u*v + x/70; dv/dt = lap(v)/2 - v*w + u; dw/dt = g*w^2 + dy(u)/9 - w/9;"
                            "u(0) = noise(); v(0) = 1; w(0) = 1/(30 + hypot(x - 20.5, y - 9.5)); g = 0");
  scene.end = {.steps = 700};
  expect_same_as_alone(executor(), {scene, {.vary = {"precision=fp32,fp64", "boundary=periodic,no-flux"}}});
  scene.parameters.set("equations", "du/dt = lap(u)/99 + g*u^2; u(0) = 1/(1 + hypot(x - 20.5, y - 9.5)); g = 1");
  scene.parameters.set("time_step", 0.1);
  scene.end = {.steps = 4000};
  const Plan plan(scene, {.vary = {"g=0.03,0.05,1"}});
  WorkerPool(GetParam()).run(plan, plan.cases(), {[&](const Outcome& outcome) {
                               dynascope::Run alone(executor(), plan.scene_of(outcome.given));
                               alone.advance_to(scene.end);
                               EXPECT_THAT(outcome.message, HasSubstr("undefined or past"));
                               EXPECT_EQ(outcome.message, alone.fault().value_or(""));
                             }});
}

TEST_P(SweepWorkers, OnlyCasesThatShareLaunchesOutnumberTheCores) {
  const auto workers_for = [&](const std::string& preset, Index side) {
    Scene scene = small(preset, side);
    scene.end = {.steps = 2};
    const Plan plan(scene, {.seeds = 40});
    WorkerPool workers(GetParam());
    workers.run(plan, plan.cases(), {});
    return workers.workers();
  };
  const Index unshared = std::min(default_cpu_threads(), executor().on_gpu() ? 16 : 40);
  EXPECT_EQ(workers_for("angiogenesis/anderson-chaplain", 24), unshared);
  EXPECT_EQ(workers_for("reaction/gray-scott-3d", 12), unshared);
  EXPECT_EQ(workers_for("angiogenesis/sprouts-2d", 41), executor().on_gpu() ? 40 : unshared);
  EXPECT_EQ(workers_for("reaction/gray-scott", 32), executor().on_gpu() ? 40 : unshared);
}

}  // namespace
}  // namespace dynascope::sweep
