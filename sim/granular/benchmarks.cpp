#include "sim/core/registry.h"
#include "sim/core/timing.h"
#include "sim/granular/granular.h"

namespace dynascope::granular {
namespace {

constexpr double kDiameter = 0.003;
constexpr double kLayers = 20;

// A layer 20 grains deep that flows down a periodic slope.
std::vector<Measurement> incline(Executor& executor, Index count, const std::string& shape) {
  const bool is_round = shape == "sphere";
  const double width = kDiameter * std::sqrt(static_cast<double>(count) / (1.13 * kLayers));
  // Soft grains settle in few steps. They are then stiffened, a little at a time.
  Run run(executor, scene_with("granular", {{"periodic", "xy"},
                                            {"width", width},
                                            {"depth", width},
                                            {"height", (is_round ? 2.1 : 3.3) * kLayers * kDiameter},
                                            {"count", count},
                                            {"feed", "once"},
                                            {"grain.shape", shape},
                                            {"grain.diameter", kDiameter},
                                            {"grain.young", 1e6},
                                            {"grain.friction", is_round ? 0.3 : 0.2},
                                            {"wall.friction", 1.0},
                                            {"wall.rolling", 0.5},
                                            {"grain.restitution", 0.3}}));
  run.advance_to({.time = 0.2});
  run.edit("slope", 24.0);
  run.advance_to({.time = 0.3});
  for (const double young : {2e6, 4e6, 7e6, 1e7}) {
    run.edit("grain.young", young);
    run.advance(300);
  }
  const double rate = sustained_step_rate(run, 5);
  const double present = run.metric("present");
  return {{"rate", rate * present / 1e6, "M grain-steps/s"},
          {"steps", rate, "steps/s"},
          {"memory", static_cast<double>(executor.allocated_bytes()) / present, "bytes/grain"},
          {"solid fraction", run.metric("packing_fraction"), ""},
          {"contacts per grain", run.metric("coordination"), ""},
          {"root mean square speed", std::sqrt(2 * run.metric("kinetic_energy") / run.metric("mass")), "m/s"},
          {"grains gone", static_cast<double>(count) - present, ""}};
}

}  // namespace

std::vector<Benchmark> benchmarks() {
  return {{"spheres-4m", [](Executor& executor) { return incline(executor, 4'000'000, "sphere"); }, true},
          {"spheres-50k", [](Executor& executor) { return incline(executor, 50'000, "sphere"); }, true},
          {"dodecahedra-1m", [](Executor& executor) { return incline(executor, 1'000'000, "dodecahedron"); }, true},
          {"spheres-32k-cpu", [](Executor& /*chosen*/) {
             Executor cpu(Backend::Cpu);
             return incline(cpu, 32'000, "sphere");
           }}};
}

}  // namespace dynascope::granular
