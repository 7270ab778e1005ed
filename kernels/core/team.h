// The processes that share one run. Every call is made by all of them, in the same order.
#pragma once

#include <span>
#include <vector>

#include "kernels/core/executor.h"

namespace dynascope {

class Team {
 public:
  struct Message {
    int rank;
    int tag;
    std::span<char> bytes;
  };

  virtual ~Team() = default;

  [[nodiscard]] virtual int rank() const = 0;
  [[nodiscard]] virtual int size() const = 0;
  // `all` has room for as many bytes from each.
  virtual void gather(const void* own, void* all, std::size_t bytes) = 0;
  // Each gets the bitwise or of everybody's.
  virtual void combine(void* bytes, std::size_t count) = 0;
  // These two are only between those that the messages name.
  virtual void start(std::span<const Message> sent, std::span<const Message> received) = 0;
  virtual void finish() = 0;

  template <class T>
  std::vector<T> gathered(const T& own) {
    std::vector<T> all(size());
    gather(&own, all.data(), sizeof(T));
    return all;
  }
  void wait_for_all() { gathered(0); }
};

// With no team, these three change nothing.
inline bool leads(const Executor& executor) { return executor.team() == nullptr || executor.team()->rank() == 0; }

template <class T>
T as_the_leader_has(const Executor& executor, const T& own) {
  return executor.team() == nullptr ? own : executor.team()->gathered(own)[0];
}

template <class Result>
Result merged(const Executor& executor, const Result& own) {
  if (executor.team() == nullptr) return own;
  Result total;
  for (const Result& each : executor.team()->gathered(own)) total.merge(each);
  return total;
}

}  // namespace dynascope
