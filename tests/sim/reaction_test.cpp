// Steps, live edits, faults, masks, maps and outputs of reactions.
#include <gmock/gmock.h>

#include <numbers>
#include <regex>

#include "kernels/core/error.h"
#include "sim/engine/checkpoint.h"
#include "sim/formats/image/picture_files.h"
#include "sim/session/session.h"
#include "tests/support/backends.h"
#include "tests/support/files.h"
#include "tests/support/reactions.h"

namespace dynascope {
namespace {

using std::numbers::pi;
using testing::HasSubstr;

using Reactions = OnEachBackend;
ON_EACH_BACKEND(Reactions);

// Of radius 120 pixels, in these two greys.
std::string disc_picture(const TemporaryFolder& folder, std::uint8_t inside = 30, std::uint8_t outside = 240) {
  constexpr int kSide = 256;
  Picture picture{kSide, kSide};
  for (int i = 0; i < kSide * kSide; ++i) {
    const Int3 p = cell_at({kSide, kSide, 1}, i);
    picture.rgb.insert(picture.rgb.end(), 3, std::hypot(p.x - 127.5, p.y - 127.5) < 120 ? inside : outside);
  }
  write_png(folder / "disc.PNG", picture);
  return folder / "disc.PNG";
}

TEST_P(Reactions, TheStepIsNearItsLimitAndFollowsEdits) {
  dynascope::Run run(executor(), reaction_on({32, 32, 1}, "du/dt = D*lap(u) - r*u; u(0) = noise(); D = 1; r = 0",
                                             {{"scheme", "euler"}, {"accuracy", 0.25}}));
  EXPECT_DOUBLE_EQ(run.clock().time_step, 0.8 / 4);
  run.advance(10);
  run.edit("D", 100.0);
  EXPECT_DOUBLE_EQ(run.clock().time_step, 0.8 / 400);
  run.edit("scheme", "rk4");
  EXPECT_DOUBLE_EQ(run.clock().time_step, 0.0027);
  run.edit("D", 0.001);
  run.edit("r", 50.0);
  EXPECT_DOUBLE_EQ(run.clock().time_step, 0.25 / 50);
  EXPECT_DOUBLE_EQ(run.clock().time(), 2);
  run.edit("equations", "du/dt = -bilap(u); u(0) = noise()");
  EXPECT_DOUBLE_EQ(run.clock().time_step, 0.034);
  run.advance(500);
  EXPECT_TRUE(run.check_health());
}

TEST_P(Reactions, AChosenStepSurvivesHardCases) {
  const std::vector<std::pair<std::string, double>> cases = {
      // The Oregonator, whose stiffness comes in bursts.
      {"du/dt = lap(u) + (u - u^2 - 1.4*v*(u - 0.002)/(u + 0.002))/0.01; dv/dt = 0.6*lap(v) + u - v; u(0) = 0.01 + "
       "0.5*(x < 3); v(0) = 0.01",
       1},
      {"du/dt = 100 - u^3; u(0) = 0", 5},
      {"du/dt = v; dv/dt = lap(u) - 0.1*v; u(0) = exp(-(x - 20)^2/20)", 200},
      {"du/dt = lap(u) - 2*lap(v); dv/dt = lap(v) + 2*lap(u); u(0) = noise()", 50},
      {"du/dt = lap(u) - 1.5*lap(v); dv/dt = lap(v) + 1.5*lap(u); u(0) = noise()", 50},
      {"du/dt = dx(dx(u)); u(0) = noise()", 300},
      {"du/dt = lap(u^3); u(0) = 5*(x < 4)", 5},
      {"du/dt = -4*lap(u) - 16*bilap(u) - dx(u^2); u(0) = noise() - 0.5", 60},
      {"du/dt = 0.05*lap(u) - 3*dx(u); u(0) = noise()", 40},
      {"du/dt = div_grad(0.01 + 50*(abs(x - 17.5) < 1), u); u(0) = noise()", 2},
      {"du/dt = lap(u) - sqrt(abs(u)); u(0) = x < 4", 3}};
  for (const auto& [equations, end] : cases) {
    for (const char* scheme : {"auto", "euler", "rk4", "implicit"}) {
      dynascope::Run run(executor(), reaction_on({48, 1, 1}, equations, {{"scheme", scheme}, {"accuracy", 0.25}}));
      run.advance(200'000, {.time = end});
      EXPECT_TRUE(run.check_health() && run.reached({.time = end}))
          << scheme << ": " << equations << run.fault().value_or("");
      EXPECT_LT(std::max(run.metric("u_max"), -run.metric("u_min")), 8) << scheme << ": " << equations;
    }
  }
}

TEST_P(Reactions, AChosenStepResolvesWhatTheFirstStateDoesNotShow) {
  const auto at_time_one = [&](const std::string& equations, Changes changes) {
    changes.insert(changes.end(), {{"size", Double3{1, 1, 1}}, {"boundary", "fixed"}});
    dynascope::Run run(executor(), reaction_on({32, 1, 1}, equations, changes));
    run.advance_to({.time = 1});
    return run.metric("u_max");
  };
  // It nears the steady state, (1/8)^(1/3).
  EXPECT_NEAR(at_time_one("du/dt = lap(u^3) + 1", {}), 0.497, 0.003);
  EXPECT_NEAR(at_time_one("du/dt = lap(u^3) + 1", {{"scheme", "implicit"}}), 0.497, 0.003);
  EXPECT_NEAR(at_time_one("du/dt = sin(20*t)", {}), (1 - std::cos(20)) / 20, 0.005);
  EXPECT_NEAR(at_time_one("du/dt = -u; u(0) = 1", {{"order", 0.5}, {"scheme", "implicit"}}), 0.427584, 2e-4);
}

TEST_P(Reactions, StepsAndSchemesThatAreUnstableAreWarnedOf) {
  const auto warnings = [&](const std::string& equations, const Changes& changes) {
    return dynascope::Run(executor(), reaction_on({16, 16, 1}, equations + "; u(0) = noise()", changes))
        .simulation()
        .warnings();
  };
  const auto only = [](const char* words) { return testing::ElementsAre(HasSubstr(words)); };
  const std::string wave = "du/dt = v; dv/dt = lap(u); v(0) = 0";
  const Changes euler = {{"scheme", "euler"}};
  EXPECT_THAT(warnings(wave, {}), testing::IsEmpty());
  EXPECT_THAT(warnings(wave, euler), only("Set scheme to rk4"));
  EXPECT_THAT(warnings("du/dt = u - 2*v; dv/dt = u - v; v(0) = 0", euler), only("Set scheme to rk4"));
  EXPECT_THAT(warnings("du/dt = (x + 16*y - 78.5)*u - 2*v; dv/dt = u - v; v(0) = 0", euler), testing::IsEmpty());
  EXPECT_THAT(warnings("du/dt = dx(u)", euler), only("Set scheme to rk4"));
  EXPECT_THAT(warnings(wave, {{"scheme", "rk4"}}), testing::IsEmpty());
  EXPECT_THAT(warnings("du/dt = lap(u)", {{"time_step", 0.27}}), only("about 0.25"));
  // The isotropic stencils' largest rates are 16/3 and 64/3.
  EXPECT_THAT(warnings("du/dt = lap(u)", {{"time_step", 0.37}, {"stencil", "isotropic"}}), testing::IsEmpty());
  EXPECT_THAT(warnings("du/dt = -bilap(u)", {{"time_step", 0.1}, {"stencil", "isotropic"}}), only("about 0.094"));
}

TEST_P(Reactions, GrayScottHasASeedInAnyDomain) {
  for (const Index dimensions : {1, 2, 3}) {
    const Scene scene =
        preset_with("reaction/gray-scott",
                    {{"dimensions", dimensions}, {"resolution", Index{40}}, {"size", Double3{2.5, 2.5, 2.5}}});
    EXPECT_GT(dynascope::Run(executor(), scene).metric("v_max"), 0.2);
  }
}

TEST_P(Reactions, TheImplicitStepIsBackwardEulerFarPastTheExplicitLimit) {
  dynascope::Run run(
      executor(),
      reaction_on({24, 20, 16}, "du/dt = lap(u); u(0) = 1 + cos(pi*x/Lx)*cos(2*pi*z/Lz)",
                  {{"boundary", "no-flux"}, {"scheme", "implicit"}, {"time_step", 50.0}, {"precision", "fp64"}}));
  const double before = run.metric("u_deviation");
  run.advance(1);
  const double decay = 4 - 2 * std::cos(pi / 24) - 2 * std::cos(2 * pi / 16);
  EXPECT_NEAR(run.metric("u_deviation") / before, 1 / (1 + 50 * decay), 1e-3);
  EXPECT_NEAR(run.metric("u_mean"), 1, 1e-12);
}

TEST_P(Reactions, EachSpeciesHasItsOwnBoundariesAndOrder) {
  dynascope::Run run(executor(),
                     reaction_on({10, 1, 1}, "du/dt = lap(u); dv/dt = lap(v); dw/dt = 1; v(0) = x; u(0) = 0",
                                 {{"boundary", "no-flux"},
                                  {"u.x_low", "fixed"},
                                  {"u.x_low_value", 2.0},
                                  {"u.x_high", "fixed"},
                                  {"w.order", 0.5},
                                  {"precision", "fp64"}}));
  run.advance_to({.time = 400});
  EXPECT_NEAR(values_of(run, "u")[0], 1.9, 1e-9);
  EXPECT_NEAR(values_of(run, "u")[7], 0.5, 1e-9);
  EXPECT_NEAR(values_of(run, "v")[0], 5, 1e-9);
  EXPECT_NEAR(values_of(run, "w")[0] / (std::sqrt(run.clock().time()) / std::tgamma(1.5)), 1, 1e-3);
  EXPECT_THAT(refusal([&] {
                dynascope::Run(executor(),
                               reaction_on({10, 1, 1}, "du/dt = 0", {{"u.x_low", "periodic"}, {"u.x_high", "fixed"}}));
              }),
              HasSubstr("only together with its opposite"));
}

TEST_P(Reactions, ABlowUpGivesItsStepItsPlaceAndAStepThatIsSafe) {
  // Diffusion is fast only near (40, 10).
  Scene scene = reaction_on({64, 32, 1}, "du/dt = (0.01 + 2*(hypot(x - 40, y - 10) < 3))*lap(u); u(0) = noise()",
                            {{"time_step", 1.0}});
  dynascope::Run run(executor(), scene);
  EXPECT_THAT(run.simulation().warnings(), testing::Contains(HasSubstr("above the stable limit")));
  run.advance(1000);
  std::smatch found;
  const std::string fault = run.fault().value_or("");
  ASSERT_TRUE(std::regex_search(fault, found,
                                std::regex(R"(at step (\d+) .* near \(([\d.]+), ([\d.]+)\).* and ([\d.]+) is safe)")))
      << fault;
  EXPECT_LT(std::hypot(std::stod(found[2]) - 40, std::stod(found[3]) - 10), 4);
  dynascope::Run before(executor(), scene);
  before.advance(std::stoi(found[1]) - 1);
  EXPECT_TRUE(before.check_health());
  before.advance(1);
  EXPECT_FALSE(before.check_health());
  scene.parameters.set("time_step", std::stod(found[4]));
  dynascope::Run cured(executor(), scene);
  cured.advance(1000);
  EXPECT_TRUE(cured.check_health());

  // This one is calm until a root goes wrong in one cell, which has spread everywhere by the next review.
  dynascope::Run sudden(
      executor(), reaction_on({24, 24, 1}, "du/dt = lap(u) + 0*sqrt(45.05 - t + 99*hypot(x - 7.5, y - 19.5)); u(0) = 1",
                              {{"time_step", 0.1}}));
  sudden.advance(1000);
  EXPECT_THAT(sudden.fault().value_or(""),
              HasSubstr("at step 452 (t = 45.2), u is undefined or past 1e+30 near (7.5, 19.5)"));

  // This one truly blows up, at t = 1.
  dynascope::Run singular(executor(),
                          reaction_on({16, 1, 1}, "du/dt = u^2; u(0) = 1/(1 + abs(x - 6.5))", {{"scheme", "rk4"}}));
  singular.advance(100'000);
  EXPECT_THAT(singular.fault().value_or(""),
              testing::AllOf(HasSubstr("near x = 6.5"), HasSubstr("themselves may blow up")));
  EXPECT_NEAR(singular.clock().time(), 1, 0.02);

  // This one grows so stiff on the way that it would take for ever to overflow.
  dynascope::Run stalled(executor(), reaction_on({16, 1, 1}, "du/dt = 1 - u*v^2; dv/dt = v^2; u(0) = 1; v(0) = 1", {}));
  EXPECT_TRUE(cured.simulation().warnings().empty());
  EXPECT_THAT(stalled.simulation().warnings(), testing::Contains(HasSubstr("may be blowing up")));
}

TEST_P(Reactions, ARefusedEditLeavesTheRunAsItWas) {
  const Scene scene = reaction_on({16, 16, 1}, "du/dt = k*lap(u); u(0) = noise(); k = 1", {{"order", 0.9}});
  dynascope::Run run(executor(), scene);
  run.advance(10);
  EXPECT_THAT(refusal([&] { run.edit("equations", "du/dt = lap(u"); }), HasSubstr("column 12"));
  EXPECT_THAT(refusal([&] { run.edit("equations", "dv/dt = 0"); }), HasSubstr("cannot change in this way"));
  EXPECT_THAT(refusal([&] { run.edit("equations", "next(u) = u; u(0) = noise()"); }), HasSubstr("order = 1"));
  EXPECT_THAT(refusal([&] { run.edit("scheme", "rk4"); }), HasSubstr("rk4 needs order = 1"));
  run.advance(10);
  dynascope::Run unbroken(executor(), scene);
  unbroken.advance(20);
  EXPECT_EQ(run.state_hash(), unbroken.state_hash());
  EXPECT_TRUE(run.scene().edits.empty());
}

TEST_P(Reactions, NewRatesKeepTheStateAndNewSpeciesRestart) {
  Session session(GetParam());
  session.open(reaction_on({16, 16, 1}, "du/dt = 1; u(0) = 2 + 0*noise()", {{"time_step", 0.5}})).get();
  session.step().get();
  session.set("equations", "k = 4; du/dt = k + 0*noise(); u(0) = 2 + 0*noise()").get();
  session.set("k", 6.0).get();
  session.step().get();
  EXPECT_EQ(session.status().metrics[0], 2 + 0.5 + 3);
  EXPECT_EQ(session.status().scene->edits.size(), 2);

  session.set("equations", "du/dt = 1; u(0) = 3").get();
  EXPECT_EQ(session.status().clock.step, 0);
  session.set("equations", "dA/dt = 1; dB/dt = A").get();
  EXPECT_EQ(session.status().scene->type->metrics[4].name, "B_mean");
  EXPECT_EQ(session.status().settings->number("time_step"), 0.5);
}

TEST_P(Reactions, EditedEquationsAndHistoriesResume) {
  const TemporaryFolder folder;
  for (const char* history : {"fast", "full"}) {
    dynascope::Run run(
        executor(), reaction_on({20, 12, 1}, "du/dt = lap(u); u(0) = noise()", {{"order", 0.6}, {"history", history}}));
    run.advance(21);
    run.edit("equations", "du/dt = D*lap(u) + u*(1 - u); u(0) = noise(); D = 1");
    run.edit("D", 30.0);
    run.advance(13);
    write_checkpoint(run, run.scene(), folder / "saved.h5");
    const auto resumed = resume(executor(), folder / "saved.h5");
    for (dynascope::Run* each : {&run, resumed.get()}) {
      each->advance(2);
      each->edit("scheme", "implicit");
      each->advance(300);
    }
    EXPECT_EQ(resumed->state_hash(), run.state_hash()) << history;
  }
}

TEST_P(Reactions, OnlyAFullHistoryGrowsAndItSaysSoFirst) {
  Scene scene = reaction_on({64, 64, 1}, "du/dt = 0.1*lap(u); u(0) = noise()", {{"order", 0.6}, {"time_step", 0.1}});
  {
    dynascope::Run fast(executor(), scene);
    fast.prepare_until({.steps = Index{1} << 40U});
    fast.advance(50);
    const std::size_t early = executor().allocated_bytes();
    fast.advance(1000);
    EXPECT_EQ(executor().allocated_bytes(), early);
  }
  scene.parameters.set("history", "full");
  dynascope::Run full(executor(), scene);
  EXPECT_THAT(refusal([&] { full.prepare_until({.time = 1e8}); }),
              testing::AllOf(HasSubstr("17.2 TB"), HasSubstr("history = fast")));
}

TEST_P(Reactions, AMaskedDiscKeepsItsAmountOrDecaysAsBesselsFunction) {
  const TemporaryFolder folder;
  for (const auto& [inside, outside] : {std::pair(30, 240), std::pair(200, 90)}) {
    Scene scene =
        reaction_on({64, 64, 1}, "du/dt = lap(u); dv/dt = 0.2*lap(v^2 + v) - 0.05*bilap(v); u(0) = 3; v(0) = noise()",
                    {{"u.wall", "fixed"}, {"u.wall_value", 2.0}, {"precision", "fp64"}});
    scene.set_input(disc_picture(folder, inside, outside));
    dynascope::Run run(executor(), scene);
    const std::vector<double> mask = values_of(run, "mask");
    EXPECT_NEAR(static_cast<double>(std::ranges::count(mask, 1)), pi * 900, 15);
    const double amount = run.metric("v_mean");
    run.advance_to({.time = 200});
    const auto [start, excess] = std::pair(run.clock().time(), run.metric("u_mean") - 2);
    run.advance_to({.time = 300});
    // The first zero of J0 is 2.4048. The wall is a staircase, which costs about a cell in the radius.
    EXPECT_NEAR(std::sqrt(std::log(excess / (run.metric("u_mean") - 2)) / (run.clock().time() - start)) * 30, 2.4048,
                0.03);
    EXPECT_NEAR(run.metric("v_mean"), amount, 1e-12);
  }
}

TEST_P(Reactions, AMeshIsFittedAndFilled) {
  const TemporaryFolder folder;
  Scene scene = reaction_on({62, 62, 62}, "du/dt = lap(u)");
  scene.set_input(folder.with("tetrahedron.obj", kTetrahedron));
  // Its longest side, 3, takes 60 cells.
  EXPECT_NEAR(static_cast<double>(std::ranges::count(values_of(dynascope::Run(executor(), scene), "mask"), 1)),
              1.5 * 20 * 20 * 20, 150);
  scene.set_input(folder.with("sheet.obj", "v 0 0 0\nv 1 0 0\nv 0 1 1\nf 1 2 3\n"));
  EXPECT_THAT(refusal([&] { dynascope::Run(executor(), scene); }), HasSubstr("sheet.obj: the mesh encloses no cell"));
  scene.set_input(folder.with("cut.png", contents(disc_picture(folder)).substr(0, 200)));
  EXPECT_THAT(refusal([&] { dynascope::Run(executor(), scene); }), HasSubstr("cut.png: this is not a whole PNG"));
}

TEST_P(Reactions, AMapVariesItsParametersFromFaceToFace) {
  dynascope::Run run(executor(),
                     reaction_on({8, 4, 1}, "du/dt = a + 100*b; b = 0.5 in [0, 4]; a = 7", {{"time_step", 1.0}}));
  for (const auto& [key, value] : Changes{{"map.x", "a"}, {"map.y", "b"}, {"map.x_from", 16.0}, {"map.on", true}})
    run.edit(key, value);
  run.advance(1);
  EXPECT_EQ(values_of(run, "u").front(), 15 + 50);
  EXPECT_EQ(values_of(run, "u").back(), 1 + 350);
  EXPECT_EQ(run.simulation().parameter_axes().at(1).to, 4);
  run.edit("map.on", false);
  run.advance(1);
  EXPECT_EQ(values_of(run, "u").back(), 351 + 57);
}

TEST_P(Reactions, ASpaceTimePictureShowsTheWholeRun) {
  dynascope::Run run(executor(), reaction_on({6, 1, 1}, "du/dt = x; u(0) = 0", {{"time_step", 0.25}}));
  run.advance(5000);
  const SpaceTimeView view = run.simulation().space_time("u_space_time");
  EXPECT_EQ(view.interval, 2);
  ASSERT_EQ(view.rows, 626);
  const std::vector<double> values = fetch_values(executor(), view.field);
  for (int row = 0; row < view.rows; ++row) ASSERT_EQ(values[6 * row + 2], 2.5 * row * view.interval) << row;
}

TEST_P(Reactions, TheFractionalPresetMeetsItsExactSolutionAtAnyOrder) {
  for (const double order : {0.1, 0.5, 1.0}) {
    const Scene scene = preset_with("reaction/fractional", {{"order", order}, {"resolution", Index{24}}});
    dynascope::Run run(executor(), scene);
    run.advance_to(scene.end);
    EXPECT_TRUE(order == 1 || run.clock().step <= 1100) << order;
    EXPECT_THAT(run.metric("max_error"), testing::AllOf(testing::Gt(0), testing::Lt(2e-4))) << order;
  }
}

}  // namespace
}  // namespace dynascope
