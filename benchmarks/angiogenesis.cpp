#include <algorithm>

#include "benchmarks/benchmark.h"
#include "benchmarks/timing.h"
#include "sim/models/angiogenesis/angiogenesis.h"
#include "sim/scene/registry.h"

namespace dynascope::angiogenesis {
namespace {

constexpr const char* kTextbook = "angiogenesis/anderson-chaplain";

std::vector<Measurement> continuum(Executor& executor) {
  // Each update reads and writes three floats.
  constexpr double kBytesMovedPerUpdate = 24;
  constexpr Index kSide = 512;
  const double cells = std::pow(kSide, 3);
  const Scene scene = preset_with(kTextbook, {{"dimensions", Index{3}}, {"resolution", kSide}});
  const double bandwidth = copy_bandwidth(executor);
  Run run(executor, scene);
  const double updates = cells * sustained_step_rate(run);
  std::vector<Measurement> rows = {{"rate", updates / 1e9, "G updates/s"},
                                   {"share of copy bandwidth", 100 * updates * kBytesMovedPerUpdate / bandwidth, "%"},
                                   {"memory", static_cast<double>(executor.allocated_bytes()) / cells, "bytes/cell"}};
  if (executor.on_gpu()) {
    Executor cpu(Backend::Cpu);
    Run on_cpu(cpu, scene);
    const double cpu_updates = cells * sustained_step_rate(on_cpu, 5);
    rows.push_back({"rate on the CPU", cpu_updates / 1e9, "G updates/s"});
    rows.push_back({"CPU threads", static_cast<double>(cpu.threads()), ""});
    rows.push_back({"ratio to the CPU", updates / cpu_updates, ""});
  }
  return rows;
}

// Textbook values and all rules, under which tips stay alive for the whole month. The time includes setting up.
std::vector<Measurement> month(Executor& executor) {
  const Scene scene =
      preset_with(kTextbook, {{"model", "hybrid"}, {"dimensions", Index{3}}, {"resolution", Index{201}}});
  std::vector<double> times(5);
  Index steps = 0;
  double bytes = 0;
  for (double& time : times) {
    time = seconds_taken([&] {
      Run run(executor, scene);
      run.advance_to({.time = 30});
      steps = run.clock().step;
      bytes = static_cast<double>(executor.allocated_bytes());
    });
  }
  return {{"time", median(times), "s"},
          {"steps", static_cast<double>(steps), ""},
          {"memory", bytes / std::pow(201, 3), "bytes/cell"}};
}

// All rules, with a near tumour and quick branching to make up for fusions. The range of live tips is reported.
std::vector<Measurement> many_tips(Executor& executor) {
  constexpr Index kSteps = 100;
  Run run(executor, preset_with(kTextbook, {{"model", "hybrid"},
                                            {"dimensions", Index{3}},
                                            {"resolution", Index{512}},
                                            {"parent_vessels", Index{130}},
                                            {"sprouts", Index{130}},
                                            {"haptotaxis", 0.0},
                                            {"tumour.position", Double3{1200, 0, 0}},
                                            {"branching_age", 0.05},
                                            {"branching", 1.5}}));
  run.advance(kSteps);
  std::vector<double> tips = {run.metric("tips")};
  std::vector<double> rates(5);
  for (double& rate : rates) {
    rate = kSteps / seconds_taken([&] { run.advance(kSteps); });
    tips.push_back(run.metric("tips"));
  }
  return {{"rate", median(rates), "steps/s"},
          {"fewest live tips", std::ranges::min(tips), ""},
          {"most live tips", std::ranges::max(tips), ""},
          {"memory", static_cast<double>(executor.allocated_bytes()) / std::pow(512, 3), "bytes/cell"}};
}

}  // namespace

std::vector<Benchmark> benchmarks() {
  return {{"continuum-512", continuum}, {"hybrid-201-month", month}, {"hybrid-512-tips", many_tips}};
}

}  // namespace dynascope::angiogenesis
