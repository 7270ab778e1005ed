// A warp takes a run of pairs, and packs those that touch so that every lane has a contact to work on.
#include <cstdlib>

#include "kernels/granular/heavy_launch.cuh"
#include "kernels/granular/sphere_kernels.h"

namespace dynascope::granular {
namespace {

constexpr int kWarps = 4;
constexpr unsigned kAllLanes = 0xFFFFFFFFU;

// The lanes' wrenches are added six parts at a time, so that one grain's reach memory as one request.
struct Outbox {
  float parts[64 * 6];
  int grains[64];

  __device__ void put(int place, int grain, const Wrench& wrench) {
    grains[place] = grain;
    auto* to = reinterpret_cast<float2*>(parts + 6 * place);
    to[0] = {wrench.force.x, wrench.force.y};
    to[1] = {wrench.force.z, wrench.torque.x};
    to[2] = {wrench.torque.y, wrench.torque.z};
  }
  __device__ void send(int count, int lane, WrenchSum* sums) const {
    __syncwarp();
    const int place = lane / 6;
    for (int first = 0; first + place < count && lane < 30; first += 5)
      atomicAdd(reinterpret_cast<double*>(sums + grains[first + place]) + lane % 6, double{parts[6 * first + lane]});
    __syncwarp();
  }
};

template <int Rounds, bool Rolls, int Least, bool Direct>
__global__ void __launch_bounds__(32 * kWarps, Least) press_spheres(const __grid_constant__ PressSpheres press, Order order) {
  __shared__ std::uint8_t all_picks[kWarps][32 * Rounds];
  __shared__ __align__(16) Outbox outboxes[kWarps];
  start_in_order(order);
  const int lane = threadIdx.x % 32;
  std::uint8_t* picks = all_picks[threadIdx.x / 32];
  Outbox& outbox = outboxes[threadIdx.x / 32];
  const Pairs& pairs = press.pairs;
  const Index start = (Index{blockIdx.x} * kWarps + threadIdx.x / 32) * (32 * Rounds);

  // All the loads come first, so that they overlap.
  Pair own[Rounds];
  bool touches[Rounds];
  const bool is_void = press.turn.is_void();
  UNROLL
  for (int k = 0; k < Rounds; ++k) own[k] = pairs.items[lesser(start + 32 * k + lane, pairs.count - 1)];
  if (is_void) return finish_in_order();
  UNROLL
  for (int k = 0; k < Rounds; ++k) touches[k] = press.overlaps(own[k]);
  int count = 0;
  UNROLL
  for (int k = 0; k < Rounds; ++k) {
    const bool exists = start + 32 * k + lane < pairs.count;
    if (exists) press.note(start + 32 * k + lane, own[k], touches[k]);
    const unsigned picked = __ballot_sync(kAllLanes, exists && touches[k]);
    if (exists && touches[k]) picks[count + __popc(picked & ((1U << lane) - 1))] = 32 * k + lane;
    count += __popc(picked);
  }
  __syncwarp();

  for (int first = 0; first < count; first += 32) {
    if (first + lane < count) {
      const Index p = start + picks[first + lane];
      const Pair pair = pairs.items[p];
      const Sphere a = press.sphere(pair.first);
      const Sphere b = press.sphere(pair.second);
      Float3 shear = pairs.shears[p];
      Float3 couple = Rolls ? pairs.couples[p] : Float3{};
      const Exchange exchange =
          press.press(press.grains.law(a.motion.kind, b.motion.kind), a, b, shear, Rolls ? &couple : nullptr);
      pairs.shears[p] = shear;
      if (Rolls) pairs.couples[p] = couple;
      if (Direct) {
        press.sums.add(pair.first, exchange.on_first());
        press.sums.add(pair.second, exchange.on_second());
      } else {
      outbox.put(2 * lane, pair.first, exchange.on_first());
      outbox.put(2 * lane + 1, pair.second, exchange.on_second());
      }
    }
    if (!Direct) outbox.send(2 * lesser(count - first, 32), lane, press.sums.sums);
  }
  finish_in_order();
}

template <int Rounds, int Least = 8, bool Direct = false>
void launch(Executor& executor, const PressSpheres& press, Order order) {
  launch_early(executor, press.pairs.couples != nullptr ? press_spheres<Rounds, true, 6, false> : press_spheres<Rounds, false, Least, Direct>,
               blocks_for(press.pairs.count, 32 * kWarps * Rounds), 32 * kWarps, press, order);
}

}  // namespace

void press_spheres_on_gpu(Executor& executor, const PressSpheres& press, Order order) {
  if (press.pairs.count == 0) return;
  const int variant = std::getenv("V") ? std::atoi(std::getenv("V")) : 0;
  if (variant == 1) return launch<8, 10>(executor, press, order);
  if (variant == 2) return launch<4, 8>(executor, press, order);
  if (variant == 3) return launch<8, 8, true>(executor, press, order);
  if (variant == 4) return launch<1, 8>(executor, press, order);
  if (variant == 5) return launch<4, 12>(executor, press, order);
  // A small bed is better served by more warps than by fuller ones.
  if (press.pairs.count < 1'000'000) return launch<2>(executor, press, order);
  launch<8>(executor, press, order);
}

}  // namespace dynascope::granular
