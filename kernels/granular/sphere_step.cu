// A warp takes a run of pairs, and packs those that touch so that every lane has a contact to work on.
#include "kernels/core/heavy_launch.cuh"
#include "kernels/granular/sphere_kernels.h"

namespace dynascope::granular {
namespace {

constexpr int kWarps = 4;
constexpr int kRounds = 2;  // pairs for each lane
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
  // Five groups of lanes each take a run of places, and join neighbours that are for the same grain.
  __device__ void send(int first, int count, int lane, WrenchSum* sums) const {
    constexpr int kRun = 7;
    const int from = lane / 6 * kRun;
    Index total = 0;
    UNROLL
    for (int k = 0; k < kRun; ++k) {
      const int place = first + from + k;
      if (from + k >= count) break;
      total += static_cast<Index>(parts[6 * place + lane % 6]);
      if (k + 1 < kRun && from + k + 1 < count && grains[place + 1] == grains[place]) continue;
      atomic_add(reinterpret_cast<Index*>(sums + grains[place])[lane % 6], total);
      total = 0;
    }
  }
};

template <bool Rolls>
__global__ void __launch_bounds__(32 * kWarps, Rolls ? 6 : 8)
    press_spheres(const __grid_constant__ PressSpheres press, Order order) {
  __shared__ std::uint8_t all_picks[kWarps][32 * kRounds];
  __shared__ __align__(16) Outbox outboxes[kWarps];
  start_in_order(order);
  const int lane = threadIdx.x % 32;
  std::uint8_t* picks = all_picks[threadIdx.x / 32];
  Outbox& outbox = outboxes[threadIdx.x / 32];
  const Pairs& pairs = press.pairs;
  const Index start = (Index{blockIdx.x} * kWarps + threadIdx.x / 32) * (32 * kRounds);

  // All the loads come first, so that they overlap.
  Pair own[kRounds];
  bool touches[kRounds];
  const bool is_void = press.turn.is_void();
  UNROLL
  for (int k = 0; k < kRounds; ++k) own[k] = pairs.items[min(start + 32 * k + lane, pairs.count - 1)];
  if (is_void) return finish_in_order();
  UNROLL
  for (int k = 0; k < kRounds; ++k) touches[k] = press.overlaps(own[k]);
  int count = 0;
  UNROLL
  for (int k = 0; k < kRounds; ++k) {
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
      const Sphere a = press.sphere(pair.first());
      const Sphere b = press.sphere(pair.second());
      Float3 shear = pairs.shears[p];
      Float3 couple = Rolls ? pairs.couples[p] : Float3{};
      const Exchange exchange =
          press.press(press.grains.law(a.motion.kind, b.motion.kind), a, b, shear, Rolls ? &couple : nullptr);
      pairs.shears[p] = shear;
      if (Rolls) pairs.couples[p] = couple;
      // The later grain is mostly the one that lists the pair, and so the same as in the next lane.
      outbox.put(lane + (pair.first() > pair.second() ? 0 : 32), pair.first(), exchange.on_first());
      outbox.put(lane + (pair.first() > pair.second() ? 32 : 0), pair.second(), exchange.on_second());
    }
    __syncwarp();
    outbox.send(0, min(count - first, 32), lane, press.sums.sums);
    outbox.send(32, min(count - first, 32), lane, press.sums.sums);
    __syncwarp();
  }
  finish_in_order();
}

// A block takes its grains' sums in one coalesced sweep.
__global__ void __launch_bounds__(kBlock) move_spheres(Index count, const __grid_constant__ MoveSpheres move) {
  constexpr int kParts = sizeof(WrenchSum) / sizeof(int4);
  __shared__ int4 taken[kBlock * kParts];
  start_in_order(Order::After);
  if (move.turn.is_void()) return;
  const Index first = Index{blockIdx.x} * kBlock;
  const Index i = first + threadIdx.x;
  int4* sums = reinterpret_cast<int4*>(move.sums.sums + first);
  int4 parts[kParts];
  const auto exists = [&](int k) { return k * kBlock + threadIdx.x < (count - first) * kParts; };
  UNROLL
  for (int k = 0; k < kParts; ++k) parts[k] = exists(k) ? sums[k * kBlock + threadIdx.x] : int4{};
  const Mover::Moving grain = move.load(min(i, count - 1));
  UNROLL
  for (int k = 0; k < kParts; ++k) taken[k * kBlock + threadIdx.x] = parts[k];
  __syncthreads();
  UNROLL
  for (int k = 0; k < kParts; ++k) {
    if (exists(k)) sums[k * kBlock + threadIdx.x] = {};
  }
  if (i < count) move(i, grain, move.sums.value(reinterpret_cast<const WrenchSum*>(taken)[threadIdx.x]));
}

}  // namespace

void step_spheres_on_gpu(Executor& executor, Index count, const PressSpheres& press, const MoveSpheres& move,
                         Order order) {
  if (press.pairs.count > 0) {
    launch_early(executor, press.pairs.couples != nullptr ? press_spheres<true> : press_spheres<false>,
                 blocks_for(press.pairs.count, 32 * kWarps * kRounds), 32 * kWarps, press, order);
  }
  if (count > 0) launch_early(executor, move_spheres, blocks_for(count), kBlock, count, move);
}

}  // namespace dynascope::granular
