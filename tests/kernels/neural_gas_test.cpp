#include <numeric>

#include "kernels/neural_gas/cloud.h"
#include "kernels/neural_gas/gas.h"
#include "kernels/neural_gas/output_kernels.h"
#include "tests/support/backends.h"
#include "tests/support/point_sets.h"

namespace dynascope::neural_gas {
namespace {

using NeuralGas = OnEachBackend;
ON_EACH_BACKEND(NeuralGas);

TEST(NearestUnits, AreThoseOfAFullSearchWhateverTheDensityOrTheGrid) {
  Executor cpu(Backend::Cpu);
  std::mt19937 random(1);
  for (const std::string_view kind : {"uniform", "fine lattice", "round", "duplicated", "wide range"}) {
    for (const int count : {1, 2, 9, 65, 1500}) {
      std::vector<Unit> units;
      for (const Double3 p : point_set(kind, count, 2 + count % 2, random)) {
        const Double3 inside = lower_corner(upper_corner(p, {-2, -2, -2}), {2, 2, 2});
        units.push_back({inside.as<float>(), 0, 0, units.empty() || random() % 5 != 0 ? 1 : 0});
      }
      const auto alive = static_cast<int>(std::ranges::count_if(units, &Unit::is_alive));
      for (const float spacing : {1e-6F, 0.02F, 0.1F, 5.0F}) {
        Sorter sorter(cpu);
        UnitIndex index(cpu);
        const Nearest nearest = index.build(sorter, units.data(), count, alive, spacing);
        for (const Double3 offset : point_set("uniform", 60, 3, random)) {
          const Float3 p =
              units[random() % count].position + offset.as<float>() * std::array{0.0F, 0.03F, 30.0F}[random() % 3];
          std::vector<std::pair<float, int>> all = {{FLT_MAX, kNone}};
          for (int i = 0; i < count; ++i) {
            if (units[i].is_alive()) all.emplace_back(squared(units[i].position - p), i);
          }
          std::ranges::partial_sort(all, all.begin() + 2);
          ASSERT_EQ(TwoNearest::unit(nearest(p).first), all[0].second) << kind << count << " " << spacing;
          ASSERT_EQ(TwoNearest::unit(nearest(p).second), all[1].second) << kind << count << " " << spacing;
        }
      }
    }
  }
}

TEST(NearestUnits, TheVectorisedSignalsTallyAsThePlainOnesDo) {
  Executor cpu(Backend::Cpu);
  for (const Shape shape : {Shape::Knot, Shape::Uneven, Shape::Dimensions}) {
    Cloud cloud(cpu, false);
    cloud.generate({shape, 0, 0, 0, {1, 0, 0}}, 20'000);
    Gas gas(cpu, 1);
    gas.start(cloud.view(), 2, 0);
    for (Index step = 0; step < 250; ++step)
      gas.learn(cloud.view(), {1500, 0.05F, 0.001F, 0.5F, 5e-4, true, 88, 100, 4}, step, 1'000'000);
    std::vector<Accumulator> plain(gas.slots());
    std::vector<Accumulator> fast(gas.slots());
    for_each(cpu, 9001, Compete{gas.net(), plain.data(), gas.nearest(), {cloud.view(), 9001, 7}, 1});
    compete_on_cpu(2, {gas.net(), fast.data(), gas.nearest(), {cloud.view(), 9001, 7}, 1});
    EXPECT_TRUE(std::ranges::equal(std::as_bytes(std::span(plain)), std::as_bytes(std::span(fast))));
  }
}

TEST_P(NeuralGas, EdgesStayMutualUnderAnyRules) {
  std::mt19937 random(2);
  const auto share = [&] { return std::pow(std::uniform_real_distribution<float>()(random), 3.0F); };
  Cloud cloud(executor(), true);
  Gas gas(executor(), 3);
  for (Index trial = 0; trial < 60; ++trial) {
    cloud.generate({static_cast<Shape>(random() % 12), 0.1F * share(), 0, 0, {1, 0, 0}}, 3000);
    const Rules rules{2 + static_cast<int>(random() % 300),
                      share(),
                      0.1F * share(),
                      share(),
                      0.01 * share(),
                      true,
                      1 + static_cast<int>(random() % kMaxAge),
                      1 + 50 * share(),
                      4,
                      3.0F * static_cast<float>(trial % 2),
                      trial % 5 == 4};
    if (trial == 0) gas.start(cloud.view(), 2, 0);
    for (Index step = 0; step < 25; ++step) gas.learn(cloud.view(), rules, 25 * trial + step, 1000);
    const std::vector<Unit> units = downloaded(executor(), gas.net().units, gas.slots());
    const std::vector<Links> links = downloaded(executor(), gas.net().links, gas.slots());
    ASSERT_EQ(std::ranges::count_if(units, &Unit::is_alive), gas.alive());
    for (int i = 0; i < gas.slots(); ++i) {
      ASSERT_EQ(links[i].at[kMaxLinks - 1].word, 0);
      for (int k = 0; links[i].at[k].word != 0; ++k) {
        const int j = links[i].at[k].unit();
        ASSERT_TRUE(units[i].is_alive() && units[j].is_alive() && i != j && links[i].place_of(j) == k) << trial;
        ASSERT_EQ(links[j].at[links[j].place_of(i)].word, Link::to(i, links[i].at[k].age()).word) << trial;
      }
    }
  }
}

TEST_P(NeuralGas, TheForestFindsTheComponentsOfRandomGraphs) {
  std::mt19937 random(3);
  for (const int edges : {0, 900, 1500, 4000}) {
    constexpr int kCount = 3000;
    std::vector<Links> links(kCount);
    std::vector<int> labels(kCount);
    std::iota(labels.begin(), labels.end(), 0);
    for (const auto [a, b] : random_segments(edges, kCount, random)) {
      links[a].at[links[a].place_of(b)] = Link::to(b);
      links[b].at[links[b].place_of(a)] = Link::to(a);
      std::ranges::replace(labels, int{labels[a]}, int{labels[b]});
    }
    const Buffer<Links> graph(executor(), links);
    SpanningForest forest(executor());
    const std::vector<Root> roots = downloaded(executor(), forest.build(kCount, LinkGraph{graph.data()}), kCount);
    for (int i = 0; i < kCount; ++i) {
      ASSERT_EQ(labels[roots[i].vertex()], labels[i]);
      ASSERT_EQ(roots[labels[i]].vertex(), roots[i].vertex());
    }
  }
}

}  // namespace
}  // namespace dynascope::neural_gas
