// The sign of a sum of products of doubles, with no rounding: the products are added into one long integer.
//
// Every factor must be a coordinate (see kLargestCoordinate) or an exact difference of two.
#pragma once

#include "kernels/core/elementary.h"

namespace dynascope::geometry {

// A coordinate is 0, or between these in size. Products of four differences then neither overflow nor underflow.
constexpr double kSmallestCoordinate = 1e-50;
constexpr double kLargestCoordinate = 1e50;

class ExactPolynomial {
 public:
  // All the terms of one sum must have the same number of factors.
  template <class... Factors>
  HOST_DEVICE void add(Factors... given) {
    constexpr int kFactors = sizeof...(Factors);
    if (((given == 0) || ...)) return;
    const std::uint64_t bits[] = {elementary::bit_cast<std::uint64_t>(given)...};
    int shift = 0;
    std::uint64_t signs = 0;
    UNROLL
    for (const std::uint64_t factor : bits) {
      shift += static_cast<int>(factor >> 52U & 0x7FFU) - kMinExponent;
      signs ^= factor;
    }
    std::uint32_t product[2 * kFactors + 1] = {1U << (shift % 32)};
    UNROLL
    for (int k = 0; k < kFactors; ++k) multiply(product, 2 * k + 1, (bits[k] & (kLeadingBit - 1)) | kLeadingBit);
    UNROLL
    for (int i = 0; i <= 2 * kFactors; ++i)
      digits_[shift / 32 + i] += signs >> 63U == 0 ? Index{product[i]} : -Index{product[i]};
    lowest_ = min(lowest_, shift / 32);
    highest_ = max(highest_, shift / 32 + 2 * kFactors);
  }

  [[nodiscard]] HOST_DEVICE int sign() const {
    Index carry = 0;
    std::uint32_t any = 0;
    for (int i = lowest_; i <= highest_; ++i) {
      carry += digits_[i];
      any |= static_cast<std::uint32_t>(carry);
      carry >>= 32;
    }
    if (carry < 0) return -1;
    return carry > 0 || any != 0 ? 1 : 0;
  }

 private:
  // Biased exponents of a factor: from that of the smallest coordinate's last bit, to that of twice the largest.
  static constexpr int kMinExponent = 1023 - 167 - 52;
  static constexpr int kGreatestExponent = 1023 + 167;
  static constexpr int kDigits = 4 * (kGreatestExponent - kMinExponent) / 32 + 9;
  static constexpr std::uint64_t kLeadingBit = std::uint64_t{1} << 52U;

  // Multiplies a number of `length` digits by one of 53 bits.
  HOST_DEVICE static void multiply(std::uint32_t* number, int length, std::uint64_t factor) {
    std::uint64_t carry = 0;
    UNROLL
    for (int i = 0; i < length + 2; ++i) {
      const std::uint64_t digit = number[i];
      const std::uint64_t low = digit * (factor & 0xFFFFFFFFU) + (carry & 0xFFFFFFFFU);
      carry = (carry >> 32U) + (low >> 32U) + digit * (factor >> 32U);
      number[i] = static_cast<std::uint32_t>(low);
    }
  }

  Index digits_[kDigits] = {};  // in base 2^32, with their carries still in them
  int lowest_ = kDigits;
  int highest_ = 0;
};

}  // namespace dynascope::geometry
