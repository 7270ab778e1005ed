#include "benchmarks/benchmark.h"
#include "benchmarks/timing.h"
#include "kernels/graph/components.h"
#include "kernels/vasculature/blood.h"
#include "sim/models/angiogenesis/coupled.h"
#include "sim/models/angiogenesis/initial_condition.h"
#include "sim/scene/registry.h"
#include "validation/angiogenesis/random_graph.h"

namespace dynascope::angiogenesis {
namespace {

using namespace vasculature;

// The preset, with traces of both drugs throughout, so that every part is at work and the tumour still grows. The time
// includes setting up.
std::vector<Measurement> whole_model(Executor& executor) {
  const Scene scene =
      preset_with("angiogenesis/vascular-tumour",
                  {{"resolution", Index{256}},
                   {"schedule", "0 d antiangiogenic 0.01 mg/kg\n0 d cytotoxic 0.02 mg/kg every 3 d 10 times"}});
  std::optional<Run> run;
  std::size_t bytes = 0;
  const double seconds = seconds_taken([&] {
    for (run.emplace(executor, scene); !run->reached({.time = 30}); run->advance(1))
      bytes = std::max(bytes, executor.allocated_bytes());
    executor.wait();
  });
  return {{"time", seconds, "s"},
          {"memory", static_cast<double>(bytes) / std::pow(256, 3), "bytes/cell"},
          {"steps", static_cast<double>(run->clock().step), ""},
          {"segments at the end", run->metric("segments"), ""},
          {"tumour at the end", run->metric("tumour_volume"), "mm³"}};
}

// Every radius changes by up to 5%, and 1% more segments each close a loop between two nodes that were near.
void disturb(Network& network, std::uint64_t seed) {
  NetworkBuilder plan{network.nodes.to_host(), network.tubes.to_host()};
  const auto count = static_cast<int>(plan.tubes.size());
  std::vector<int> degrees(plan.nodes.size());
  for (int i = 0; i < count; ++i) {
    plan.tubes[i].radius *= 0.95F + 0.1F * draw(seed, Stream::RandomEdge, 0, i).uniform(0);
    ++degrees[plan.tubes[i].ends.from];
    ++degrees[plan.tubes[i].ends.to];
  }
  for (int trial = 0; std::ssize(plan.tubes) < count + count / 100; ++trial) {
    const auto i = static_cast<int>(draw(seed, Stream::RandomEdge, 1, trial).precise(0) * (count - 1));
    const int from = plan.tubes[i].ends.to;
    const int to = plan.tubes[i + 1].ends.to;
    const float gap = length(plan.nodes[from].position - plan.nodes[to].position);
    if (gap > 0 && gap < 200 && ++degrees[from] <= 8 && ++degrees[to] <= 8) plan.add_tube(from, to, 4, kNone);
  }
  network.executor.upload(network.tubes.resize(std::ssize(plan.tubes)), plan.tubes.data(),
                          plan.tubes.size() * sizeof(Tube));
}

// The hard case: each segment is a whole vessel, so there are few chains to collapse. The time covers linking the
// graph again, the viscosities, the solve and the red cells.
std::vector<Measurement> flow(Executor& executor) {
  Network network(executor, capillary_bed({{86, 86, 86}, {8600, 8600, 8600}, 4, 60, 15, false}, 1));
  const auto segments = static_cast<double>(network.tubes.count);
  Blood blood(network);
  const BloodParameters params{.tolerance = 1e-8};
  const double cold = seconds_taken([&] { blood.update(params); });
  std::vector<double> times;
  std::vector<double> iterations;
  double imbalance = 0;
  for (int round = 1; round <= 5; ++round) {
    disturb(network, round);
    times.push_back(seconds_taken([&] {
      network.rebuild_topology();
      blood.update(params);
    }));
    iterations.push_back(blood.balance().iterations);
    imbalance = std::max(imbalance, blood.balance().imbalance / blood.balance().through);
  }
  return {{"time", 1e3 * median(times), "ms"},
          {"segments", segments, ""},
          {"iterations", median(iterations), ""},
          {"imbalance of all nodes over the inflow", imbalance, ""},
          {"time from a cold start", 1e3 * cold, "ms"},
          {"memory", static_cast<double>(executor.allocated_bytes()) / segments, "bytes/segment"}};
}

// Uniformly random edges, so no read is near the last.
std::vector<Measurement> components(Executor& executor) {
  const analysis::Graph graph = analysis::random_graph(10'000'000, 60'000'000, 1);
  const Buffer<Segment> edges(executor, graph.edges);
  const Buffer<int> labels(executor, graph.nodes);
  std::vector<double> times(7);
  for (double& time : times) {
    time = seconds_taken([&] {
      graph::label_components(executor, graph.nodes, edges.data(), edges.size(), labels.data());
      executor.wait();
    });
  }
  std::vector<int> expected;
  const double peer = seconds_taken([&] { expected = analysis::components_by_boost(graph); });
  if (labels.to_host() != expected) throw std::logic_error("the components differ from Boost.Graph's");
  return {{"time", 1e3 * median(times), "ms"}, {"time of Boost's disjoint sets, on one core", 1e3 * peer, "ms"}};
}

}  // namespace

std::vector<Benchmark> coupled_benchmarks() {
  return {{"coupled-256-month", whole_model, true}, {"flow-1m", flow}, {"components-10m", components}};
}

}  // namespace dynascope::angiogenesis
