// A decaying field ends in subnormal numbers, which are tens of times slower on many CPUs. In FP32 they can be flushed
// to zero, as a GPU does with --ftz. GPUs cannot flush in FP64, so there neither does.
#pragma once

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

namespace dynascope {

// Holds for this thread, while the object lives.
template <class T>
class FlushSubnormals {
#ifdef __x86_64__
 public:
  FlushSubnormals() {
    constexpr unsigned kFlushResultsAndOperands = 0x8040;
    if (sizeof(T) == sizeof(float)) _mm_setcsr(before_ | kFlushResultsAndOperands);
  }
  ~FlushSubnormals() { _mm_setcsr(before_); }
  FlushSubnormals(const FlushSubnormals&) = delete;
  FlushSubnormals& operator=(const FlushSubnormals&) = delete;

 private:
  unsigned before_ = _mm_getcsr();
#endif
};

}  // namespace dynascope
