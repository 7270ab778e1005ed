// Sorts numbers by 64-bit keys, in the executor's memory.
#pragma once

#include <cstdint>

#include "kernels/core/buffer.h"

namespace dynascope {

struct KeyedValues {
  std::uint64_t* keys;
  int* values;
};

class Sorter {
 public:
  static constexpr double kBytesPerItem = 25;

  explicit Sorter(Executor& executor);

  // Where to write `count` pairs.
  KeyedValues prepare(Index count);
  // By the keys' low `bits`; the others must be 0. Equal keys keep their order if their values ascend.
  KeyedValues sort(int bits = 64);

 private:
  void sort_on_cpu(int bits);
  void sort_on_gpu(int bits);

  Executor& executor_;
  Index count_ = 0;
  Buffer<std::uint64_t> keys_, spare_keys_;
  Buffer<int> values_, spare_values_;
  Buffer<char> scratch_;
};

}  // namespace dynascope
