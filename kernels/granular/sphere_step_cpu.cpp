// Each thread takes a range of grains and their pairs, and gathers the contacts into batches for SIMD.
#include <omp.h>

#include <array>
#include <vector>

#include "kernels/core/vectorised.h"
#include "kernels/granular/sphere_kernels.h"

namespace dynascope::granular {
namespace {

constexpr int kBatch = 64;

// Four words, which the compiler can spread across lanes with a few shuffles.
struct alignas(16) Spring {
  Float3 stretch;
  float unused;
};

class ThreadRange {
 public:
  ThreadRange(const ContactForces& forces, Index first, Index end) : forces_(forces), first_(first), end_(end) {}

  template <bool HasRolling>
  void evaluate_pairs(Index from, Index to) {
    for (Index p = from; p < to;) {
      int count = 0;
      for (; p < to && count < kBatch; ++p) {
        const Pair pair = forces_.pairs.items[p];
        const bool in_contact = forces_.overlaps(pair);
        forces_.set_contact_flag(p, pair, in_contact);
        picked_[count] = p;
        count += in_contact ? 1 : 0;
      }
      gather<HasRolling>(count);
      evaluate<HasRolling>(count);
      scatter<HasRolling>(count);
    }
  }

  void add_deferred() const {
    for (const auto& [grain, wrench] : deferred_) forces_.sums.add(grain, wrench);
  }

 private:
  template <bool HasRolling>
  void gather(int count) {
    for (int k = 0; k < count; ++k) {
      const Pair pair = forces_.pairs.items[picked_[k]];
      const Grains& grains = forces_.grains;
      for (int side = 0; side < 2; ++side) {
        const int i = side == 0 ? pair.first() : pair.second();
        positions_[side][k] = grains.positions[i];
        motions_[side][k] = grains.motions[i];
        spins_[side][k] = grains.spins[i];
      }
      laws_[k] = grains.law(grains.motions[pair.first()].kind, grains.motions[pair.second()].kind);
      shears_[k].stretch = forces_.pairs.shears[picked_[k]];
      if (HasRolling) couples_[k].stretch = forces_.pairs.couples[picked_[k]];
    }
  }

  template <bool HasRolling>
  void evaluate(int count) {
    const ContactForces forces = forces_;
    for (int k = 0; k < count; ++k) {
      Float3 shear = shears_[k].stretch;
      Float3 couple = couples_[k].stretch;
      const PairWrench pair_wrench =
          forces.evaluate(laws_[k], {positions_[0][k], motions_[0][k], spins_[0][k]},
                          {positions_[1][k], motions_[1][k], spins_[1][k]}, shear, HasRolling ? &couple : nullptr);
      int row = 0;
      UNROLL
      for (const Float3& v : {pair_wrench.force, pair_wrench.torque, pair_wrench.second_torque, shear, couple}) {
        results_[row++][k] = v.x;
        results_[row++][k] = v.y;
        results_[row++][k] = v.z;
      }
    }
  }

  template <bool HasRolling>
  void scatter(int count) {
    for (int k = 0; k < count; ++k) {
      const auto result = [&](int row) { return Float3{results_[row][k], results_[row + 1][k], results_[row + 2][k]}; };
      const Pair pair = forces_.pairs.items[picked_[k]];
      const PairWrench pair_wrench{result(0), result(3), result(6)};
      add(pair.first(), pair_wrench.on_first());
      add(pair.second(), pair_wrench.on_second());
      forces_.pairs.shears[picked_[k]] = result(9);
      if (HasRolling) forces_.pairs.couples[picked_[k]] = result(12);
    }
  }

  void add(int grain, const Wrench& wrench) {
    if (grain >= first_ && grain < end_) return forces_.sums.add_exclusive(grain, wrench);
    defer(grain, wrench);
  }
  __attribute__((noinline)) void defer(int grain, Wrench wrench) { deferred_.emplace_back(grain, wrench); }

  const ContactForces forces_;
  const Index first_;
  const Index end_;
  std::vector<std::pair<int, Wrench>> deferred_;
  Index picked_[kBatch];
  Position positions_[2][kBatch];
  Motion motions_[2][kBatch];
  Spin spins_[2][kBatch];
  ContactLaw laws_[kBatch];
  Spring shears_[kBatch];
  Spring couples_[kBatch];
  float results_[15][kBatch];
};

}  // namespace

void step_spheres_on_cpu(int threads, Index count, const Index* ends, const ContactForces& forces,
                         const IntegrateSpheres& integrate) {
  constexpr Index kMinGrainsPerThread = 128;
#pragma omp parallel num_threads(clamp<Index>(count / kMinGrainsPerThread, 1, threads))
  {
    const Index first = count * omp_get_thread_num() / omp_get_num_threads();
    const Index end = count * (omp_get_thread_num() + 1) / omp_get_num_threads();
    const auto pairs_before = [&](Index grain) { return grain == 0 ? 0 : ends[grain - 1]; };
    ThreadRange range(forces, first, end);
    run_vectorised([&](auto /*lanes*/) {
      if (forces.pairs.couples != nullptr) return range.evaluate_pairs<true>(pairs_before(first), pairs_before(end));
      range.evaluate_pairs<false>(pairs_before(first), pairs_before(end));
    });
#pragma omp barrier
    range.add_deferred();
#pragma omp barrier
    run_vectorised([&](auto /*lanes*/) {
      const IntegrateSpheres local = integrate;
      for (Index i = first; i < end; ++i) local(i, local.load(i), local.sums.take(i));
    });
  }
}

}  // namespace dynascope::granular
