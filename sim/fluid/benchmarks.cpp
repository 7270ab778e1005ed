#include <fmt/format.h>

#include "sim/core/registry.h"
#include "sim/core/timing.h"
#include "sim/fluid/fluid.h"

namespace dynascope::fluid {
namespace {

// Each update reads and writes 19 floats.
constexpr double kBytesMovedPerUpdate = 152;

std::vector<Measurement> measure(Executor& executor, const Scene& scene) {
  const double bandwidth = copy_bandwidth(executor);
  const double cells = std::pow(scene.parameters.integer("resolution"), 3);
  Run run(executor, scene);
  const double updates = cells * sustained_step_rate(run);
  return {{"rate", updates / 1e6, "MLUPS"},
          {"share of copy bandwidth", 100 * updates * kBytesMovedPerUpdate / bandwidth, "%"},
          {"copy bandwidth", bandwidth / 1e9, "GB/s"},
          {"memory", static_cast<double>(executor.allocated_bytes()) / cells, "bytes/cell"}};
}

// A decaying vortex, so that the data are those of a real flow.
std::vector<Measurement> periodic_box(Executor& executor, Index side) {
  return measure(executor, preset_with("fluid/cavity", {{"dimensions", Index{3}},
                                                        {"resolution", side},
                                                        {"boundary.x", "periodic"},
                                                        {"boundary.y", "periodic"},
                                                        {"boundary.z", "periodic"},
                                                        {"start", "vortex"},
                                                        {"collision", "bgk"},
                                                        {"reynolds", 2000.0}}));
}

}  // namespace

std::vector<Benchmark> benchmarks() {
  return {
      {"periodic-256", [](Executor& executor) { return periodic_box(executor, 256); }},
      {"periodic-512", [](Executor& executor) { return periodic_box(executor, 512); }, true},
      {"periodic-256-cpu",
       [](Executor& /*gpu*/) {
         Executor cpu(Backend::Cpu);
         return periodic_box(cpu, 256);
       },
       true},
      {"tunnel-256",
       [](Executor& executor) {
         return measure(executor,
                        preset_with("fluid/wind-tunnel", {{"size", Double3{2, 2, 2}}, {"resolution", Index{256}}}));
       }},
  };
}

}  // namespace dynascope::fluid
