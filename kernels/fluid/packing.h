// Values in 16 bits.
//
// Rounding is stochastic, so its error averages to zero. Rounding to the nearest would lose every change of under half
// a unit in the last place, and a slowly converging flow would stall.
#pragma once

#include "kernels/core/elementary.h"
#include "kernels/core/random.h"

#ifdef __CUDACC__
#include <cuda_fp16.h>
#endif

namespace dynascope::fluid {

using elementary::bit_cast;

// The random bits for one cell in one step.
struct Dither {
  std::uint32_t bits;

  Dither() = default;
  HOST_DEVICE Dither(Index cell, std::uint32_t step)
      : bits(scrambled(static_cast<std::uint32_t>(cell) + step * 0x9E3779B9U)) {}
  // Only the high bits of each draw are good.
  [[nodiscard]] HOST_DEVICE std::uint32_t draw(int which) const {
    return bits * (0x2C1B3C6DU * static_cast<std::uint32_t>(2 * which + 1));
  }
};

// A population, as the bits of an IEEE half times 2^-15. It holds up to 2.
using Half = std::uint16_t;
constexpr float kHalfScale = 0x1p15F;

// The value plus a random fraction of a half's last place, ready to be truncated.
HOST_DEVICE float dithered(float value, std::uint32_t draw) {
  return bit_cast<float>(bit_cast<std::uint32_t>(value * kHalfScale) + (draw >> 19U));
}

HOST_DEVICE void store_value(float& slot, float value, std::uint32_t /*draw*/) { slot = value; }
HOST_DEVICE void store_value(Half& slot, float value, std::uint32_t draw) {
#ifdef __CUDA_ARCH__
  slot = __half_as_ushort(__float2half_rz(dithered(value, draw)));
#else
  const auto bits = bit_cast<std::uint32_t>(dithered(value, draw));
  const auto size = min(static_cast<std::int32_t>(bits & 0x7FFFFFFFU), 0x477FE000);
  const std::int32_t subnormal = static_cast<std::int32_t>(bit_cast<float>(min(size, 113 << 23)) * 0x1p24F);
  const std::int32_t digits = max(subnormal, (size >> 13) - (112 << 10));
  slot = static_cast<Half>((bits >> 16U & 0x8000U) | static_cast<std::uint32_t>(digits));
#endif
}

HOST_DEVICE float value_of(float slot) { return slot; }
HOST_DEVICE float value_of(Half slot) {
#ifdef __CUDA_ARCH__
  return __half2float(__ushort_as_half(slot)) * (1 / kHalfScale);
#else
  const std::int32_t digits = slot & 0x7FFF;
  const float normal = bit_cast<float>((digits + (97 << 10)) << 13);
  const float size = digits < 1024 ? static_cast<float>(digits) * 0x1p-39F : normal;
  return bit_cast<float>(bit_cast<std::uint32_t>(size) | (slot & 0x8000U) << 16U);
#endif
}

// A moment in fixed point. Density and velocity hold up to 1/2, and stress up to 1/8.
using Fixed = std::int16_t;
constexpr float kFlowScale = 0x1p16F;
constexpr float kStressScale = 0x1p18F;

HOST_DEVICE void store_scaled(float& slot, float value, float /*scale*/, std::uint32_t /*draw*/) { slot = value; }
HOST_DEVICE void store_scaled(Fixed& slot, float value, float scale, std::uint32_t draw) {
  const float offset = bit_cast<float>(0x3F800000U | draw >> 9U) - 1.5F;
#ifdef __CUDA_ARCH__
  asm("cvt.rni.s16.f32 %0, %1;" : "=h"(slot) : "f"(fmaf(value, scale, offset)));  // the product is exact
#else
  constexpr float kRounder = 0x1.8p23F;
  slot = static_cast<Fixed>(bit_cast<std::int32_t>(clamp(value * scale + offset, -32768.0F, 32767.0F) + kRounder));
#endif
}

HOST_DEVICE float scaled_value(float slot, float /*scale*/) { return slot; }
HOST_DEVICE float scaled_value(Fixed slot, float scale) { return static_cast<float>(slot) * (1 / scale); }

}  // namespace dynascope::fluid
