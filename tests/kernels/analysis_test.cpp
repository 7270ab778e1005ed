#include <gtest/gtest.h>

#include <map>
#include <random>

#include "kernels/analysis/histogram.h"
#include "kernels/analysis/labelling.h"
#include "tests/support/backends.h"

namespace dynascope::analysis {
namespace {

using Analysis = OnEachBackend;
ON_EACH_BACKEND(Analysis);

std::vector<float> noise(Index count, std::mt19937& random) {
  std::vector<float> values(count);
  for (float& value : values) value = std::uniform_real_distribution<float>()(random);
  return values;
}

std::vector<int> flood_filled(const std::vector<float>& values, Int3 cells, float level, Neighbourhood around) {
  std::vector<int> labels(values.size());
  int count = 0;
  for (Index seed = 0; seed < std::ssize(values); ++seed) {
    if (values[seed] <= level || labels[seed] != 0) continue;
    labels[seed] = ++count;
    for (std::vector<Index> open = {seed}; !open.empty();) {
      const Int3 p = cell_at(cells, open.back());
      open.pop_back();
      for (int k = 0; k < 27; ++k) {
        const Int3 step{k % 3 - 1, k / 3 % 3 - 1, k / 9 - 1};
        const Int3 q = wrapped(p + step, cells);
        bool touches = around.includes_diagonals || dot(step, step) == 1;
        for (int axis = 0; axis < 3; ++axis)
          touches = touches && (around.periodic[axis] != 0 || q[axis] == p[axis] + step[axis]);
        const Index i = cell_index(cells, q);
        if (!touches || values[i] <= level || labels[i] != 0) continue;
        labels[i] = count;
        open.push_back(i);
      }
    }
  }
  return labels;
}

std::vector<int> labelled(Executor& executor, Labelling& labelling, const std::vector<float>& values, Int3 cells,
                          float level, Neighbourhood around) {
  Buffer<float> field(executor);
  field.assign(values);
  const Buffer<int> labels(executor, field.size());
  labelling.label({{field.data(), 1}, cells}, {level}, around);
  labelling.write(labels.data());
  return labels.to_host();
}

TEST_P(Analysis, LabelsSizesAndOverlapsMatchAFloodFill) {
  std::mt19937 random(1);
  const auto one_of = [&](std::vector<int> choices) { return choices[random() % choices.size()]; };
  Labelling first(executor());
  Labelling second(executor());
  for (int trial = 0; trial < 300; ++trial) {
    const Int3 cells{one_of({1, 2, 5, 31, 32, 33, 64, 97}), one_of({1, 2, 3, 19}), one_of({1, 2, 3, 11})};
    const Neighbourhood around{{one_of({0, 1}), one_of({0, 1}), one_of({0, 1})}, trial % 3 == 0};
    const float level = static_cast<float>(one_of({-1, 10, 45, 70, 88, 101})) / 100;
    const std::vector<float> values = noise(cell_count(cells), random);
    const std::vector<int> before = labelled(executor(), first, values, cells, level, around);
    ASSERT_EQ(before, flood_filled(values, cells, level, around)) << trial;
    ASSERT_EQ(first.count(), std::ranges::max(before)) << trial;
    for (int label = 0; const Moments& moments : first.moments())
      ASSERT_EQ(moments.cells, std::ranges::count(before, ++label)) << trial;

    const std::vector<int> after = labelled(executor(), second, noise(cell_count(cells), random), cells, 0.6F, around);
    std::map<std::pair<int, int>, Index> expected;
    for (std::size_t i = 0; i < after.size(); ++i) {
      if (before[i] != 0 && after[i] != 0) ++expected[{before[i], after[i]}];
    }
    std::map<std::pair<int, int>, Index> found;
    for (const Overlap& overlap : second.overlaps(first)) found[{overlap.earlier(), overlap.later()}] = overlap.cells;
    ASSERT_EQ(found, expected) << trial;
  }
}

TEST_P(Analysis, ALargeTangleIsLabelledTheSameByManyThreads) {
  std::mt19937 random(2);
  const Int3 cells{100, 90, 80};
  const std::vector<float> values = noise(cell_count(cells), random);
  Labelling labelling(executor());
  const Neighbourhood around{{1, 0, 1}};
  EXPECT_TRUE(labelled(executor(), labelling, values, cells, 0.685F, around) ==
              flood_filled(values, cells, 0.685F, around));
}

TEST_P(Analysis, AHistogramCountsEachValueInItsRangeOnce) {
  std::mt19937 random(3);
  for (const int count : {1, 7, 256, kMaxBins}) {
    std::vector<float> values(300'003);
    std::vector<Index> expected(count);
    for (float& value : values) {
      const int bin = static_cast<int>(random() % (count + 2)) - 1;
      value = static_cast<float>(bin) + 0.5F;
      if (bin >= 0 && bin < count) ++expected[bin];
    }
    values.insert(values.end(), {0, static_cast<float>(count), NAN, INFINITY});
    ++expected.front();
    ++expected.back();
    Buffer<float> field(executor());
    field.assign(values);
    const Scalars scalars{{field.data(), 1}, {static_cast<int>(values.size()), 1, 1}};
    EXPECT_EQ(Histogram(executor()).count(scalars, Bins(0, static_cast<float>(count), count)), expected) << count;
  }
}

}  // namespace
}  // namespace dynascope::analysis
