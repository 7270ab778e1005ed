// A warp takes a range of pairs, and compacts those in contact so that every lane has one to evaluate.
#include "kernels/core/heavy_launch.cuh"
#include "kernels/granular/sphere_kernels.h"

namespace dynascope::granular {
namespace {

constexpr int kWarps = 4;
constexpr int kRounds = 2;  // pairs for each lane
constexpr unsigned kAllLanes = 0xFFFFFFFFU;

// Stages a warp's wrenches, so that the six components of each grain reach memory as one atomic request.
struct ScatterBuffer {
  float parts[64 * 6];
  int grains[64];

  __device__ void put(int slot, int grain, const Wrench& wrench) {
    grains[slot] = grain;
    auto* to = reinterpret_cast<float2*>(parts + 6 * slot);
    to[0] = {wrench.force.x, wrench.force.y};
    to[1] = {wrench.force.z, wrench.torque.x};
    to[2] = {wrench.torque.y, wrench.torque.z};
  }
  // Five groups of six lanes each take a range of slots, and sum consecutive slots of the same grain.
  __device__ void flush(int first, int count, int lane, WrenchSum* sums) const {
    constexpr int kRun = 7;
    const int from = lane / 6 * kRun;
    Index total = 0;
    UNROLL
    for (int k = 0; k < kRun; ++k) {
      const int slot = first + from + k;
      if (from + k >= count) break;
      total += static_cast<Index>(parts[6 * slot + lane % 6]);
      if (k + 1 < kRun && from + k + 1 < count && grains[slot + 1] == grains[slot]) continue;
      atomic_add(reinterpret_cast<Index*>(sums + grains[slot])[lane % 6], total);
      total = 0;
    }
  }
};

template <bool HasRolling>
__global__ void __launch_bounds__(32 * kWarps, HasRolling ? 6 : 8)
    sphere_forces(const __grid_constant__ ContactForces forces, Order order) {
  __shared__ std::uint8_t all_picks[kWarps][32 * kRounds];
  __shared__ __align__(16) ScatterBuffer scatter_buffers[kWarps];
  start_in_order(order);
  const int lane = threadIdx.x % 32;
  std::uint8_t* picks = all_picks[threadIdx.x / 32];
  ScatterBuffer& scatter = scatter_buffers[threadIdx.x / 32];
  const Pairs& pairs = forces.pairs;
  const Index start = (Index{blockIdx.x} * kWarps + threadIdx.x / 32) * (32 * kRounds);

  // All the loads come first, so that they overlap.
  Pair own[kRounds];
  bool in_contact[kRounds];
  const bool is_skipped = forces.batch.is_skipped();
  UNROLL
  for (int k = 0; k < kRounds; ++k) own[k] = pairs.items[min(start + 32 * k + lane, pairs.count - 1)];
  if (is_skipped) return finish_in_order();
  UNROLL
  for (int k = 0; k < kRounds; ++k) in_contact[k] = forces.overlaps(own[k]);
  int count = 0;
  UNROLL
  for (int k = 0; k < kRounds; ++k) {
    const bool exists = start + 32 * k + lane < pairs.count;
    if (exists) forces.set_contact_flag(start + 32 * k + lane, own[k], in_contact[k]);
    const unsigned picked = __ballot_sync(kAllLanes, exists && in_contact[k]);
    if (exists && in_contact[k]) picks[count + __popc(picked & ((1U << lane) - 1))] = 32 * k + lane;
    count += __popc(picked);
  }
  __syncwarp();

  for (int first = 0; first < count; first += 32) {
    if (first + lane < count) {
      const Index p = start + picks[first + lane];
      const Pair pair = pairs.items[p];
      const Sphere a = forces.sphere(pair.first());
      const Sphere b = forces.sphere(pair.second());
      Float3 shear = pairs.shears[p];
      Float3 couple = HasRolling ? pairs.couples[p] : Float3{};
      const PairWrench pair_wrench =
          forces.evaluate(forces.grains.law(a.motion.kind, b.motion.kind), a, b, shear, HasRolling ? &couple : nullptr);
      pairs.shears[p] = shear;
      if (HasRolling) pairs.couples[p] = couple;
      // The later grain is mostly the one that lists the pair, and so the same as in the next lane.
      scatter.put(lane + (pair.first() > pair.second() ? 0 : 32), pair.first(), pair_wrench.on_first());
      scatter.put(lane + (pair.first() > pair.second() ? 32 : 0), pair.second(), pair_wrench.on_second());
    }
    __syncwarp();
    scatter.flush(0, min(count - first, 32), lane, forces.sums.sums);
    scatter.flush(32, min(count - first, 32), lane, forces.sums.sums);
    __syncwarp();
  }
  finish_in_order();
}

// A block takes its grains' sums in one coalesced sweep.
__global__ void __launch_bounds__(kBlock)
    integrate_spheres(Index count, const __grid_constant__ IntegrateSpheres integrate) {
  constexpr int kParts = sizeof(WrenchSum) / sizeof(int4);
  __shared__ int4 taken[kBlock * kParts];
  start_in_order(Order::After);
  if (integrate.batch.is_skipped()) return;
  const Index first = Index{blockIdx.x} * kBlock;
  const Index i = first + threadIdx.x;
  int4* sums = reinterpret_cast<int4*>(integrate.sums.sums + first);
  int4 parts[kParts];
  const auto exists = [&](int k) { return k * kBlock + threadIdx.x < (count - first) * kParts; };
  UNROLL
  for (int k = 0; k < kParts; ++k) parts[k] = exists(k) ? sums[k * kBlock + threadIdx.x] : int4{};
  const Integrator::GrainState grain = integrate.load(min(i, count - 1));
  UNROLL
  for (int k = 0; k < kParts; ++k) taken[k * kBlock + threadIdx.x] = parts[k];
  __syncthreads();
  UNROLL
  for (int k = 0; k < kParts; ++k) {
    if (exists(k)) sums[k * kBlock + threadIdx.x] = {};
  }
  if (i < count) integrate(i, grain, integrate.sums.value(reinterpret_cast<const WrenchSum*>(taken)[threadIdx.x]));
}

}  // namespace

void step_spheres_on_gpu(Executor& executor, Index count, const ContactForces& forces,
                         const IntegrateSpheres& integrate, Order order) {
  if (forces.pairs.count > 0) {
    launch_early(executor, forces.pairs.couples != nullptr ? sphere_forces<true> : sphere_forces<false>,
                 blocks_for(forces.pairs.count, 32 * kWarps * kRounds), 32 * kWarps, forces, order);
  }
  if (count > 0) launch_early(executor, integrate_spheres, blocks_for(count), kBlock, count, integrate);
}

}  // namespace dynascope::granular
