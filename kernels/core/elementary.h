// exp, log, sin and related functions, from correctly rounded operations alone. The C library's and CUDA's differ in
// their last bits; these give the same bits on both, within a few units in the last place, and have no branches to
// hinder SIMD.
#pragma once

#include <cstring>

#include "kernels/core/portable.h"

namespace dynascope::elementary {

template <class T>
struct Format;
template <>
struct Format<float> {
  using Bits = std::uint32_t;
  static constexpr unsigned kFraction = 23;
  static constexpr Bits kBias = 127;
  static constexpr float kSmallest = 0x1p-126F;
};
template <>
struct Format<double> {
  using Bits = std::uint64_t;
  static constexpr unsigned kFraction = 52;
  static constexpr Bits kBias = 1023;
  static constexpr double kSmallest = 0x1p-1022;
};

template <class To, class From>
HOST_DEVICE To bit_cast(From from) {
  To to;
  memcpy(&to, &from, sizeof(To));
  return to;
}

template <class T>
HOST_DEVICE T infinity() {
  return bit_cast<T>((2 * Format<T>::kBias + 1) << Format<T>::kFraction);
}
template <class T>
HOST_DEVICE T not_a_number() {
  return bit_cast<T>((4 * Format<T>::kBias + 3) << (Format<T>::kFraction - 1));
}

// For a whole number within the range of exponents. Adding the large constant leaves it in the lowest bits.
template <class T>
HOST_DEVICE T two_to_the(T whole) {
  using F = Format<T>;
  constexpr T kShifter = static_cast<T>(typename F::Bits{3} << (F::kFraction - 1));
  return bit_cast<T>((bit_cast<typename F::Bits>(whole + kShifter) + F::kBias) << F::kFraction);
}

enum class Series : std::uint8_t { ExpLessOne, Sine, Cosine, Artanh, Arctan };

// Of the Taylor series, after any leading factor of x is taken out. All but the first are in powers of x^2.
HOST_DEVICE constexpr double coefficient(Series series, int term) {
  const double sign = term % 2 == 0 ? 1 : -1;
  if (series == Series::Artanh) return 1.0 / (2 * term + 1);
  if (series == Series::Arctan) return sign / (2 * term + 1);
  const int last = series == Series::ExpLessOne ? term + 1 : 2 * term + (series == Series::Sine ? 1 : 0);
  double factorial = 1;
  for (int i = 2; i <= last; ++i) factorial *= i;
  return (series == Series::ExpLessOne ? 1 : sign) / factorial;
}

template <Series Which, int FloatTerms, int DoubleTerms, int Term = 0, class T>
HOST_DEVICE T horner(T x) {
  constexpr T kHere = static_cast<T>(coefficient(Which, Term));
  if constexpr (Term + 1 == (sizeof(T) == 4 ? FloatTerms : DoubleTerms)) {
    return kHere;
  } else {
    return std::fma(horner<Which, FloatTerms, DoubleTerms, Term + 1>(x), x, kHere);
  }
}

// x - count * (high + low), where the two doubles are the leading parts of a constant.
template <class T>
HOST_DEVICE T less_multiple(T x, T count, double high, double low) {
  const auto first = static_cast<T>(high);
  const auto second = static_cast<T>(high - first + low);
  const auto third = static_cast<T>(high - first - second + low);
  return std::fma(-count, third, std::fma(-count, second, std::fma(-count, first, x)));
}

constexpr double kLn2 = 0.6931471805599453;
constexpr double kLn2Rest = 2.3190468138462996e-17;
constexpr double kHalfPi = 1.5707963267948966;
constexpr double kHalfPiRest = 6.123233995736766e-17;

template <class T>
HOST_DEVICE T exp(T x) {
  constexpr T kFarEnough = sizeof(T) == 4 ? 110 : 760;
  x = clamp(x, -kFarEnough, kFarEnough);
  const T doublings = std::floor(std::fma(x, T(1 / kLn2), T(0.5)));
  const T rest = less_multiple(x, doublings, kLn2, kLn2Rest);
  const T half = std::floor(doublings / 2);
  return std::fma(horner<Series::ExpLessOne, 7, 13>(rest), rest, T(1)) * two_to_the(half) *
         two_to_the(doublings - half);
}

template <class T>
HOST_DEVICE T expm1(T x) {
  const T near_zero = x * horner<Series::ExpLessOne, 8, 14>(x);
  const T elsewhere = exp(x) - 1;
  return std::fabs(x) < T(0.4) ? near_zero : elsewhere;
}

template <class T>
HOST_DEVICE T tanh(T x) {
  const T grown = expm1(2 * clamp(x, T(-20), T(20)));
  return grown / (grown + 2);
}

// Subnormal numbers count as zero.
template <class T>
HOST_DEVICE T log(T x) {
  using F = Format<T>;
  using Bits = typename F::Bits;
  constexpr Bits kUnit = Bits{1} << F::kFraction;
  const auto root_half = bit_cast<Bits>(T(0.7071067811865476));
  // x = mantissa * 2^exponent, with the mantissa between the roots of a half and of two.
  const Bits shifted = bit_cast<Bits>(x) + (F::kBias * kUnit - root_half);
  const T mantissa = bit_cast<T>((shifted & (kUnit - 1)) + root_half);
  const T exponent = bit_cast<T>(bit_cast<Bits>(T(kUnit)) | (shifted >> F::kFraction)) - T(kUnit + F::kBias);
  const T ratio = (mantissa - 1) / (mantissa + 1);
  const T result = less_multiple(2 * ratio * horner<Series::Artanh, 5, 11>(ratio * ratio), -exponent, kLn2, kLn2Rest);
  const T at_or_below_zero = x <= -F::kSmallest ? not_a_number<T>() : -infinity<T>();
  const T above_zero = x < infinity<T>() ? result : x;
  return x < F::kSmallest ? at_or_below_zero : above_zero;
}

// Its error grows with the logarithm of the result.
template <class T>
HOST_DEVICE T pow(T base, T exponent) {
  const T size = exp(exponent * log(std::fabs(base)));
  const T if_whole = std::floor(exponent / 2) * 2 == exponent ? size : -size;
  const T if_negative = std::floor(exponent) == exponent ? if_whole : not_a_number<T>();
  const T result = base < 0 ? if_negative : size;
  return exponent == 0 ? 1 : result;
}

// sin(x + quarters * pi / 2).
template <class T>
HOST_DEVICE T turned_sine(T x, T quarters) {
  const T whole = std::floor(std::fma(x, T(1 / kHalfPi), T(0.5)));
  const T rest = clamp(less_multiple(x, whole, kHalfPi, kHalfPiRest), T(-1), T(1));
  const T sine = rest * horner<Series::Sine, 5, 9>(rest * rest);
  const T cosine = horner<Series::Cosine, 6, 9>(rest * rest);
  const T quadrant = whole + quarters - 4 * std::floor((whole + quarters) / 4);
  const T size = std::fabs(quadrant - 2) == 1 ? cosine : sine;
  return quadrant >= 2 ? -size : size;
}

template <class T>
HOST_DEVICE T atan(T x) {
  const T size = std::fabs(x);
  const T inverse = 1 / size;
  const T within_one = size > 1 ? inverse : size;
  const T turned = (within_one - 1) / (within_one + 1);
  const bool turns = within_one > T(0.4142);
  const T small = turns ? turned : within_one;
  const T angle = std::fma(small, horner<Series::Arctan, 9, 21>(small * small), turns ? T(kHalfPi / 2) : T(0));
  const T positive = size > 1 ? T(kHalfPi) - angle : angle;
  return x < 0 ? -positive : positive;
}

}  // namespace dynascope::elementary
