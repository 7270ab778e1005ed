// Seeded fuzzing of the parsers of formulas. This program is built with the address and undefined-behaviour sanitizers.
#include <gtest/gtest.h>

#include <random>

#include "kernels/reaction/discretise.h"
#include "kernels/reaction/program.h"
#include "sim/models/reaction/ready.h"

// Looking for leaks needs ptrace, which containers may forbid.
extern "C" const char* __asan_default_options() { return "detect_leaks=0"; }  // NOLINT(readability-identifier-naming)

namespace dynascope::reaction {
namespace {

constexpr int kTrials = 6000;

std::string mutated(std::string text, const std::vector<std::string>& words, std::mt19937& random) {
  for (unsigned changes = 1 + random() % 3; changes > 0; --changes) {
    const std::size_t at = random() % (text.size() + 1);
    const std::string& word = words[random() % words.size()];
    switch (random() % 8) {
      case 0: text.erase(at, random() % 12); break;
      case 1: text.insert(at, 1, static_cast<char>(random())); break;
      case 2: text.insert(at, text.substr(random() % (text.size() + 1), random() % 40)); break;
      case 3: text.resize(at); break;
      case 4:
        for (unsigned count = random() % 100; count > 0; --count) text.insert(at, word);
        break;
      default: text.insert(std::min(text.find(' ', at), text.size()), word);
    }
  }
  return text;
}

// Returns whether the text is accepted. A refusal must have a place, unless it comes from a limit of the grid's.
bool is_accepted(const std::string& text, std::mt19937& random) {
  std::optional<Model> model;
  try {
    model = parse_model(text);
  } catch (const TextError& error) {
    EXPECT_LE(error.at, text.size());
    return false;
  }
  try {
    const int species = static_cast<int>(model->species.size());
    Discretiser discretiser(model->system.formulas, {static_cast<int>(1 + random() % 3), random() % 4 == 0,
                                                     random() % 2 == 0 ? species : kNoNode, 1});
    std::vector<int> outputs;
    for (const Equation& equation : model->system.equations)
      outputs.push_back(discretiser.discretise(equation.formula));
    const Program program(discretiser.graph(), outputs);
    EXPECT_EQ(std::ssize(program.uniforms(Variables(variable::kParameter + model->parameters.size(), 0.5))),
              program.first_tap());
    for (const Instruction& instruction : program.code()) {
      for (const int operand : instruction.operands) EXPECT_TRUE(operand >= 0 && operand < program.values());
    }
    EXPECT_EQ(model->initial_state_signature().empty(), model->starts.empty());
  } catch (const InputError& error) {
    EXPECT_NE(std::string(error.what()).find("limit"), std::string::npos) << error.what();
  }
  return true;
}

TEST(Fuzz, Equations) {
  const std::vector<std::string> seeds = {
      "du/dt = D * lap( u ) - u * v ^2 + F * (1 - u)\ndv/dt = w ; w = u * v ; u(0) = noise() ; F = 0.04 in [0, 1] # "
      "feed\nD = 1",
      "c' = ∇²(c³ − c ) + (x < 2 && t >= 1 ? atan2(y, c ) : shift(c , 1, 0, -2))\npattern a b: k = 1, k = -2\nk = 3",
      "next(a) = div_grad(1 + a , a ) + dx( a )\nexact(a) = mittag_leffler(order(a), -t) * gamma(1.5e0 )"};
  const std::vector<std::string> words = {
      "(",  ")",    ",",         "\n", ";",         "=",          "-",        "^",    "?",    ":",    "'",
      "[",  "]",    "#",         "∂",  "∇²",        "²",          "\xCE",     " in ", "1e30", "lap(", "*2",
      "+x", "^-64", "+normal()", "*h", "+bilap(y)", "\npattern ", "\nexact(", "/dt",  "(0)",  "*0",   "||1"};
  std::mt19937 random(1);
  int accepted = 0;
  for (int trial = 0; trial < kTrials; ++trial) {
    const std::string text = mutated(seeds[trial % seeds.size()], words, random);
    SCOPED_TRACE(text);
    accepted += is_accepted(text, random) ? 1 : 0;
  }
  EXPECT_GT(accepted, kTrials / 30);
  EXPECT_LT(accepted, kTrials / 2);
}

TEST(Fuzz, ReadyFormulas) {
  const std::string seed =
      "const float4 q = 1/2 , r = (float4)(k * a_ne ); /* c */ b = fmax( b , -q ); // d\ndelta_a += laplacian_a * "
      "x_pos - r ;";
  const std::vector<std::string> words = {"(",   ")", ",",       ";",      "=",      "/",     "/*",       "//", ".",
                                          "1e-", "f", "float4 ", "+a_u10", "+b_s99", "*2.0f", "+delta_b", "?",  ":"};
  std::mt19937 random(2);
  int accepted = 0;
  for (int trial = 0; trial < kTrials; ++trial) {
    const ReadyPattern pattern{
        .chemicals = 2, .parameters = {{"k", 1}}, .formula = mutated(seed, words, random), .cells = {8, 8, 1}};
    SCOPED_TRACE(pattern.formula);
    try {
      accepted += is_accepted(pattern.equations(), random) ? 1 : 0;
    } catch (const InputError& error) {
      EXPECT_NE(std::string(error.what()).find("not supported"), std::string::npos) << error.what();
    }
  }
  EXPECT_GT(accepted, kTrials / 30);
}

}  // namespace
}  // namespace dynascope::reaction
