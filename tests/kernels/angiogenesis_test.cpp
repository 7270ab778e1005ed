#include <algorithm>
#include <set>

#include "kernels/angiogenesis/continuum.h"
#include "kernels/angiogenesis/vessels.h"
#include "kernels/core/launch.h"
#include "tests/support/backends.h"

namespace dynascope::angiogenesis {
namespace {

using Angiogenesis = OnEachBackend;
ON_EACH_BACKEND(Angiogenesis);

const Tumours kRound{{{{0.9F, 0.4F, 0.6F}, 0.1F, false}}};

Grid cube(int side, int depth, float offset) {
  return {{side, side, depth}, 1 / (static_cast<float>(side - 1) + 2 * offset), offset};
}

struct Graph {
  std::vector<Node> nodes;
  std::vector<Segment> segments;
  TipStatistics tips;
  int sprouts;
};

// Crowded, so that tips compete for points, and with more of them than one GPU block holds.
Graph grow(Executor& executor, const Rules& rules, Index batch) {
  Tissue tissue(executor, cube(61, 61, 0), kRound);
  std::vector<Int3> roots(400);
  for (int i = 0; i < 400; ++i) roots[i] = {0, i % 20 * 3, i / 20 * 3};
  Vessels vessels(tissue, roots, 5);
  const Coefficients coefficients{.motility = 0.002F, .haptotaxis = 0};
  for (Clock clock{.time_step = 0.004}; clock.step < 600; clock.step += batch)
    vessels.advance(coefficients, rules, clock, batch);
  const Counts counts = vessels.counts();
  return {vessels.nodes().to_host(counts.nodes), vessels.segments().to_host(counts.segments),
          vessels.measure(coefficients), counts.sprouts};
}

std::vector<std::pair<int, int>> pairs(const Graph& graph) {
  std::vector<std::pair<int, int>> found(graph.segments.size());
  std::ranges::transform(graph.segments, found.begin(), [](Segment s) { return std::pair(s.from, s.to); });
  return found;
}

TEST(Bernoulli, MatchesItsDefinition) {
  EXPECT_EQ(bernoulli(0), 1);
  for (int i = 1; i < 100'000; ++i) {
    const float a = static_cast<float>(i) / 1000;
    ASSERT_NEAR(bernoulli(a), a / std::expm1(double{a}), 3e-6) << a;
  }
}

TEST_P(Angiogenesis, TheTunedStepEqualsThePlainLoopBitForBit) {
  for (const Grid& grid : {cube(36, 36, 0.5F), cube(132, 11, 0.5F), cube(23, 23, 0.5F), cube(50, 1, 0.5F)}) {
    Tissue tissue(executor(), grid, kRound);
    Continuum continuum(tissue, 3);
    const double step = continuum.stable_step({}, continuum.measure({}));
    continuum.advance({}, step, 40);
    ContinuumStep plain = continuum.next_step({}, step);
    const Index cells = cell_count(grid.cells);
    const Buffer<float> expected(executor(), 3 * cells);
    plain.to = {expected.data(), expected.data() + cells, expected.data() + 2 * cells};
    for_each_cell(executor(), grid.cells, plain);
    continuum.advance({}, step, 1);
    std::vector<float> found = continuum.density().to_host();
    for (const auto* field : {&tissue.growth_factor, &tissue.fibronectin})
      std::ranges::copy(field->to_host(), std::back_inserter(found));
    EXPECT_TRUE(found == expected.to_host()) << grid.cells.x;
  }
}

TEST_P(Angiogenesis, DensityStaysPositiveEvenWhenGradientsOutrunTheStep) {
  Tissue tissue(executor(), cube(48, 1, 0.5F), kRound);
  Continuum continuum(tissue, 3);
  const DensityStatistics before = continuum.measure({});
  continuum.advance({.chemotaxis = 20, .growth_factor_uptake = 50}, continuum.stable_step({}, before), 500);
  EXPECT_GE(std::ranges::min(continuum.density().to_host()), 0);
  EXPECT_NEAR(continuum.measure({}).total.value() / before.total.value(), 1, 1e-5);
}

TEST_P(Angiogenesis, TheGraphIsAForestOfNeighboursPlusOneSegmentPerFusion) {
  const Graph graph = grow(executor(), {.branching_age = 0.1F, .proliferation = true}, 600);
  std::set<Index> points;
  for (int i = 0; i < std::ssize(graph.nodes); ++i) {
    const Node& node = graph.nodes[i];
    EXPECT_TRUE(points.insert(cell_index({61, 61, 61}, node.at)).second);
    EXPECT_LT(node.parent, i);
    EXPECT_EQ(node.parent < 0, i < 400);
  }
  std::set<std::pair<int, int>> joined;
  for (const auto& [from, to] : graph.segments) {
    const Int3 gap = graph.nodes[from].at - graph.nodes[to].at;
    EXPECT_EQ(dot(gap, gap), 1);
    joined.insert(std::minmax(from, to));
  }
  const Index loops = std::ssize(graph.segments) - (std::ssize(graph.nodes) - 400);
  EXPECT_GT(loops, 100);
  EXPECT_LE(loops, graph.tips.fused);
  EXPECT_EQ(joined.size(), graph.segments.size());
  EXPECT_EQ(graph.tips.growing + graph.tips.fused + graph.tips.arrived, graph.sprouts);
}

TEST_P(Angiogenesis, RulesThatAreOffDoNothing) {
  const Graph graph = grow(executor(), {.branching = 0, .anastomosis = false}, 600);
  EXPECT_EQ(graph.sprouts, 400);
  EXPECT_EQ(graph.tips.fused, 0);
  EXPECT_EQ(graph.segments.size() + 400, graph.nodes.size());
}

TEST_P(Angiogenesis, TheGraphDoesNotDependOnBatchesOrTheBackEnd) {
  Executor cpu(Backend::Cpu);
  const Rules rules{.branching_age = 0.1F, .branching = 2};
  EXPECT_TRUE(pairs(grow(executor(), rules, 600)) == pairs(grow(cpu, rules, 3)));
}

}  // namespace
}  // namespace dynascope::angiogenesis
