#include "sim/base/time_mean.h"

#include <gtest/gtest.h>

#include <cmath>
#include <random>
#include <vector>

namespace dynascope {
namespace {

TEST(TimeMeans, TheIntervalCoversTheTrueMeanAndIsNotFarTooWide) {
  constexpr int kTrials = 400;
  constexpr int kSamples = 2000;
  std::mt19937 random(1);
  std::normal_distribution<double> noise;
  for (const double memory : {0.0, 0.9, 0.99}) {
    int covered = 0;
    double widths = 0;
    for (int trial = 0; trial < kTrials; ++trial) {
      std::vector<double> signal(kSamples);
      double now = noise(random) / std::sqrt(1 - memory * memory);
      for (double& value : signal) value = 5 + (now = memory * now + noise(random));
      const TimeMean found(signal);
      covered += std::abs(found.mean - 5) <= found.error ? 1 : 0;
      widths += found.error;
    }
    EXPECT_GE(covered, 0.92 * kTrials) << memory;
    EXPECT_LT(widths / kTrials, 1.5 * 1.96 / (1 - memory) / std::sqrt(kSamples)) << memory;
  }
}

TEST(TimeMeans, ADriftOrTooFewSamplesHaveNotSettled) {
  std::vector<double> signal(320, 1);
  EXPECT_TRUE(TimeMean(signal).has_settled(1e-9));
  EXPECT_TRUE(std::isnan(TimeMean(std::span(signal).first(15)).error));
  EXPECT_FALSE(TimeMean(std::span(signal).first(15)).has_settled(1));
  for (std::size_t i = 0; i < signal.size(); ++i) signal[i] += 1e-5 * static_cast<double>(i);
  EXPECT_LT(TimeMean(signal).error, 0.005);
  EXPECT_FALSE(TimeMean(signal).has_settled(0.005));
}

}  // namespace
}  // namespace dynascope
