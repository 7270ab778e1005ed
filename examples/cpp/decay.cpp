// Writes a wave into a diffusing field, and compares its decay with the exact one.
#include <cmath>
#include <cstdio>
#include <numbers>
#include <vector>

#include "sim/script/scripted_run.h"

int main() try {
  using namespace dynascope;
  constexpr int kCells = 128;
  SceneDraft draft("reaction");
  draft.set({{"equations", "du/dt = lap(u)"},
             {"dimensions", "1"},
             {"size", "[1, 1, 1]"},
             {"resolution", std::to_string(kCells)}});
  ScriptedRun run(draft.scene(), {backend_named("auto")});

  constexpr double kWavenumber = 2 * std::numbers::pi;
  std::vector<double> wave(kCells);
  for (int i = 0; i < kCells; ++i) wave[i] = std::cos(kWavenumber * i / kCells);
  run.write("u", {wave.data(), NumberType::Float64, {kCells}});
  run.advance_to({.time = 0.02});

  std::vector<float> after(kCells);
  run.read("u").download(after.data());
  const double exact = std::exp(-kWavenumber * kWavenumber * run.run().clock().time());
  std::printf("The amplitude is %.4f, and the exact one %.4f.\n", after[0], exact);
  return std::abs(after[0] - exact) < 1e-3 ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
