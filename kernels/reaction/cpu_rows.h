// A program applied to a run of consecutive cells, with the CPU's vector instructions.
#pragma once

#include <vector>

#include "kernels/reaction/program.h"

namespace dynascope::reaction {

// Runs are a multiple of this many cells long.
constexpr int kRowGrain = 16;

// Each thread needs its own.
template <class T>
class RowEvaluator {
 public:
  // `gray_scott_dimensions` is 0 unless the program is that one.
  RowEvaluator(const Program& program, int gray_scott_dimensions);

  void set_arguments(const Arguments<T>& arguments);
  // There is a pointer to the first cell for each of the program's taps, and then for each of its outputs.
  void run(T* const* pointers, int count);

 private:
  void interpret(int count);

  const Program& program_;
  int gray_scott_dimensions_;
  const Arguments<T>* arguments_ = nullptr;
  std::vector<T> storage_;
  std::vector<T*> values_;
};

}  // namespace dynascope::reaction
