#include "kernels/reaction/cpu_rows.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "kernels/core/vectorised.h"
#include "kernels/reaction/gray_scott.h"

namespace dynascope::reaction {
namespace {

// The interpreter applies each instruction to this many bytes: enough to amortise the dispatch, while the temporaries
// stay in the L1 cache.
constexpr int kChunkBytes = 1280;

// A register's worth of a row, with its neighbours along it. They are shifted out of whole registers, since every load
// of 64 bytes that is misaligned by one cell would span two cache lines.
template <int Count>
struct SlidingCells {
  typedef float Pack __attribute__((vector_size(4 * Count), aligned(4)));  // NOLINT(modernize-use-using): GCC needs it

  void start(const float* row) {
    here = *reinterpret_cast<const Pack*>(row - Count);
    after = *reinterpret_cast<const Pack*>(row);
  }
  template <int... Lane>
  void move_to(const float* cells, std::integer_sequence<int, Lane...> /*lanes*/) {
    const Pack before = here;
    here = after;
    after = *reinterpret_cast<const Pack*>(cells + Count);
    *reinterpret_cast<Pack*>(along[0]) = __builtin_shufflevector(before, here, (Lane + Count - 1)...);
    *reinterpret_cast<Pack*>(along[1]) = here;
    *reinterpret_cast<Pack*>(along[2]) = __builtin_shufflevector(here, after, (Lane + 1)...);
  }

  Pack here;
  Pack after;
  float along[3][Count];
};

template <class Rule, class Read>
HOST_DEVICE void step_cell(const float* uniforms, float* const* to, Index cell, Read read) {
  float taps[Rule::kTaps];
  float outputs[Rule::kOutputs];
  UNROLL
  for (int k = 0; k < Rule::kTaps; ++k) taps[k] = read(k);
  Rule::evaluate(uniforms, taps, {}, outputs);
  UNROLL
  for (int k = 0; k < Rule::kOutputs; ++k) to[k][cell] = outputs[k];
}

template <class Rule>
void run_rule(const Arguments<float>& arguments, float* const* pointers, int count, Prefetch prefetch) {
  run_vectorised([&]<int Count>(Lanes<Count> /*lanes*/) {
    constexpr bool kSlides = Count == 16;  // with narrower registers, loading is quicker
    float uniforms[Rule::kTaps];
    const float* from[Rule::kTaps];
    float* to[Rule::kOutputs];
    std::copy_n(arguments.uniforms, Rule::kTaps, uniforms);
    std::copy_n(pointers, Rule::kTaps, from);
    std::copy_n(pointers + Rule::kTaps, Rule::kOutputs, to);
    const auto centre = [&](int plane) { return from[plane * Rule::kStar + Rule::kDimensions]; };
    SlidingCells<Count> sliding[Rule::kPlanes];
    UNROLL
    for (int plane = 0; plane < Rule::kPlanes; ++plane) sliding[plane].start(centre(plane));
    const Prefetch ahead = prefetch;
    for (int start = 0, past = count; start < past; start += kRowGrain) {
      ahead.at(start);
      UNROLL
      for (int offset = 0; offset < kRowGrain; offset += Count) {
        const Index first = Index{start} + offset;
        UNROLL
        for (int plane = 0; plane < Rule::kPlanes; ++plane)
          sliding[plane].move_to(centre(plane) + first, std::make_integer_sequence<int, Count>());
#pragma omp simd simdlen(Count)
        for (int lane = 0; lane < Count; ++lane)
          step_cell<Rule>(uniforms, to, first + lane, [&](int k) {
            const Tap tap = Rule::tap(k);
            return kSlides && tap.offset.y == 0 && tap.offset.z == 0 ? sliding[tap.plane].along[tap.offset.x + 1][lane]
                                                                     : from[k][first + lane];
          });
      }
    }
  });
}

// With UniformFirst, the first operand is held in a register, which saves a load.
template <Op Which, bool UniformFirst, class T>
HOST_DEVICE void run_instruction(const Instruction& instruction, T* const* values, NoiseKeys keys, int count) {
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

// Pairs that are common in rates and in steps. A fused operation here has a uniform as its first operand.
struct Pairing {
  Op first;
  Op second;
  int operand;  // of the second, that the first gives
};
constexpr std::array<Pairing, 8> kPairings = {{{Op::SumOfFour, Op::MultiplyAdd, 2},
                                               {Op::Add, Op::MultiplyAdd, 2},
                                               {Op::Subtract, Op::MultiplyAdd, 1},
                                               {Op::MultiplyAdd, Op::MultiplyAdd, 1},
                                               {Op::NegatedMultiplyAdd, Op::MultiplyAdd, 1},
                                               {Op::MultiplySubtract, Op::MultiplyAdd, 2},
                                               {Op::MultiplyAdd, Op::NegatedMultiplyAdd, 2},
                                               {Op::Multiply, Op::Multiply, 1}}};
constexpr int kUnpaired = kPairings.size();

constexpr bool is_fused(Op op) { return op >= Op::MultiplyAdd && op <= Op::NegatedMultiplyAdd; }

int pairing_at(const Program& program, std::size_t at) {
  const std::vector<Instruction>& code = program.code();
  const int result = code[at].result;
  if (at + 1 == code.size() || result >= program.first_output()) return kUnpaired;
  for (std::size_t later = at + 2; later < code.size() && code[later - 1].result != result; ++later) {
    if (std::ranges::count(code[later].operands, result) > 0) return kUnpaired;
  }
  const auto is = [&](const Instruction& instruction, Op op) {
    return instruction.op == op && (!is_fused(op) || instruction.operands[0] < program.first_tap());
  };
  const auto fits = [&](const Pairing& pairing) {
    return is(code[at], pairing.first) && is(code[at + 1], pairing.second) &&
           code[at + 1].operands[pairing.operand] == result && std::ranges::count(code[at + 1].operands, result) == 1;
  };
  return static_cast<int>(std::ranges::find_if(kPairings, fits) - kPairings.begin());
}

template <int Which = 0, class T>
HOST_DEVICE void run_pair(int pairing, const Instruction* pair, T* const* values, int count) {
  if constexpr (Which + 1 < kUnpaired) {
    if (pairing != Which) return run_pair<Which + 1>(pairing, pair, values, count);
  }
  constexpr Pairing kPairing = kPairings[Which];
  const T* a = values[pair[0].operands[0]];
  const T* b = values[pair[0].operands[1]];
  const T* c = values[pair[0].operands[2]];
  const T* d = values[pair[0].operands[3]];
  const T* factor = values[pair[1].operands[0]];
  const T* other = values[pair[1].operands[3 - kPairing.operand]];
  T* result = values[pair[1].result];
  const T first_uniform = *a;
  const T second_uniform = *factor;
  for (int start = 0; start < count; start += kRowGrain) {
#pragma omp simd
    for (Index i = start; i < Index{start} + kRowGrain; ++i) {
      const T given = operate<kPairing.first>(is_fused(kPairing.first) ? first_uniform : a[i], b[i], c[i], d[i]);
      result[i] =
          operate<kPairing.second>(is_fused(kPairing.second) ? second_uniform : factor[i],
                                   kPairing.operand == 1 ? given : other[i], kPairing.operand == 2 ? given : other[i]);
    }
  }
}

}  // namespace

template <class T>
RowEvaluator<T>::RowEvaluator(const Program& program, int gray_scott_dimensions)
    : program_(program), gray_scott_dimensions_(gray_scott_dimensions), values_(program.values()) {
  for (std::size_t at = 0; at < program.code().size(); at += steps_.back().pairing == kUnpaired ? 1 : 2) {
    steps_.push_back({&program.code()[at], pairing_at(program, at)});
  }
  const int rows = program.first_tap() + program.first_output() - program.first_temporary();
  storage_.resize((rows * kChunkBytes + kCacheLine) / sizeof(T));
  void* start = storage_.data();
  std::size_t room = storage_.size() * sizeof(T);
  T* next = static_cast<T*>(std::align(kCacheLine, 0, start, room));
  for (int value = 0; value < program.first_output(); ++value) {
    if (value >= program.first_tap() && value < program.first_temporary()) continue;
    values_[value] =
        std::exchange(next, next + kChunkBytes / sizeof(T));  // NOLINT(bugprone-sizeof-expression): a count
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
    for (const Step& step : steps_) {
      if (step.pairing != kUnpaired) {
        run_pair(step.pairing, step.first, values_.data(), count);
        continue;
      }
      const Instruction& instruction = *step.first;
      // Whatever is not inlined here would be compiled for the baseline instructions.
      with_operation(instruction.op, [&](auto known) __attribute__((always_inline)) {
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
void RowEvaluator<T>::run(T* const* pointers, int count, Prefetch prefetch) {
  if constexpr (std::is_same_v<T, float>) {
    if (gray_scott_dimensions_ == 2) return run_rule<GrayScott<2>>(*arguments_, pointers, count, prefetch);
    if (gray_scott_dimensions_ == 3) return run_rule<GrayScott<3>>(*arguments_, pointers, count, prefetch);
  }
  constexpr int kChunk = kChunkBytes / sizeof(T);
  static_assert(kChunk % kRowGrain == 0);
  const int taps = program_.first_temporary() - program_.first_tap();
  for (int start = 0; start < count; start += kChunk) {
    for (int i = 0; i < taps; ++i) values_[program_.first_tap() + i] = pointers[i] + start;
    for (int i = 0; i < program_.outputs(); ++i) values_[program_.first_output() + i] = pointers[taps + i] + start;
    for (int cell = start; cell < start + kChunk; cell += kRowGrain) prefetch.at(cell);
    interpret(std::min(kChunk, count - start));
  }
}

template class RowEvaluator<float>;
template class RowEvaluator<double>;

}  // namespace dynascope::reaction
