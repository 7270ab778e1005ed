// What typed equations mean, how their faults are reported, and how they declare parameters.
#include <gmock/gmock.h>

#include <numbers>

#include "sim/models/reaction/model.h"
#include "sim/scene/scene_file.h"
#include "tests/support/files.h"
#include "tests/support/reactions.h"

namespace dynascope {
namespace {

using std::numbers::pi;
using testing::HasSubstr;

// At the last cell of a line of four, where x is 3.5. `one` hides a number from the host, so that the cell computes
// with it.
double value_of(const std::string& formula) {
  Executor cpu(Backend::Cpu);
  const Run run(cpu,
                reaction_on({4, 1, 1}, "du/dt = 0; one = x > 0; p = -2; u(0) = " + formula, {{"precision", "fp64"}}));
  return values_of(run, "u")[3];
}

std::string fault_in(const std::string& equations) {
  Executor cpu(Backend::Cpu);
  return refusal([&] { Run(cpu, reaction_on({12, 12, 12}, equations)); });
}

TEST(ReactionLanguage, FormulasMeanWhatTheySay) {
  const std::vector<std::pair<std::string, double>> cases = {
      {"1 + 2*3 - 8/4/2", 6},
      {"-x^2", -12.25},
      {"2^3^2", 512},
      {"x^-2", 1 / 12.25},
      {"2**-one", 0.5},
      {"p^2 - p", 6},
      {"1/2", 0.5},
      {"(p*one)^(3*one)", -8},
      {"x^0", 1},
      {"x^0.5", std::sqrt(3.5)},
      {".5e1 + 1E-1 + 2.", 7.1},
      {"2×x² − π·x³", 24.5 - pi * 42.875},
      {"Lx + Ly + Lz + y + z + h + t", 5},
      {"x > 3 && x <= 3.5", 1},
      {"x != 3.5 || !one", 0},
      {"x < 1 ? 1 : x < 4 ? 2 : 3", 2},
      {"1 + (x == 3.5)", 2},
      {"if(0*x, 1, 2)", 2},
      {"tan(one)", std::tan(1)},
      {"asin(one/2) + acos(-one)", pi / 6 + pi},
      {"atan2(one, -one)", 0.75 * pi},
      {"atan2(-one, 0)", -pi / 2},
      {"atan2(0*x, -1)", pi},
      {"atan2(0*x, 0)", 0},
      {"sinh(one) + 2*cosh(one)", std::sinh(1) + 2 * std::cosh(1)},
      {"sech(x)", 1 / std::cosh(3.5)},
      {"log10(1000*one) + log2(8) + ln(1)", 6},
      {"cbrt(-8*one)", -2},
      {"mod(-x, 2) + 10*fmod(-x, 2)", -14.5},
      {"ceil(x) + 10*round(-x) + 100*trunc(-x)", -336},
      {"sign(p*x)", -1},
      {"step(x) + 2*step(4, x)", 1},
      {"clamp(x, 0, 2) + mix(1, 3, 0.25)", 3.5},
      {"smoothstep(3, 5, x)", 0.15625},
      {"hypot(3, 4*one) + hypot(1, 2, 2)", 8},
      {"gamma(0.5)^2", pi},
      {"order(u)", 1},
      {"1 +\n  2 # a comment", 3},
      {"(1\n + 2)", 3},
      {"shift(x, -2, 0, 0)", 1.5},
      {"shift(lap(x^2) + 10*dx(x^2) + 100*dxx(x^3) + dy(x), -2, 0, 0)", 2 + 30 + 900},
      {"shift(∇²x^2 + div_grad(x, x), -1, 0, 0)", 3}};
  for (const auto& [formula, wanted] : cases)
    EXPECT_NEAR(value_of(formula), wanted, 1e-12 * (1 + std::abs(wanted))) << formula;
}

TEST(ReactionLanguage, LinesMayBeWrittenInSeveralWays) {
  const reaction::Model model = reaction::parse_model(
      "\ufeffw = 2*ε\n\n∂u/∂t = w // first\nv' = 1; dh/dt = h; next(x) = 0\nε = -1e-3 in [-1, 1] # Small.\n");
  EXPECT_THAT(model.species, testing::ElementsAre("u", "v", "h", "x"));
  ASSERT_EQ(model.parameters.size(), 1);
  EXPECT_EQ(model.parameters[0].value, -1e-3);
  EXPECT_EQ(model.parameters[0].help, "Small.");
  EXPECT_EQ(model.system.formulas[model.system.equations[2].formula].op, reaction::Op::Read);
}

TEST(ReactionLanguage, AFaultIsNamedWithItsLineAndColumn) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"", "line 1, column 1: there is no equation"},
      {"du/dt = lap(u", "line 1, column 12: this '(' has no ')'"},
      {"du/dt = k*(u\nk = 1", "line 1, column 11: this '(' has no ')'"},
      {"du/dt = u)", "column 10: this ')' closes nothing"},
      {"du/dt = 2u", "column 10: an operator is missing before 'u'"},
      {"du/dt = u +", "column 12: a number, a name or '(' is missing before the end"},
      {"du/dt = u\n  + 1", "line 2, column 3: a line cannot begin with an operator"},
      {"Du = 1\ndu/dt = du*lap(u)", "line 2, column 9: unknown name 'du'. Did you mean 'Du'?"},
      {"α = 1\ndu/dt = α*lapp(u)", "line 2, column 11: unknown function 'lapp'. Did you mean 'lap'?"},
      {"du/dt = u(1 - u)", "column 10: 'u' is not a function"},
      {"du/dt = min(u)", "column 9: min takes 2 arguments, not 1"},
      {"du/dt = 0,5*u", "column 10: write decimals with a point"},
      {"du/dt = 1.2.3", "column 9: '1.2.3' is not a number"},
      {"du/dt = 1e999", "column 9: '1e999' is not a number"},
      {"du/dt = u; system(\"x\")", "column 19: '\"' has no meaning"},
      {"du/dt = 0 < u < 1", "column 15: comparisons cannot be chained"},
      {"du/dt = a; a = b; b = a", "column 23: 'a' is defined in terms of itself"},
      {"du/dt = 0; u = 1", "column 12: 'u' is defined twice. For its initial state, write u(0)"},
      {"du/dt = 0; v(0) = 1", "column 12: 'v' is not a species"},
      {"du/dt = 0; dv/dt = 0; u(0) = v; v(0) = 1", "column 23: u(0) uses v, so it must come after v(0)"},
      {"du/dt = size; size = 1", "column 15: the name 'size' is taken"},
      {"du/dt = gamma(u)", "column 9: gamma takes only numbers"},
      {"du/dt = k; k = 1 in [2, 1]", "column 18: write the slider's range"},
      {"du/dt = 0; pattern a: k = 1", "column 23: 'k' is not a parameter"},
      {"du/dt = 0; u(0) = log(x - 3)", "the initial state of u is undefined or past 1e+30 near (0.5, 0.5, 0.5)"}};
  for (const auto& [equations, wanted] : cases) EXPECT_THAT(fault_in(equations), HasSubstr(wanted)) << equations;
}

TEST(ReactionLanguage, LimitsAreStated) {
  std::string chain = "du/dt = a0";
  std::string species;
  std::string doubling = "du/dt = b40; b0 = u";
  for (int i = 0; i < 200; ++i) chain += "; a" + std::to_string(i) + " = 1 + a" + std::to_string(i + 1);
  for (int i = 0; i < 9; ++i) species += "ds" + std::to_string(i) + "/dt = 0\n";
  for (int i = 0; i < 40; ++i)
    doubling += "; b" + std::to_string(i + 1) + " = b" + std::to_string(i) + "*sin(b" + std::to_string(i) + ")";
  EXPECT_THAT(fault_in("du/dt = " + repeated("(", 5000)),
              HasSubstr("column 73: the formula nests deeper than the limit of 64"));
  EXPECT_THAT(fault_in("du/dt = " + repeated("-", 5000) + "u"), HasSubstr("limit of 64"));
  EXPECT_THAT(fault_in("du/dt = " + repeated("u^", 5000) + "u"), HasSubstr("limit of 64"));
  EXPECT_THAT(fault_in("du/dt = " + repeated("u?1:", 4000) + "u"), HasSubstr("limit of 64"));
  EXPECT_THAT(fault_in(chain), HasSubstr("limit of 64"));
  EXPECT_THAT(fault_in("du/dt = " + repeated("u+", 5'000'000)),
              HasSubstr("column 20001: the text is longer than the limit of 20000"));
  EXPECT_THAT(fault_in("du/dt = " + repeated("u+", 5000) + "u"), HasSubstr("limit of 3000 terms"));
  EXPECT_THAT(fault_in("du/dt = " + repeated("dx(", 30) + "u" + repeated(")", 30)), HasSubstr("limit of 10 cells"));
  EXPECT_THAT(fault_in("du/dt = " + repeated("lap(", 10) + "u" + repeated(")", 10)), HasSubstr("limit"));
  EXPECT_THAT(fault_in(species), HasSubstr("line 9, column 1: there are more species than the limit of 8"));
  // Written out, it would have 2^40 terms.
  EXPECT_EQ(fault_in(doubling), "");
}

TEST(ReactionLanguage, AParameterLivesInTheText) {
  Scene scene =
      reaction_on({8, 1, 1}, "du/dt = a*u + b\r\na = 1.50 # rate\r\nb = -2\r\npattern calm: a = 0, b = 1e-3\r\n");
  scene.set("a", "0.25");
  EXPECT_EQ(scene.parameters.word("equations"),
            "du/dt = a*u + b\na = 0.25 # rate\nb = -2\npattern calm: a = 0, b = 1e-3\n");
  EXPECT_EQ(scene.parameters.word("pattern"), "custom");
  scene.set("pattern", "Calm");
  EXPECT_EQ(scene.parameters.number("b"), 1e-3);
  EXPECT_THAT(scene.parameters.word("equations"), HasSubstr("a = 0 # rate\nb = 0.001\n"));
  EXPECT_THAT(format_scene(scene, "."), testing::Not(HasSubstr("\npattern = ")));
  EXPECT_THAT(refusal([&] { scene.set("A", "1"); }), HasSubstr("Did you mean 'a'?"));

  // A scene may set a parameter apart from the text, in any order.
  const Scene read = parse_scene(
      "simulation = 'reaction'\n[parameters]\nk = 3\nw.order = 0.5\nequations = '''\ndw/dt = k\nk = 1'''", "s.toml");
  EXPECT_EQ(read.parameters.word("equations"), "dw/dt = k\nk = 3");
  EXPECT_EQ(read.view.layers.at(0).settings.word("source"), "w");
  EXPECT_THAT(refusal([] { parse_scene("simulation = 'reaction'\n[parameters]\nequations = 'dw/dt = k'", "s.toml"); }),
              HasSubstr("s.toml:3: equations, line 1, column 9: unknown name 'k'"));
}

TEST(ReactionLanguage, AnyTextSurvivesASavedScene) {
  const std::string equations = "\ndu/dt = 0" + repeated(" + 0.5", 300) + " # \"\"\" ''' \\ [view]\t\x01\n#\"";
  Scene scene = reaction_on({8, 1, 1}, equations);
  scene.edits.push_back({3, "equations", equations + "\nα = 2"});
  scene.edits.push_back({4, "α", 3.0});
  const Scene read = parse_scene(format_scene(scene, "."), "s.toml");
  EXPECT_EQ(read.parameters.word("equations"), equations);
  EXPECT_EQ(read.edits, scene.edits);
}

TEST(ReactionLanguage, NoiseIsSeededUniformAndIndependent) {
  Executor cpu(Backend::Cpu);
  Scene scene =
      reaction_on({200, 200, 1}, "du/dt = 0; dv/dt = 0; dw/dt = normal()/sqrt(dt); u(0) = noise(); v(0) = noise() - u",
                  {{"time_step", 0.25}});
  dynascope::Run run(cpu, scene);
  run.advance(16);
  EXPECT_NEAR(run.metric("u_mean"), 0.5, 0.006);
  EXPECT_NEAR(run.metric("u_deviation"), std::sqrt(1.0 / 12), 0.003);
  EXPECT_NEAR(run.metric("v_deviation"), std::sqrt(2.0 / 12), 0.005);
  // A Wiener process, at t = 4.
  EXPECT_NEAR(run.metric("w_deviation"), 2, 0.03);
  EXPECT_EQ(values_of(dynascope::Run(cpu, scene), "u"), values_of(run, "u"));
  scene.seed = 2;
  EXPECT_NE(values_of(dynascope::Run(cpu, scene), "u"), values_of(run, "u"));
}

}  // namespace
}  // namespace dynascope
