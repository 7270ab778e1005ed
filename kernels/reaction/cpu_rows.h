// A program applied to a run of consecutive cells, with the CPU's vector instructions.
#pragma once

#include <vector>

#include "kernels/reaction/program.h"

namespace dynascope::reaction {

// Runs are a multiple of this many cells long.
constexpr int kRowGrain = 32;
constexpr int kCacheLine = 64;

// Memory to prefetch during a run: one address per kRowGrain cells, `stride` bytes on from the last.
struct Prefetch {
  const char* start = nullptr;
  int stride = 0;

  void at(int cell) const { __builtin_prefetch(start + cell / kRowGrain * stride, 0, 2); }
};

// Each thread needs its own.
template <class T>
class RowEvaluator {
 public:
  // `gray_scott_dimensions` is 0 unless the program is that one.
  RowEvaluator(const Program& program, int gray_scott_dimensions);

  void set_arguments(const Arguments<T>& arguments);
  // There is a pointer to the first cell for each of the program's taps, and then for each of its outputs.
  void run(T* const* pointers, int count, Prefetch prefetch);

 private:
  // One instruction, or two of which the second alone uses the first's result. That then stays in a register.
  struct Step {
    const Instruction* first;
    int pairing;
  };

  void interpret(int count);

  const Program& program_;
  int gray_scott_dimensions_;
  const Arguments<T>* arguments_ = nullptr;
  std::vector<Step> steps_;
  std::vector<T> storage_;
  std::vector<T*> values_;
};

}  // namespace dynascope::reaction
