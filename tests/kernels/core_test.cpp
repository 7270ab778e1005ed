#include <gmock/gmock.h>

#include <numeric>

#include "kernels/core/buffer.h"
#include "kernels/core/clock.h"
#include "kernels/core/launch.h"
#include "kernels/core/random.h"
#include "kernels/core/statistics.h"
#include "tests/support/backends.h"

namespace dynascope {
namespace {

using Core = OnEachBackend;
ON_EACH_BACKEND(Core);

// The known answers published with Random123.
TEST(Random, PhiloxGivesThePublishedWords) {
  EXPECT_THAT(philox({{0, 0, 0, 0}}, 0).word, testing::ElementsAre(0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8));
  EXPECT_THAT(philox({{0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}}, 0x299f31d0a4093822).word,
              testing::ElementsAre(0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1));
}

TEST(Clock, KeepsTimeAcrossAChangeOfStep) {
  Clock clock;
  clock.set_time_step(0.5);
  clock.step = 4;
  clock.set_time_step(0.25);
  clock.step = 6;
  EXPECT_EQ(clock.time(), 2.5);
}

TEST_P(Core, BuffersKeepTheirContentsAsTheyGrow) {
  std::vector<int> values(1'500'001);
  std::iota(values.begin(), values.end(), 7);
  {
    Buffer<int> buffer(executor(), values);
    buffer.grow_to(2'000'000);
    EXPECT_EQ(executor().allocated_bytes(), 8'000'000);
    EXPECT_EQ(buffer.to_host(std::ssize(values)), values);
  }
  EXPECT_EQ(executor().allocated_bytes(), 0);
}

TEST_P(Core, StatisticsLeaveOutWhatIsNotFinite) {
  std::vector<float> values(100'001);
  std::iota(values.begin(), values.end(), -50'000.0F);
  values.insert(values.end(), {NAN, INFINITY});
  const Buffer<float> buffer(executor(), values);
  const Statistics found = reduce(executor(), buffer.size(), GatherStatistics{{buffer.data(), 1}});
  EXPECT_EQ(found.count, 100'001);
  EXPECT_EQ(found.low, -50'000);
  EXPECT_EQ(found.high, 50'000);
  EXPECT_EQ(found.mean(), 0);
  EXPECT_NEAR(found.deviation(), std::sqrt(50'000.0 * 50'001 / 3), 1e-6);
}

TEST(Reduce, GivesTheSameBitsAtAnyThreadCount) {
  std::vector<float> values(100'000);
  for (int i = 0; i < std::ssize(values); ++i) values[i] = std::exp(40 * draw(1, Stream::TipStep, 0, i).uniform(0));
  Executor one(Backend::Cpu, 1);
  Executor five(Backend::Cpu, 5);
  const GatherStatistics kernel{{values.data(), 1}};
  EXPECT_EQ(reduce(one, std::ssize(values), kernel).sum, reduce(five, std::ssize(values), kernel).sum);
}

}  // namespace
}  // namespace dynascope
