// The operations that formulas are made of. Every evaluator, on either back end, computes them with this code.
#pragma once

#include "kernels/core/elementary.h"
#include "kernels/core/random.h"

namespace dynascope::reaction {

// clang-format off
enum class Op : std::uint8_t {
  // Computed in each cell. The multiply-adds are fused.
  Copy, Add, Subtract, Multiply, Divide, Negate, MultiplyAdd, MultiplySubtract, NegatedMultiplyAdd, SumOfFour,
  Minimum, Maximum, Absolute, Floor, Less, LessOrEqual, Equal, Select,
  SquareRoot, Exp, ExpLessOne, Log, Power, Sine, Cosine, Tanh, Arctan,
  // Of three whole numbers. The second kind is drawn anew in each step.
  Noise, StepNoise,
  // Computed only on the host, so only of values that are the same in every cell.
  Gamma, MittagLeffler,
  // Replaced by reads of neighbours when a formula is discretised.
  Laplacian, DivGrad, Shift,
  // Leaves.
  Constant, Variable, Read, Position
};
// clang-format on

constexpr int kCellOperations = static_cast<int>(Op::StepNoise) + 1;

// What an operation may need besides its operands. `call` tells a formula's draws apart.
struct NoiseKeys {
  std::uint64_t fixed = 0;
  std::uint64_t this_step = 0;
};

template <class T>
HOST_DEVICE T noise_at(std::uint64_t key, int call, T a, T b, T c) {
  const auto word = [](T value) {
    return static_cast<std::uint32_t>(static_cast<int>(std::fabs(value) < T(1e9) ? std::floor(value) : T(0)));
  };
  return philox({{word(a), word(b), word(c), static_cast<std::uint32_t>(call)}}, key).uniform(0);
}

template <Op Which, class T>
HOST_DEVICE T operate(T a, T b = 0, T c = 0, T d = 0, NoiseKeys keys = {}, int call = 0) {
  if constexpr (Which == Op::Copy) return a;
  if constexpr (Which == Op::Add) return a + b;
  if constexpr (Which == Op::Subtract) return a - b;
  if constexpr (Which == Op::Multiply) return a * b;
  if constexpr (Which == Op::Divide) return a / b;
  if constexpr (Which == Op::Negate) return -a;
  if constexpr (Which == Op::MultiplyAdd) return std::fma(a, b, c);
  if constexpr (Which == Op::MultiplySubtract) return std::fma(a, b, -c);
  if constexpr (Which == Op::NegatedMultiplyAdd) return std::fma(-a, b, c);
  if constexpr (Which == Op::SumOfFour) return (a + b) + (c + d);
  if constexpr (Which == Op::Minimum) return min(a, b);
  if constexpr (Which == Op::Maximum) return max(a, b);
  if constexpr (Which == Op::Absolute) return std::fabs(a);
  if constexpr (Which == Op::Floor) return std::floor(a);
  if constexpr (Which == Op::Less) return a < b ? T(1) : T(0);
  if constexpr (Which == Op::LessOrEqual) return a <= b ? T(1) : T(0);
  if constexpr (Which == Op::Equal) return a == b ? T(1) : T(0);
  if constexpr (Which == Op::Select) return a != 0 ? b : c;
  if constexpr (Which == Op::SquareRoot) return std::sqrt(a);
  if constexpr (Which == Op::Exp) return elementary::exp(a);
  if constexpr (Which == Op::ExpLessOne) return elementary::expm1(a);
  if constexpr (Which == Op::Log) return elementary::log(a);
  if constexpr (Which == Op::Power) return elementary::pow(a, b);
  if constexpr (Which == Op::Sine) return elementary::turned_sine(a, T(0));
  if constexpr (Which == Op::Cosine) return elementary::turned_sine(a, T(1));
  if constexpr (Which == Op::Tanh) return elementary::tanh(a);
  if constexpr (Which == Op::Arctan) return elementary::atan(a);
  if constexpr (Which == Op::Noise) return noise_at(keys.fixed, call, a, b, c);
  if constexpr (Which == Op::StepNoise) return noise_at(keys.this_step, call, a, b, c);
}

template <Op Which>
struct Known {
  static constexpr Op kOp = Which;
};

// Calls work(Known<op>), for an operation that is computed in each cell.
template <int First = 0, int Past = kCellOperations, class Work>
HOST_DEVICE void with_operation(Op op, const Work& work) {
  constexpr int kMiddle = (First + Past) / 2;
  if constexpr (Past - First == 1) {
    work(Known<static_cast<Op>(First)>{});
  } else if (static_cast<int>(op) < kMiddle) {
    with_operation<First, kMiddle>(op, work);
  } else {
    with_operation<kMiddle, Past>(op, work);
  }
}

template <class T>
HOST_DEVICE T operate(Op op, const T (&x)[4], NoiseKeys keys = {}, int call = 0) {
  T result = 0;
  with_operation(op, [&](auto known) { result = operate<decltype(known)::kOp>(x[0], x[1], x[2], x[3], keys, call); });
  return result;
}

}  // namespace dynascope::reaction
