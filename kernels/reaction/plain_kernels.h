// Kernels that need no tuning: the reference interpreter, and reductions over the state.
#pragma once

#include "kernels/reaction/instruction.h"
#include "kernels/reaction/state_sample.h"

namespace dynascope::reaction {

template <class T>
struct Interpret {
  Arguments<T> arguments;
  const Instruction* code;
  const Tap* taps;
  int instructions;
  int first_tap;
  int first_temporary;
  int first_output;
  int outputs;

  HOST_DEVICE void operator()(Int3 cell, Index index) const {
    T held[kMaxTemporaries + kMaxOutputs];
    for (int i = 0; i < instructions; ++i) {
      const Instruction instruction = code[i];
      T operands[4];
      UNROLL
      for (int k = 0; k < 4; ++k) {
        const int value = instruction.operands[k];
        if (k > 0 && value == instruction.operands[0]) {
          operands[k] = operands[0];
        } else if (value >= first_temporary) {
          operands[k] = held[value - first_temporary];
        } else {
          operands[k] =
              value < first_tap ? arguments.uniforms[value] : read_tap(arguments, taps[value - first_tap], cell);
        }
      }
      held[instruction.result - first_temporary] = operate(instruction.op, operands, arguments.keys, instruction.call);
    }
    for (int i = 0; i < outputs; ++i) arguments.outputs[i][index] = held[first_output - first_temporary + i];
  }
};

// One item is one tap of one cell.
template <class T>
struct GatherTaps {
  Arguments<T> arguments;
  const Tap* taps;
  int taps_per_cell;
  const Int3* cells;
  double* out;

  HOST_DEVICE void operator()(Index i) const {
    out[i] = read_tap(arguments, taps[i % taps_per_cell], cells[i / taps_per_cell]);
  }
};

template <class T>
struct FindExtremes {
  using Result = Extremes<T>;
  const T* values;
  const T* mask;

  HOST_DEVICE void operator()(Index i, Result& result) const {
    if (mask == nullptr || mask[i] != 0) result.add(values[i], i);
  }
};

struct Moments {
  double count = 0;
  double sum = 0;
  double sum_of_squares = 0;

  HOST_DEVICE void merge(const Moments& other) {
    count += other.count;
    sum += other.sum;
    sum_of_squares += other.sum_of_squares;
  }
};

// About `centre`, so that a small variance is not lost beside a large mean.
template <class T>
struct SumMoments {
  using Result = Moments;
  const T* values;
  const T* mask;
  double centre;

  HOST_DEVICE void operator()(Index i, Result& result) const {
    const double excess = values[i] - centre;
    if (mask == nullptr || mask[i] != 0) result.merge({1, excess, excess * excess});
  }
};

// Sums over the cells of one species, in fixed point.
struct TrialSums {
  static constexpr double kLargestTerm = 16;  // times the species' peak

  std::int64_t size = 0;
  std::int64_t change = 0;
  std::int64_t error = 0;
  std::int64_t signed_error = 0;
  std::int64_t roughness = 0;  // the fourth difference along x, where that lies within the domain
  std::int64_t diverged = 0;   // the number of cells that blew up

  HOST_DEVICE void merge(const TrialSums& other) {
    size += other.size;
    change += other.change;
    error += other.error;
    signed_error += other.signed_error;
    roughness += other.roughness;
    diverged += other.diverged;
  }
};

// Compares the ends of a trial in whole steps and in half steps. The pointers are at the start of a row.
template <class T>
struct SumTrial {
  using Result = TrialSums;
  const T* start;
  const T* coarse;
  const T* fine;
  const T* mask;
  int row;
  double peak;  // of the start and the fine end
  double per_unit;

  [[nodiscard]] HOST_DEVICE std::int64_t units(double value) const {
    return static_cast<std::int64_t>(value * per_unit);
  }

  HOST_DEVICE void operator()(Index i, Result& sums) const {
    if (mask != nullptr && mask[i] == 0) return;
    const double before = start[i];
    const double after = fine[i];
    const double error = coarse[i] - after;
    if (!(std::fabs(error) <= TrialSums::kLargestTerm * peak)) {
      ++sums.diverged;
      return;
    }
    sums.size += units(max(std::fabs(before), std::fabs(after)));
    sums.change += units(std::fabs(after - before));
    sums.error += units(std::fabs(error));
    sums.signed_error += units(error);
    if (const Index x = i % row; x < 2 || x + 2 >= row) return;
    if (mask != nullptr && mask[i - 2] * mask[i - 1] * mask[i + 1] * mask[i + 2] == 0) return;
    const double near = double{fine[i - 1]} + fine[i + 1];
    const double far = double{fine[i - 2]} + fine[i + 2];
    sums.roughness += units(std::fabs(far - 4 * near + 6 * after));
  }
};

struct ConvertToFloat {
  const double* values;
  float* out;

  HOST_DEVICE void operator()(Index i) const { out[i] = static_cast<float>(values[i]); }
};

}  // namespace dynascope::reaction
