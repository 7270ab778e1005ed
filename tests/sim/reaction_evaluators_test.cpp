// Built-in kernels, compiled or vectorised formulas, and temporal blocking, all against single interpreted steps on the
// CPU.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <random>

#include "kernels/core/runtime_module.h"
#include "kernels/reaction/cuda_source.h"
#include "kernels/reaction/discretise.h"
#include "sim/formats/image/picture_files.h"
#include "sim/models/reaction/model.h"
#include "tests/support/backends.h"
#include "tests/support/files.h"
#include "tests/support/reactions.h"

namespace dynascope {
namespace {

const std::string kGrayScott = R"(du/dt = Du*lap(u) - u*v^2 + F*(1 - u); dv/dt = Dv*lap(v) + u*v^2 - (F + k)*v
v(0) = 0.4*noise(); u(0) = 1 - v*noise(); F = 0.04; k = 0.06; Du = 0.1; Dv = 0.05)";

class Evaluators : public OnEachBackend {
 protected:
  // Returns the means of evaluation and the steps in a pass.
  std::pair<std::string, int> expect_same_bits(Scene scene, const char* evaluator = "typed", Index steps = 83) {
    scene.parameters.set("evaluator", evaluator);
    dynascope::Run fast(executor(), scene);
    const std::string at_start = fast.state_hash();
    fast.advance(steps);
    EXPECT_TRUE(fast.check_health()) << fast.fault().value_or("");
    EXPECT_NE(fast.state_hash(), at_start);
    Executor cpu(Backend::Cpu);
    scene.parameters.set("evaluator", "plain");
    dynascope::Run plain(cpu, scene);
    plain.advance(steps);
    EXPECT_EQ(fast.state_hash(), plain.state_hash()) << scene.parameters.word("equations") << "\n"
                                                     << derived_row(fast, "Grid");
    return {derived_row(fast, "Kernel"), std::stoi(derived_row(fast, "Steps in a pass"))};
  }
  [[nodiscard]] static const char* typed_means() { return GetParam() == Backend::Cuda ? "compiled" : "vectorised"; }
};
ON_EACH_BACKEND(Evaluators);

TEST_P(Evaluators, GrayScottIsBuiltInAndFusedOnAnyGrid) {
  for (const Int3 cells : {Int3{8, 8, 1},
                           {9, 31, 1},
                           {240, 37, 1},
                           {225, 18, 1},
                           {4500, 9, 1},
                           {5, 4, 6},
                           {61, 27, 9},
                           {58, 50, 12},
                           {300, 5, 7}}) {
    for (const char* boundary : {"periodic", "no-flux"}) {
      for (const char* evaluator : {"auto", "typed"}) {
        const auto [implementation, steps] = expect_same_bits(
            reaction_on(cells, kGrayScott, {{"boundary", boundary}, {"scheme", "euler"}}), evaluator, 51);
        EXPECT_EQ(implementation, evaluator[0] == 'a' ? "built in" : typed_means());
        EXPECT_GT(steps, 1);
      }
    }
  }
}

TEST_P(Evaluators, TheLongestPassesAreExactToo) {
  Scene scene =
      reaction_on({520, 512 * executor().threads(), 1}, kGrayScott, {{"time_step", 1.0}, {"boundary", "no-flux"}});
  if (GetParam() == Backend::Cuda) scene = reaction_on({520, 600, 1}, kGrayScott, {{"time_step", 1.0}});
  dynascope::Run fused(executor(), scene);
  dynascope::Run single(executor(), scene);
  fused.advance(120);
  for (int step = 0; step < 120; ++step) single.advance(1);
  EXPECT_EQ(derived_row(fused, "Steps in a pass"), GetParam() == Backend::Cuda ? "8" : "20");
  EXPECT_EQ(fused.state_hash(), single.state_hash());
}

TEST_P(Evaluators, ValuesThatUnderflowAreFlushedAlike) {
  const std::string fading =
      "du/dt = 0.1*lap(u) - u*v^2 + 0.04*(1 - u); dv/dt = 0.05*lap(v) + u*v^2 - 0.3*v; u(0) = 1; v(0) = "
      "1e-28*noise()^8";
  expect_same_bits(reaction_on({64, 40, 1}, fading, {{"time_step", 1.0}}), "auto", 64);
  dynascope::Run run(executor(), reaction_on({64, 40, 1}, fading, {{"time_step", 1.0}}));
  run.advance(400);
  EXPECT_THAT(values_of(run, "v"), testing::Each(testing::AnyOf(0.0, testing::Ge(FLT_MIN))));
}

TEST_P(Evaluators, FusedPassesTakeMapsPositionsAndManySpecies) {
  const std::string placed =
      "du/dt = div_grad(0.1 + 0.001*x + 0.002*y + 0.003*z, u) + 0.01*noise(x/3, y/3, z) - 0.1*u; u(0) = noise()";
  const Changes::value_type euler{"scheme", "euler"};
  std::string ring;
  for (int i = 0; i < 8; ++i)
    ring += fmt::format("ds{0}/dt = 0.1*lap(s{0}) + 0.1*(s{1} - s{0}); s{0}(0) = noise()\n", i, (i + 1) % 8);
  for (const Int3 cells : {Int3{131, 21, 1}, {35, 29, 10}}) {
    for (const char* boundary : {"periodic", "no-flux"}) {
      EXPECT_GT(
          expect_same_bits(reaction_on(cells, kGrayScott, {{"boundary", boundary}, {"map.on", true}, euler})).second,
          1);
      EXPECT_GT(expect_same_bits(reaction_on(cells, kGrayScott, {{"boundary", boundary}, {"precision", "fp64"}, euler}))
                    .second,
                1);
      expect_same_bits(reaction_on(cells, placed, {{"boundary", boundary}, euler}));
    }
    expect_same_bits(reaction_on(cells, ring, {euler}), "typed", 21);
  }
}

TEST_P(Evaluators, EverySchemeBoundaryAndStencil) {
  const std::string wide =
      R"(du/dt = 0.1*lap(u) - 0.01*bilap(u) + 0.05*dx(v) - 0.03*dy(u) + 0.02*dz(u) + 0.01*normal() - 0.1*u
dv/dt = 0.05*lap(v + u^2/9) + 0.1*sin(t + x)*exp(-u^2) - 0.1*v; u(0) = noise(); v(0) = cos(y + z))";
  const Changes mixed = {{"u.x_low", "fixed"},
                         {"u.x_low_value", 0.3},
                         {"v.y_high", "fixed"},
                         {"v.y_high_value", -1.0},
                         {"u.z_low", "no-flux"}};
  for (const Int3 cells : {Int3{45, 1, 1}, {70, 9, 1}, {9, 7, 5}}) {
    for (const char* scheme : {"euler", "rk4", "implicit"}) {
      Changes changes = mixed;
      changes.insert(changes.end(), {{"scheme", scheme}, {"precision", scheme[0] == 'r' ? "fp64" : "fp32"}});
      expect_same_bits(reaction_on(cells, wide, changes), "typed", 19);
    }
    expect_same_bits(
        reaction_on(cells, kGrayScott,
                    {{"boundary", "fixed"}, {"boundary_value", 0.2}, {"points", "nodes"}, {"stencil", "isotropic"}}));
    expect_same_bits(
        reaction_on(cells, "dc/dt = lap(c^3 - c - lap(c)); c(0) = noise() - 0.5", {{"boundary", "no-flux"}}));
    expect_same_bits(reaction_on(cells, kGrayScott, {{"boundary", "no-flux"}, {"stencil", "isotropic"}}));
    expect_same_bits(reaction_on(cells, kGrayScott, {{"v.order", 0.7}, {"scheme", "implicit"}}));
    expect_same_bits(reaction_on(cells, kGrayScott, {{"order", 0.8}, {"history", "full"}}));
  }
}

TEST_P(Evaluators, Masks) {
  const TemporaryFolder folder;
  Picture blots{20, 12};
  std::mt19937 random(2);
  for (int i = 0; i < 20 * 12; ++i) blots.rgb.insert(blots.rgb.end(), 3, random() % 4 == 0 ? 0 : 255);
  write_png(folder / "blots.png", blots);
  for (const Int3 cells : {Int3{120, 72, 1}, {20, 12, 6}}) {
    for (const char* scheme : {"euler", "implicit"}) {
      Scene scene =
          reaction_on(cells, kGrayScott,
                      {{"mask_keeps", "outside"}, {"u.wall", "fixed"}, {"u.wall_value", 0.9}, {"scheme", scheme}});
      scene.set_input(folder / "blots.png");
      expect_same_bits(scene, "typed", 27);
    }
  }
}

std::string random_formula(std::mt19937& random, int depth) {
  static const std::vector<std::string> leaves = {"u", "v", "u", "v", "p", "0.7", "x/9", "lap(u)", "lap(v)"};
  static const std::vector<std::string> forms = {"({} + {})",
                                                 "({} - {})",
                                                 "({}*{})",
                                                 "(p*{} + {})",
                                                 "({} - p*{})",
                                                 "({}/(2 + abs({})))",
                                                 "min({}, -{})",
                                                 "max({}, {})",
                                                 "({} < {})",
                                                 "atan2({}, {})",
                                                 "(tanh({})*cos({}))",
                                                 "if({} >= 0.5, {}, 1)",
                                                 "hypot({}, {})",
                                                 "log(2 + abs({}))^sin({})",
                                                 "(exp(-abs({})) + floor({}))"};
  if (depth == 0) return leaves[random() % leaves.size()];
  const std::string& form = forms[random() % 2 == 0 ? random() % 5 : random() % forms.size()];
  const std::string first = random_formula(random, depth - 1);
  return fmt::format(fmt::runtime(form), first, random_formula(random, static_cast<int>(random() % depth)));
}

TEST_P(Evaluators, RandomFormulas) {
  std::mt19937 random(5);
  for (int trial = 0; trial < (GetParam() == Backend::Cuda ? 12 : 150); ++trial) {
    const std::string first = random_formula(random, 4);
    const std::string equations =
        fmt::format("du/dt = clamp({}, -1, 1); dv/dt = clamp({}, -1, 1); u(0) = noise(); v(0) = noise(); p = 0.3",
                    first, random_formula(random, 3));
    expect_same_bits(
        reaction_on({37, 10, 1}, equations,
                    {{"time_step", 0.01}, {"boundary", "no-flux"}, {"precision", trial % 3 == 0 ? "fp64" : "fp32"}}),
        "typed", 17);
  }
}

// This needs NVRTC, but no GPU.
TEST(GeneratedCuda, CompilesAndHoldsNothingThatWasTyped) {
  using namespace reaction;
  const Model model =
      parse_model("dsecret/dt = hidden*lap(secret) + 1234.5678*exp(x)*noise(y) # system(\"\")\nhidden = 8765");
  for (const int dimensions : {2, 3}) {
    Discretiser discretiser(model.system.formulas, {.dimensions = dimensions});
    const int output = discretiser.discretise(model.system.equations[0].formula);
    const Program program(discretiser.graph(), {&output, 1});
    const FieldGrid grid{{{64, 64, dimensions == 3 ? 64 : 1}, dimensions}};
    const std::string source = cuda_source(program, grid, march_shape(program, grid));
    EXPECT_THAT(source, testing::HasSubstr("March<"));
    for (const char* typed : {"secret", "hidden", "1234", "8765", "system"})
      EXPECT_EQ(source.find(typed), std::string::npos) << typed;
    if (!has_runtime_compiler(90)) GTEST_SKIP() << "there is no NVRTC";
    EXPECT_FALSE(compile_cuda_source(cuda_source(program, grid, std::nullopt), 90).empty());
    for (const Precision precision : {Precision::Single, Precision::Double}) {
      if (dimensions == 3) break;
      EXPECT_FALSE(compile_cuda_source(resident_source(program, {grid.layout, precision}, 32), 75).empty());
    }
    EXPECT_THAT(compile_cuda_source(source, 75), testing::StartsWith("\x7f"
                                                                     "ELF"));
  }
}

}  // namespace
}  // namespace dynascope
