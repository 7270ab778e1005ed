#include "kernels/core/elementary.h"

#include <gtest/gtest.h>

#include <limits>
#include <random>

#include "kernels/reaction/caputo.h"
#include "kernels/reaction/mittag_leffler.h"

namespace dynascope {
namespace {

template <class T>
class Elementary : public testing::Test {};
using Precisions = testing::Types<float, double>;
TYPED_TEST_SUITE(Elementary, Precisions);

// The worst error over a range, in units of the last place of the result or of `floor`, whichever is larger.
template <class T, class Ours, class Exact>
double worst_error(Ours ours, Exact exact, double from, double to, double floor = 0) {
  std::mt19937 random(1);
  double worst = 0;
  for (int i = 0; i < 20000; ++i) {
    const auto x = static_cast<T>(std::uniform_real_distribution(from, to)(random));
    const long double wanted = exact(static_cast<long double>(x));
    const long double error = std::abs(ours(x) - wanted) / std::max<long double>(std::abs(wanted), floor);
    worst = std::isnan(error) ? 1e9 : std::max(worst, static_cast<double>(error) / std::numeric_limits<T>::epsilon());
  }
  return worst;
}

#define EXPECT_CLOSE(ours, exact, ...) \
  EXPECT_LT(worst_error<T>([](T x) { return ours; }, [](long double x) { return exact; }, __VA_ARGS__), 4)

TYPED_TEST(Elementary, AgreeWithTheCLibrary) {
  using T = TypeParam;
  for (const double reach : {1e-6, 1.0, 80.0}) {
    EXPECT_CLOSE(elementary::exp(x), std::exp(x), -reach, reach);
    EXPECT_CLOSE(elementary::expm1(x), std::expm1(x), -reach, reach);
    EXPECT_CLOSE(elementary::tanh(x), std::tanh(x), -reach, reach);
    EXPECT_CLOSE(elementary::atan(x), std::atan(x), -reach, reach);
    EXPECT_CLOSE(elementary::log(x), std::log(x), reach / 100, 3 * reach);
    EXPECT_CLOSE(elementary::turned_sine(x, T(0)), std::sin(x), -reach, reach);
    EXPECT_CLOSE(elementary::turned_sine(x, T(1)), std::cos(x), -reach, reach);
  }
  EXPECT_CLOSE(elementary::turned_sine(x, T(0)), std::sin(x), 1e4, 1e5, 1);
  EXPECT_CLOSE(elementary::log(x), std::log(x), 1e29, 1e30);
  EXPECT_CLOSE(elementary::pow(x, T(1.25)), std::pow(x, 1.25L), 0.3, 3);
}

TYPED_TEST(Elementary, KeepTheirSpecialValues) {
  using T = TypeParam;
  constexpr T kInfinity = std::numeric_limits<T>::infinity();
  EXPECT_EQ(elementary::exp(T(0)), 1);
  EXPECT_EQ(elementary::exp(-kInfinity), 0);
  EXPECT_EQ(elementary::exp(T(1000)), kInfinity);
  EXPECT_EQ(elementary::log(T(1)), 0);
  EXPECT_EQ(elementary::log(T(0)), -kInfinity);
  EXPECT_EQ(elementary::log(kInfinity), kInfinity);
  EXPECT_EQ(elementary::tanh(T(-1e9)), -1);
  EXPECT_EQ(elementary::pow(T(0), T(0.3)), 0);
  EXPECT_EQ(elementary::pow(T(0), T(0)), 1);
  EXPECT_NEAR(elementary::pow(T(-2), T(3)), -8, 1e-5);
  const T nan = std::numeric_limits<T>::quiet_NaN();
  for (const T value :
       {elementary::log(T(-1)), elementary::pow(T(-2), T(0.5)), elementary::exp(nan), elementary::log(nan),
        elementary::tanh(nan), elementary::atan(nan), elementary::turned_sine(nan, T(0))}) {
    EXPECT_TRUE(std::isnan(value));
  }
}

TEST(Caputo, TheSumOfExponentialsHoldsFromOneStepToItsHorizon) {
  for (const double order : {0.01, 0.3, 0.7, 0.999}) {
    const auto modes = reaction::ExponentialSum::for_step(3e-4).modes(order);
    for (int i = 0; i <= 400; ++i) {
      const double time = 3e-4 * std::pow(reaction::ExponentialSum::kHorizon, i / 400.0);
      double sum = 0;
      for (const auto& mode : modes) sum += mode.weight * std::exp(-mode.rate * time);
      ASSERT_NEAR(sum * std::pow(time, order), 1, 2e-5) << order << " at " << time;
    }
  }
}

TEST(Caputo, MittagLefflerHasItsClosedForms) {
  for (const double z : {-20.0, -1.0, -1e-4, 0.0, 0.5, 3.0}) {
    EXPECT_NEAR(reaction::mittag_leffler(0.5, z) / (std::exp(z * z) * std::erfc(-z)), 1, 1e-11) << z;
    EXPECT_NEAR(reaction::mittag_leffler(0.99999, z), std::exp(z), 1e-4 * std::max(1.0, std::exp(z))) << z;
  }
  EXPECT_TRUE(std::isnan(reaction::mittag_leffler(1.5, -1)));
}

}  // namespace
}  // namespace dynascope
