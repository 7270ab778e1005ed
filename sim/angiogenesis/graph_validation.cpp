// Measures of a network that can be checked by hand, and of random graphs against Boost.Graph.
#include <numeric>

#include "kernels/graph/components.h"
#include "sim/analysis/boost_peer.h"
#include "sim/analysis/random_graph.h"
#include "sim/angiogenesis/coupled.h"
#include "sim/core/registry.h"
#include "sim/core/run.h"
#include "sim/io/columns.h"

namespace dynascope::angiogenesis {
namespace {

using namespace analysis;

Scene scene_of(const std::string& tables, Index resolution) {
  Scene scene = preset_with("angiogenesis/perfusion", {{"resolution", resolution}, {"flow.separation", false}});
  scene.input = Input{"by-hand.csv", hash_bytes(tables), std::make_shared<const std::string>(tables)};
  return scene;
}

// From the inlet a, 100 µm to b; two ways of 100 µm, by c and e, to d; and 100 µm to the outlet f. A twig of 30 µm
// leaves d, and a loose segment of 40 µm lies apart.
std::vector<Check> diamond(Executor& executor) {
  Run run(executor,
          scene_of("id,x,y,boundary_pressure\na,0,0,40\nb,100,0,\nc,140,30,\nd,180,0,\ne,140,-30,\nf,280,0,20\n"
                   "g,180,-30,\nh,0,60,\ni,40,60,\n"
                   "from,to,radius\na,b,5\nb,c,5\nc,d,5\nb,e,5\ne,d,5\nd,f,5\nd,g,5\nh,i,5\n",
                   32));
  const auto is = [&](const char* metric, double reference) {
    return Check{metric, run.metric(metric), reference, 3e-5 * reference};
  };
  const double flow = 20 * 133.322 * M_PI * 625 / (8 * 1.2e-3 * 5.8724 * 250);
  const Features graph = run.simulation().features("graph");
  const auto at_b = find_column(graph.point_columns, "node_betweenness")->values[1];
  // Of the 21 pairs of its 7 ends and junctions, b lies between a and each of d, f and g.
  return {is("vessel_length", 470),      is("junctions", 2),
          is("end_points", 3),           is("loops", 1),
          is("components", 2),           is("branch_length", 470.0 / 6),
          is("tortuosity", 470.0 / 430), is("perfused_fraction", 400.0 / 470),
          is("shortest_path", 300),      is("transit_time", M_PI * 25 * 400 / flow),
          is("minimum_cut", 1),          {"betweenness of b", at_b, 3.0 / 21, 1e-12}};
}

// A line through 64³ cells, with a gliding box of 8.
std::vector<Check> line(Executor& executor) {
  Run run(executor, scene_with("angiogenesis", {{"model", "coupled"},
                                                {"resolution", Index{64}},
                                                {"implants", Index{0}},
                                                {"oxygen.on", false},
                                                {"parents", Index{1}},
                                                {"parent.from", Double3{0.51, 0, 0.51}},
                                                {"parent.to", Double3{0.51, 1, 0.51}}}));
  return {{"fractal dimension", run.metric("fractal_dimension"), 1, 1e-9},
          {"lacunarity", run.metric("lacunarity"), 57.0 * 57 / 64, 1e-9},
          {"longest distance", run.metric("max_vessel_distance"), 800 * M_SQRT2, 1e-3},
          {"length density", run.metric("length_density"), 1 / (1.6 * 1.6), 1e-6},
          {"volume density", run.metric("volume_density"), M_PI * 18 * 18 / (1600 * 1600), 1e-9}};
}

std::vector<Check> against_boost(Executor& executor) {
  std::vector<Check> worst = {{"components: labels that differ", 0, 0, 0},
                              {"shortest paths", 0, 0, 1e-12},
                              {"betweenness of nodes", 0, 0, 1e-9},
                              {"betweenness of edges", 0, 0, 1e-9},
                              {"minimum cut", 0, 0, 0}};
  const auto compare = [&](int check, const auto& ours, const auto& theirs) {
    for (std::size_t i = 0; i < ours.size(); ++i) {
      const double gap = ours[i] == theirs[i] ? 0 : std::abs(ours[i] - theirs[i]) / (1.0 + theirs[i]);
      if (!(gap <= worst[check].value) && !std::isnan(worst[check].value)) worst[check].value = gap;
    }
  };
  for (int seed = 1; seed <= 30; ++seed) {
    // From below the threshold of percolation to dense. Whole weights make equal paths.
    const int edges_per_ten_nodes = 3 + seed;
    const Graph graph = random_graph(150, 15 * edges_per_ten_nodes, seed);
    std::vector<double> weights(graph.edges.size());
    for (std::size_t i = 0; i < weights.size(); ++i)
      weights[i] = 1 + scrambled(seed * 1000 + i) % (seed % 2 == 0 ? 4 : 1000);
    compare(1, shortest_paths(graph, weights, {0}), by_boost::shortest_paths(graph, weights, 0));
    const Betweenness ours = betweenness(graph, weights, graph.nodes);
    const Betweenness theirs = by_boost::betweenness(graph, weights);
    compare(2, ours.of_nodes, theirs.of_nodes);
    compare(3, ours.of_edges, theirs.of_edges);
    compare(4, std::vector{minimum_cut(graph, weights, {0}, {1}).capacity},
            std::vector{by_boost::maximum_flow(graph, weights, 0, 1)});

    const Graph large = random_graph(20'000, 2000 * edges_per_ten_nodes, seed);
    const Buffer<Segment> edges(executor, large.edges);
    const Buffer<int> labels(executor, large.nodes);
    graph::label_components(executor, large.nodes, edges.data(), edges.size(), labels.data());
    const std::vector<int> found = labels.to_host();
    worst[0].value += std::inner_product(found.begin(), found.end(), by_boost::components(large).begin(), 0,
                                         std::plus(), std::not_equal_to());
  }
  return worst;
}

}  // namespace

std::vector<Validation> graph_validations() {
  return {{"graph-by-hand", false, diamond},
          {"pattern-by-hand", false, line},
          {"graph-against-boost", false, against_boost}};
}

}  // namespace dynascope::angiogenesis
