#include "kernels/reaction/mittag_leffler.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

namespace dynascope::reaction {
namespace {

using std::numbers::pi;

// The tanh-sinh rule (Takahasi and Mori, 1974), whose points crowd towards both ends.
template <class Function>
double integral(double from, double to, const Function& function) {
  constexpr double kStep = 1.0 / 48;
  constexpr int kPointsEachWay = 160;
  double sum = 0;
  for (int i = -kPointsEachWay; i <= kPointsEachWay; ++i) {
    const double fraction = 1 / (1 + std::exp(-pi * std::sinh(i * kStep)));
    sum += function(from + (to - from) * fraction) * fraction * (1 - fraction) * std::cosh(i * kStep);
  }
  return sum * pi * kStep * (to - from);
}

// E(-x) is the mean over (0, order pi) of exp(-(x sin(a) / sin(order pi - a))^(1 / order)): the spectral integral, with
// its kernel taken into the variable. The range is split where the integrand falls fastest.
double of_negative(double order, double x) {
  const double end = order * pi;
  const auto integrand = [&](double angle) {
    return std::exp(-std::pow(x * std::sin(angle) / std::max(std::sin(end - angle), 1e-300), 1 / order));
  };
  const double middle = std::atan2(std::sin(end), x + std::cos(end));
  return (integral(0, middle, integrand) + integral(middle, end, integrand)) / end;
}

double of_positive(double order, double z) {
  double sum = 1;
  double term = 1;
  for (int k = 1; term > 1e-17 * sum && std::isfinite(sum); ++k) {
    int sign = 0;
    term = std::exp(k * std::log(z) - lgamma_r(order * k + 1, &sign));
    sum += term;
  }
  return sum;
}

}  // namespace

double mittag_leffler(double order, double z) {
  if (!(order >= 0.001 && order <= 1) || std::isnan(z)) return std::numeric_limits<double>::quiet_NaN();
  if (order == 1 || z == 0) return std::exp(z);
  return z < 0 ? of_negative(order, -z) : of_positive(order, z);
}

}  // namespace dynascope::reaction
