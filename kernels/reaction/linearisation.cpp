#include "kernels/reaction/linearisation.h"

#include <algorithm>
#include <utility>

#include "kernels/core/vectorised.h"

namespace dynascope::reaction {
namespace {

// The number of operands with a derivative.
constexpr int sloped_operands(Op op) {
  if (op == Op::SumOfFour) return 4;
  if (op == Op::MultiplyAdd || op == Op::MultiplySubtract || op == Op::NegatedMultiplyAdd || op == Op::Select) return 3;
  return 2;
}

ALWAYS_INLINE std::array<double, 4> slopes_of(Op op, double a, double b, double result) {
  const auto either = [](bool first) { return std::array{first ? 1.0 : 0.0, first ? 0.0 : 1.0, 0.0, 0.0}; };
  switch (op) {
    case Op::Copy: return {1};
    case Op::Add: return {1, 1};
    case Op::Subtract: return {1, -1};
    case Op::Multiply: return {b, a};
    case Op::Divide: return {1 / b, -result / b};
    case Op::Negate: return {-1};
    case Op::MultiplyAdd: return {b, a, 1};
    case Op::MultiplySubtract: return {b, a, -1};
    case Op::NegatedMultiplyAdd: return {-b, -a, 1};
    case Op::SumOfFour: return {1, 1, 1, 1};
    case Op::Minimum: return either(a <= b);
    case Op::Maximum: return either(a >= b);
    case Op::Absolute: return {a < 0 ? -1.0 : 1.0};
    case Op::Select: return {0, a != 0 ? 1.0 : 0.0, a != 0 ? 0.0 : 1.0};
    // A root is infinitely steep at zero, but no step could follow that, and it does not make one unstable.
    case Op::SquareRoot: return {0.5 / std::max(result, 1e-2)};
    case Op::Power: return {b * std::pow(b > 0 && b < 1 ? std::max(a, 1e-4) : a, b - 1), result * std::log(a)};
    case Op::Exp: return {result};
    case Op::ExpLessOne: return {result + 1};
    case Op::Log: return {1 / a};
    case Op::Sine: return {std::cos(a)};
    case Op::Cosine: return {-std::sin(a)};
    case Op::Tanh: return {1 - result * result};
    case Op::Arctan: return {1 / (1 + a * a)};
    default: return {};
  }
}

}  // namespace

Linearisation::Linearisation(const Program& program, int dimensions)
    : program_(program),
      dimensions_(dimensions),
      tries_waves_(!program.is_star() && std::max({program.reach().x, program.reach().y, program.reach().z}) <= 2),
      values_(program.values()),
      slopes_(program.code().size()),
      adjoints_(program.values()) {
  const std::vector<Tap>& taps = program.taps();
  for (int s = 0; s < program.outputs(); ++s) {
    const auto own = std::ranges::equal_range(taps, s, {}, &Tap::plane);
    taps_of_[s] = {static_cast<int>(own.begin() - taps.begin()), static_cast<int>(own.end() - taps.begin())};
  }
  for (const Tap& tap : taps) {
    TapWeights& weights = weights_.emplace_back();
    for (int axis = 0; axis < 3; ++axis) {
      constexpr std::array<double, 4> kCosines = {1, 0, -1, 0};
      const auto quarter = static_cast<unsigned>(tap.offset[axis]) % 4;
      weights.two_cells[axis] = kCosines[2 * quarter % 4] - 1;
      weights.four_cells[axis] = kCosines[quarter] - 1;
      weights.odd[axis] = kCosines[(quarter + 3) % 4];
    }
    weights.checkerboard = dot(tap.offset, {1, 1, 1}) % 2 == 0 ? 1 : -1;
  }
}

void Linearisation::set_uniforms(const std::vector<double>& uniforms) {
  for (std::size_t i = 0; i < uniforms.size(); ++i) values_[i].fill(uniforms[i]);
}

void Linearisation::evaluate() {
  run_vectorised([&](auto /*lanes*/) {
    for (std::size_t i = 0; i < slopes_.size(); ++i) {
      const Instruction& instruction = program_.code()[i];
      std::array<Batch, 4> in;
      for (int k = 0; k < 4; ++k) in[k] = values_[instruction.operands[k]];
      Batch& results = values_[instruction.result];
      std::array<Batch, 4>& slopes = slopes_[i];
      with_operation(instruction.op, [&](auto known) {
        constexpr Op kOp = decltype(known)::kOp;
        results = make_batch([&](int c) { return operate<kOp>(in[0][c], in[1][c], in[2][c], in[3][c]); });
        for (int c = 0; c < kBatchSize; ++c) {
          const std::array<double, 4> found = slopes_of(kOp, in[0][c], in[1][c], results[c]);
          for (int k = 0; k < sloped_operands(kOp); ++k) slopes[k][c] = found[k];
        }
      });
    }
  });
}

// Reverse-mode differentiation: one sweep gives the rate's derivative by every tap.
void Linearisation::differentiate(int species) {
  std::ranges::fill(adjoints_, Batch{});
  adjoints_[program_.first_output() + species].fill(1);
  for (std::size_t i = slopes_.size(); i-- > 0;) {
    const Instruction& instruction = program_.code()[i];
    const Batch adjoint = std::exchange(adjoints_[instruction.result], {});
    for (int k = 0; k < sloped_operands(instruction.op); ++k) {
      Batch& sum = adjoints_[instruction.operands[k]];
      const Batch& slope = slopes_[i][k];
      // A branch that is not taken may be undefined, and must contribute nothing.
      sum =
          make_batch([&](int c) { return sum[c] + ((adjoint[c] != 0) & (slope[c] != 0) ? adjoint[c] * slope[c] : 0); });
    }
  }
}

template <class Weight>
Batch Linearisation::sum_of_slopes(int plane, const Weight& weight) const {
  Batch sum{};
  for (int i = taps_of_[plane].first; i < taps_of_[plane].second; ++i) {
    const Batch& slope = adjoints_[program_.first_tap() + i];
    const double factor = weight(weights_[i]);
    sum = make_batch([&](int c) { return sum[c] + factor * slope[c]; });
  }
  return sum;
}

const Linearisation::Response& Linearisation::respond(int species) {
  responding_ = species;
  run_vectorised([&](auto /*lanes*/) {
    differentiate(species);
    for (int other = 0; other < program_.outputs(); ++other)
      response_.uniform[other] = sum_of_slopes(other, [](const TapWeights&) { return 1.0; });
    for (int axis = 0; axis < dimensions_; ++axis) {
      const Batch two = sum_of_slopes(species, [&](const TapWeights& tap) { return tap.two_cells[axis]; });
      const Batch four = sum_of_slopes(species, [&](const TapWeights& tap) { return tap.four_cells[axis]; });
      const Batch hyperdiffusion = make_batch([&](int c) { return (four[c] * 2 - two[c]) / 8; });
      response_.hyperdiffusion[axis] = hyperdiffusion;
      response_.diffusion[axis] = make_batch([&](int c) { return four[c] / -2 - hyperdiffusion[c] * 2; });
    }
  });
  return response_;
}

// The sum of the absolute derivatives by a plane's taps bounds its response to any wave. For wider stencils that is too
// high by up to a half, so there the waves of two and four cells are tried.
Batch Linearisation::largest_response(int plane) const {
  const int first = taps_of_[plane].first;
  const int past = taps_of_[plane].second;
  const Batch* slopes = adjoints_.data() + program_.first_tap();
  Batch largest{};
  if (!tries_waves_) {
    for (int i = first; i < past; ++i) largest = make_batch([&](int c) { return largest[c] + std::abs(slopes[i][c]); });
    return largest;
  }
  for (int wave = 0; wave < std::array{0, 3, 9, 27}[dimensions_]; ++wave) {
    const Int3 pace = cell_at({3, 3, 3}, wave);
    std::array<Batch, 4> by_phase{};
    for (int i = first; i < past; ++i) {
      Batch& sum = by_phase[static_cast<unsigned>(dot(program_.taps()[i].offset, pace)) % 4];
      sum = make_batch([&](int c) { return sum[c] + slopes[i][c]; });
    }
    largest = make_batch([&](int c) {
      return std::max(largest[c],
                      std::abs(by_phase[0][c] - by_phase[2][c]) + std::abs(by_phase[1][c] - by_phase[3][c]));
    });
  }
  return largest;
}

const Linearisation::Waves& Linearisation::waves() {
  run_vectorised([&](auto /*lanes*/) {
    for (int other = 0; other < program_.outputs(); ++other) {
      waves_.largest[other] = largest_response(other);
      waves_.checkerboard[other] = sum_of_slopes(other, [](const TapWeights& tap) { return tap.checkerboard; });
    }
    for (int axis = 0; axis < dimensions_; ++axis)
      waves_.drift[axis] = sum_of_slopes(responding_, [&](const TapWeights& tap) { return tap.odd[axis]; });
  });
  return waves_;
}

}  // namespace dynascope::reaction
