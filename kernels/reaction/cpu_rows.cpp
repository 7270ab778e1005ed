#include "kernels/reaction/cpu_rows.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "kernels/core/vectorised.h"
#include "kernels/reaction/gray_scott.h"

#ifdef __clang__
#define INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#else
#define INDEPENDENT _Pragma("GCC ivdep")
#endif

namespace dynascope::reaction {
namespace {

// The interpreter takes each instruction through this many bytes: enough to repay finding it, while the temporaries
// stay in the first cache.
constexpr int kChunkBytes = 1280;
constexpr int kCacheLine = 64;

template <class Rule>
void run_rule(const Arguments<float>& arguments, float* const* pointers, int count) {
  run_vectorised([&](auto /*lanes*/) {
    float uniforms[Rule::kTaps];
    const float* from[Rule::kTaps];
    float* to[Rule::kOutputs];
    std::copy_n(arguments.uniforms, Rule::kTaps, uniforms);
    std::copy_n(pointers, Rule::kTaps, from);
    std::copy_n(pointers + Rule::kTaps, Rule::kOutputs, to);
    const int cells = count / kRowGrain * kRowGrain;
    INDEPENDENT
    for (int i = 0; i < cells; ++i) {
      float taps[Rule::kTaps];
      float outputs[Rule::kOutputs];
      UNROLL
      for (int k = 0; k < Rule::kTaps; ++k) taps[k] = from[k][i];
      Rule::evaluate(uniforms, taps, {}, outputs);
      UNROLL
      for (int k = 0; k < Rule::kOutputs; ++k) to[k][i] = outputs[k];
    }
  });
}

// With UniformFirst, the first operand is held in a register, which saves a load.
template <Op Which, bool UniformFirst, class T>
void run_instruction(const Instruction& instruction, T* const* values, NoiseKeys keys, int count) {
  const T* a = values[instruction.operands[0]];
  const T* b = values[instruction.operands[1]];
  const T* c = values[instruction.operands[2]];
  const T* d = values[instruction.operands[3]];
  T* result = values[instruction.result];
  const T first = *a;
  const int call = instruction.call;
  for (int start = 0; start < count; start += kRowGrain) {
#pragma omp simd
    for (Index i = start; i < Index{start} + kRowGrain; ++i) {
      result[i] = operate<Which>(UniformFirst ? first : a[i], b[i], c[i], d[i], keys, call);
    }
  }
}

}  // namespace

template <class T>
RowEvaluator<T>::RowEvaluator(const Program& program, int gray_scott_dimensions)
    : program_(program), gray_scott_dimensions_(gray_scott_dimensions), values_(program.values()) {
  const int rows = program.first_tap() + program.first_output() - program.first_temporary();
  storage_.resize((rows * kChunkBytes + kCacheLine) / sizeof(T));
  void* start = storage_.data();
  std::size_t room = storage_.size() * sizeof(T);
  T* next = static_cast<T*>(std::align(kCacheLine, 0, start, room));
  for (int value = 0; value < program.first_output(); ++value) {
    if (value >= program.first_tap() && value < program.first_temporary()) continue;
    values_[value] = std::exchange(next, next + kChunkBytes / sizeof(T));
  }
}

template <class T>
void RowEvaluator<T>::set_arguments(const Arguments<T>& arguments) {
  arguments_ = &arguments;
  for (int i = 0; i < program_.first_tap(); ++i) {
    const T uniform = arguments.uniforms[i];
    if (*values_[i] == uniform && std::signbit(*values_[i]) == std::signbit(uniform)) continue;
    std::fill_n(values_[i], kChunkBytes / sizeof(T), uniform);
  }
}

template <class T>
void RowEvaluator<T>::interpret(int count) {
  run_vectorised([&](auto /*lanes*/) {
    for (const Instruction& instruction : program_.code()) {
      with_operation(instruction.op, [&](auto known) {
        constexpr Op kOp = decltype(known)::kOp;
        if constexpr (kOp < Op::SumOfFour) {
          if (instruction.operands[0] < program_.first_tap()) {
            return run_instruction<kOp, true>(instruction, values_.data(), {}, count);
          }
        }
        run_instruction<kOp, false>(instruction, values_.data(), arguments_->keys, count);
      });
    }
  });
}

template <class T>
void RowEvaluator<T>::run(T* const* pointers, int count) {
  if constexpr (std::is_same_v<T, float>) {
    if (gray_scott_dimensions_ == 2) return run_rule<GrayScott<2>>(*arguments_, pointers, count);
    if (gray_scott_dimensions_ == 3) return run_rule<GrayScott<3>>(*arguments_, pointers, count);
  }
  constexpr int kChunk = kChunkBytes / sizeof(T);
  static_assert(kChunk % kRowGrain == 0);
  const int taps = program_.first_temporary() - program_.first_tap();
  for (int start = 0; start < count; start += kChunk) {
    for (int i = 0; i < taps; ++i) values_[program_.first_tap() + i] = pointers[i] + start;
    for (int i = 0; i < program_.outputs(); ++i) values_[program_.first_output() + i] = pointers[taps + i] + start;
    interpret(std::min(kChunk, count - start));
  }
}

template class RowEvaluator<float>;
template class RowEvaluator<double>;

}  // namespace dynascope::reaction
