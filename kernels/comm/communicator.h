// The MPI ranks that share one run. Calls are collective unless they say otherwise.
#pragma once

#include <span>
#include <vector>

#include "kernels/core/buffer.h"

namespace dynascope {

class Communicator {
 public:
  struct Message {
    int rank;
    int tag;
    std::span<char> bytes;
  };

  virtual ~Communicator() = default;

  [[nodiscard]] virtual int rank() const = 0;
  [[nodiscard]] virtual int size() const = 0;
  // `all` has room for as many bytes from each rank.
  virtual void gather(const void* own, void* all, std::size_t bytes) = 0;
  // An all-reduce by bitwise or.
  virtual void combine(void* bytes, std::size_t count) = 0;
  // Point to point: start() posts the messages, and finish() waits for them.
  virtual void start(std::span<const Message> sent, std::span<const Message> received) = 0;
  virtual void finish() = 0;

  template <class T>
  std::vector<T> all_gather(const T& own) {
    std::vector<T> all(size());
    gather(&own, all.data(), sizeof(T));
    return all;
  }
  void barrier() { all_gather(0); }
};

// With no communicator, these three change nothing.
inline bool is_root_rank(const Executor& executor) {
  return executor.communicator() == nullptr || executor.communicator()->rank() == 0;
}

template <class T>
T broadcast(const Executor& executor, const T& own) {
  return executor.communicator() == nullptr ? own : executor.communicator()->all_gather(own)[0];
}

template <class Result>
Result merged(const Executor& executor, const Result& own) {
  if (executor.communicator() == nullptr) return own;
  Result total;
  for (const Result& each : executor.communicator()->all_gather(own)) total.merge(each);
  return total;
}

// The same for an array in the executor's memory.
template <class Sum>
std::vector<Sum> summed_over_ranks(Executor& executor, const Sum* own, Index count) {
  std::vector<Sum> sums = downloaded(executor, own, count);
  for (Sum& sum : sums) sum = merged(executor, sum);
  return sums;
}

}  // namespace dynascope
