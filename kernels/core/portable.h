// What a formula needs in order to be compiled for both the CPU and the GPU.
//
// Both compilers run with contraction off and formulas use only correctly rounded operations, so the two back ends
// give the same bits. Where a fused multiply-add is wanted, write fmaf.
#pragma once

#include <cmath>
#include <cstdint>

#define ALWAYS_INLINE __attribute__((always_inline)) inline
#ifdef __CUDACC__
#define HOST_DEVICE __host__ __device__ __forceinline__
#define HOST_DEVICE_COLD __host__ __device__ __noinline__ inline
#else
#define HOST_DEVICE ALWAYS_INLINE
#define HOST_DEVICE_COLD __attribute__((noinline)) inline
#endif

#if defined(__CUDA_ARCH__) || defined(__clang__)
#define UNROLL _Pragma("unroll")
#elif defined(__CUDACC__)
#define UNROLL
#else
#define UNROLL _Pragma("GCC unroll 32")
#endif

namespace dynascope {

using Index = std::int64_t;

template <class T>
HOST_DEVICE constexpr T min(T a, T b) {
  return b < a ? b : a;
}
template <class T>
HOST_DEVICE constexpr T max(T a, T b) {
  return a < b ? b : a;
}
template <class T>
HOST_DEVICE constexpr T clamp(T value, T low, T high) {
  return min(max(value, low), high);
}

HOST_DEVICE constexpr int ceil_div(int a, int b) { return (a + b - 1) / b; }

// The place of the lowest bit that is set. There must be one.
HOST_DEVICE int lowest_bit(std::uint64_t bits) {
#ifdef __CUDA_ARCH__
  return __ffsll(static_cast<long long>(bits)) - 1;
#else
  return __builtin_ctzll(bits);
#endif
}

// 1/x, correctly rounded, for x in [1e-37, 1e37]. That range spares the GPU its slow path for subnormal numbers.
HOST_DEVICE float reciprocal(float x) {
#ifdef __CUDA_ARCH__
  float estimate;
  asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(estimate) : "f"(x));
  return fmaf(estimate, fmaf(-x, estimate, 1.0F), estimate);
#else
  return 1.0F / x;
#endif
}

// A sum in fixed point, so that its value does not depend on the order of its terms. It holds up to 2^31.
struct ExactSum {
  static constexpr float kUnit = 4294967296.0F;
  std::int64_t units = 0;

  HOST_DEVICE void add(float term) { units += static_cast<std::int64_t>(clamp(term, -1e6F, 1e6F) * kUnit); }
  HOST_DEVICE void merge(const ExactSum& other) { units += other.units; }
  [[nodiscard]] HOST_DEVICE double value() const { return static_cast<double>(units) / kUnit; }
};

}  // namespace dynascope
