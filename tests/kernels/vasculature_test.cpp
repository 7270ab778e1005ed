#include <random>

#include "kernels/vasculature/blood.h"
#include "kernels/vasculature/remodelling_kernels.h"
#include "kernels/vasculature/rheology.h"
#include "kernels/vasculature/statistics.h"
#include "tests/support/backends.h"

namespace dynascope::vasculature {
namespace {

using Vasculature = OnEachBackend;
ON_EACH_BACKEND(Vasculature);

// Any degree up to the limit, parallel tubes, rings and loose pieces, and radii whose resistances span five decades.
NetworkBuilder tangle(int nodes, int tubes, unsigned seed) {
  std::mt19937 random(seed);
  const auto between = [&](float low, float high) { return std::uniform_real_distribution(low, high)(random); };
  NetworkBuilder plan;
  for (int i = 0; i < nodes; ++i) plan.add_node({between(0, 300), between(0, 200), between(0, 100)});
  std::vector<int> degrees(nodes);
  for (int i = 0; i < tubes; ++i) {
    const auto from = static_cast<int>(random() % nodes);
    const auto to = static_cast<int>((from + 1 + random() % (nodes - 1)) % nodes);
    if (++degrees[from] <= graph::kMaxDegree && ++degrees[to] <= graph::kMaxDegree)
      plan.add_tube(from, to, between(1.5, 25), i);
  }
  for (int i = 0; i < 4; ++i) plan.set_boundary_pressure(i, 60 - 12 * i);
  return plan;
}

TEST_P(Vasculature, BloodAndRedCellsBalanceInAnyTangle) {
  for (unsigned seed = 1; seed <= 12; ++seed) {
    const NetworkBuilder plan = tangle(400, 100 * static_cast<int>(seed + 2), seed);
    Network network(executor(), plan);
    Blood blood(network);
    for (int round = 0; round < 3; ++round) blood.update({});
    EXPECT_TRUE(blood.balance().meets(1e-10)) << seed;
    const std::vector<Node> nodes = network.nodes.to_host();
    std::vector<double> net(nodes.size());
    std::vector<double> cells(nodes.size());
    for (const Tube& tube : network.tubes.to_host()) {
      EXPECT_TRUE(tube.haematocrit >= -1e-12 && tube.haematocrit <= 1) << tube.haematocrit;
      EXPECT_GE(tube.flow * (nodes[tube.ends.from].pressure - nodes[tube.ends.to].pressure), 0);
      for (const auto& [node, flow] : {std::pair(tube.ends.from, -tube.flow), {tube.ends.to, tube.flow}}) {
        net[node] += flow;
        cells[node] += flow * tube.haematocrit;
      }
    }
    for (std::size_t i = 4; i < nodes.size(); ++i) {
      EXPECT_LE(std::abs(net[i]), 1e-8 * blood.balance().through) << seed;
      EXPECT_LE(std::abs(cells[i]), 1e-8 * blood.balance().through) << seed;
    }
  }
}

TEST(Rheology, RedCellsFavourTheFasterAndTheNarrowerBranch) {
  EXPECT_NEAR(red_cell_share(0.5F, 0.45F, 10, 8, 8), 0.5, 1e-6);
  EXPECT_EQ(red_cell_share(0.05F, 0.45F, 10, 8, 8), 0);
  // X0 = 0.05302, A = 0.2047 and B = 1.3839, worked by hand.
  EXPECT_NEAR(red_cell_share(0.3F, 0.45F, 10, 6, 8), 0.2445, 2e-4);
  EXPECT_NEAR(red_cell_share(0.3F, 0.45F, 10, 6, 8) + red_cell_share(0.7F, 0.45F, 10, 8, 6), 1, 1e-6);
  for (int hundredths = 0; hundredths < 2000; ++hundredths)
    EXPECT_GE(relative_viscosity(static_cast<float>(hundredths) / 100, 0.6F), 1) << hundredths;
}

TEST(Adaptation, TheStimulusFollowsPriessLaw) {
  const RemodellingParameters params{.metabolic = 0.83F, .shrinking = 1.2F};
  const double expected = 100 - 86 * std::exp(-5000 * std::pow(std::log10(std::log10(50.0)), 5.4));
  EXPECT_NEAR(growth_stimulus(params, 2, 50, 4), std::log10(20.103 / expected) + 0.83 * std::log10(11.0) - 1.2, 1e-4);
}

TEST_P(Vasculature, MultigridConvergesOnOddAndFlatGridsWithSpikySinks) {
  std::mt19937 random(3);
  for (const Int3 cells : {Int3{32, 32, 32}, Int3{45, 23, 9}, Int3{67, 50, 1}, Int3{33, 1, 1}}) {
    std::vector<float> sinks(cell_count(cells));
    for (float& sink : sinks) sink = random() % 30 == 0 ? 5 : 1e-4F;
    // With these sources the answer is 7 everywhere.
    std::vector<float> sources = sinks;
    for (float& source : sources) source *= 7;
    multigrid::Multigrid solver(executor(), cells);
    executor().upload(solver.sinks(), sinks.data(), sinks.size() * sizeof(float));
    executor().upload(solver.sources(), sources.data(), sources.size() * sizeof(float));
    Buffer<float> values(executor(), cell_count(cells));
    values.fill_bytes(0);
    for (int cycle = 0; cycle < 12; ++cycle) solver.cycle(values.data(), 0);
    for (const float value : values.to_host()) ASSERT_NEAR(value, 7, 2e-3) << cells.x;
  }
}

TEST_P(Vasculature, DistancesAndLacunarityMatchBruteForce) {
  const Grid grid{{15, 10, 5}, 20};
  const Network network(executor(), tangle(20, 5, 9));
  Tissue tissue(executor(), grid);
  const std::vector<float> distances = downloaded(executor(), vessel_distances(network, tissue), tissue.size());
  std::vector<Int3> marked;
  for (Index i = 0; i < tissue.size(); ++i) {
    if (distances[i] == 0) marked.push_back(cell_at(grid.cells, i));
  }
  ASSERT_GT(marked.size(), 10);
  double boxes = 0;
  double sum = 0;
  double squares = 0;
  for (Index i = 0; i < tissue.size(); ++i) {
    const Int3 p = cell_at(grid.cells, i);
    float nearest = 1e9;
    double mass = 0;
    for (const Int3 q : marked) {
      nearest = std::min(nearest, length(grid.centre(p) - grid.centre(q)));
      mass += contains({3, 3, 3}, q - p) ? 1 : 0;
    }
    EXPECT_NEAR(distances[i], nearest, 1e-3);
    if (!contains(grid.cells, p + Int3{2, 2, 2})) continue;
    ++boxes;
    sum += mass;
    squares += mass * mass;
  }
  EXPECT_NEAR(measure_morphometry(network, tissue, 3).lacunarity, squares * boxes / (sum * sum), 1e-12);
}

}  // namespace
}  // namespace dynascope::vasculature
