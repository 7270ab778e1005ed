// Counter-based random numbers: a draw is a function of its coordinates, so thread order cannot change it and a
// checkpoint needs no generator state.
#pragma once

#include <cstdint>

#include "kernels/core/portable.h"

namespace dynascope {

// Every use of random numbers has its own stream. Stored runs depend on these values: only append.
enum class Stream : std::uint8_t {
  TipStep = 1,
  SproutSite = 2,
  FormulaNoise = 3,
  FormulaStepNoise = 4,
  PatternNoise = 5,
  PointPlace = 6,
  PointCluster = 7,
  Landscape = 8,
  NewGrain = 9,
  CloudPoint = 10,
  Signal = 11,
  FaceSample = 12,
  PorousGrain = 13,
  TipTurn = 14,
  Bud = 15,
  BedNode = 16,
  RandomEdge = 17
};

struct RandomWords {
  std::uint32_t word[4];

  // Uniform in [0, 1).
  [[nodiscard]] HOST_DEVICE float uniform(int which) const { return static_cast<float>(word[which] >> 8U) * 0x1p-24F; }
  // Likewise with 53 bits, from words 0 and 1 or from words 2 and 3.
  [[nodiscard]] HOST_DEVICE double precise(int which) const {
    return static_cast<double>(std::uint64_t{word[2 * which]} << 21U | word[2 * which + 1] >> 11U) * 0x1p-53;
  }
};

// A one-to-one scrambling, for an order that has nothing to do with place (MurmurHash3's finaliser).
HOST_DEVICE std::uint32_t scrambled(std::uint32_t x) {
  x = (x ^ x >> 16U) * 0x85EBCA6BU;
  x = (x ^ x >> 13U) * 0xC2B2AE35U;
  return x ^ x >> 16U;
}

// Philox4x32-10 (Salmon, Moraes, Dror and Shaw, SC11).
HOST_DEVICE RandomWords philox(RandomWords counter, std::uint64_t key) {
  auto key0 = static_cast<std::uint32_t>(key);
  auto key1 = static_cast<std::uint32_t>(key >> 32U);
  UNROLL
  for (int round = 0; round < 10; ++round) {
    const std::uint64_t a = std::uint64_t{0xD2511F53U} * counter.word[0];
    const std::uint64_t b = std::uint64_t{0xCD9E8D57U} * counter.word[2];
    counter = {{static_cast<std::uint32_t>(b >> 32U) ^ counter.word[1] ^ key0, static_cast<std::uint32_t>(b),
                static_cast<std::uint32_t>(a >> 32U) ^ counter.word[3] ^ key1, static_cast<std::uint32_t>(a)}};
    key0 += 0x9E3779B9U;
    key1 += 0xBB67AE85U;
  }
  return counter;
}

HOST_DEVICE RandomWords draw(std::uint64_t seed, Stream stream, Index step, std::uint32_t id) {
  const auto when = static_cast<std::uint64_t>(step);
  return philox({{id, static_cast<std::uint32_t>(stream), static_cast<std::uint32_t>(when),
                  static_cast<std::uint32_t>(when >> 32U)}},
                seed);
}

}  // namespace dynascope
