// Measures of networks that are worked by hand, and the components of random graphs against Boost's.
#include <numeric>

#include "kernels/graph/components.h"
#include "sim/engine/run.h"
#include "sim/formats/table/columns.h"
#include "sim/models/angiogenesis/coupled.h"
#include "sim/scene/registry.h"
#include "validation/angiogenesis/random_graph.h"
#include "validation/validation.h"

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

// A ladder of three rungs, 0-1 over 2-3 over 4-5, with a double edge from 4 to 5, a loop at 3 and a loose node 6.
std::vector<Check> ladder(Executor& /*executor*/) {
  const Graph graph{7, {{0, 1}, {2, 3}, {4, 5}, {0, 2}, {2, 4}, {1, 3}, {3, 5}, {5, 4}, {3, 3}}};
  const std::vector<double> ones(graph.edges.size(), 1);
  const std::vector<double> weights = {9, 9, 9, 1, 5, 4, 2, 9, 9};
  const std::vector<double> distances = shortest_paths(graph, weights, {0, 5, 0});
  const Cut cut = minimum_cut(graph, weights, {0, 1}, {1, 4, 5});
  // Node 2 is on all of 0-4's one path, half of 0-3's two, a third of 3-4's three (two use the double edge), three of
  // 0-5's four and two of 1-4's four.
  return {{"distance from the nearer of two sources", distances[1], 6, 0},
          {"against the arrows there is no path",
           static_cast<double>(std::isinf(shortest_paths(graph, ones, {5}, true)[0])), 1, 0},
          {"a loose node is not reached", static_cast<double>(std::isinf(distances[6])), 1, 0},
          {"betweenness with equal paths", betweenness(graph, ones, graph.nodes).of_nodes[2],
           1 + 0.5 + 1.0 / 3 + 0.75 + 0.5, 1e-12},
          {"minimum cut", cut.capacity, 1 + 4, 0},
          {"of equal cuts, the nearest",
           static_cast<double>(minimum_cut(graph, ones, {0, 1}, {4, 5}).edges == std::vector{3, 5}), 1, 0}};
}

std::vector<Check> against_boost(Executor& executor) {
  double differing = 0;
  // From below the threshold of percolation to dense.
  for (int seed = 1; seed <= 30; ++seed) {
    const Graph graph = random_graph(20'000, 2000 * (3 + seed), seed);
    const Buffer<Segment> edges(executor, graph.edges);
    const Buffer<int> labels(executor, graph.nodes);
    graph::label_components(executor, graph.nodes, edges.data(), edges.size(), labels.data());
    const std::vector<int> found = labels.to_host();
    differing += std::inner_product(found.begin(), found.end(), components_by_boost(graph).begin(), 0, std::plus(),
                                    std::not_equal_to());
  }
  return {{"components: labels that differ", differing, 0, 0}};
}

}  // namespace

std::vector<Validation> graph_validations() {
  return {{"graph-by-hand", false, diamond},
          {"ladder-by-hand", false, ladder},
          {"pattern-by-hand", false, line},
          {"graph-against-boost", false, against_boost}};
}

}  // namespace dynascope::angiogenesis
