// Wall-clock time.
#pragma once

#include <chrono>

namespace dynascope {

template <class Work>
double seconds_taken(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

}  // namespace dynascope
