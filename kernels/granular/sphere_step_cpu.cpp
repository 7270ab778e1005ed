// Each thread takes a run of grains and their pairs. It gathers those that touch into batches for the vector units.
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

class Share {
 public:
  Share(const PressSpheres& press, Index first, Index end) : press_(press), first_(first), end_(end) {}

  template <bool Rolls>
  void press_pairs(Index from, Index to) {
    for (Index p = from; p < to;) {
      int count = 0;
      for (; p < to && count < kBatch; ++p) {
        const Pair pair = press_.pairs.items[p];
        const bool touches = press_.overlaps(pair);
        press_.note(p, pair, touches);
        picked_[count] = p;
        count += touches ? 1 : 0;
      }
      gather<Rolls>(count);
      press<Rolls>(count);
      scatter<Rolls>(count);
    }
  }

  void add_to_other_shares() const {
    for (const auto& [grain, wrench] : for_others_) press_.sums.add(grain, wrench);
  }

 private:
  template <bool Rolls>
  void gather(int count) {
    for (int k = 0; k < count; ++k) {
      const Pair pair = press_.pairs.items[picked_[k]];
      const Grains& grains = press_.grains;
      for (int side = 0; side < 2; ++side) {
        const int i = side == 0 ? pair.first() : pair.second();
        places_[side][k] = grains.places[i];
        motions_[side][k] = grains.motions[i];
        spins_[side][k] = grains.spins[i];
      }
      laws_[k] = grains.law(grains.motions[pair.first()].kind, grains.motions[pair.second()].kind);
      shears_[k].stretch = press_.pairs.shears[picked_[k]];
      if (Rolls) couples_[k].stretch = press_.pairs.couples[picked_[k]];
    }
  }

  template <bool Rolls>
  void press(int count) {
    const PressSpheres press = press_;
    for (int k = 0; k < count; ++k) {
      Float3 shear = shears_[k].stretch;
      Float3 couple = couples_[k].stretch;
      const Exchange exchange =
          press.press(laws_[k], {places_[0][k], motions_[0][k], spins_[0][k]},
                      {places_[1][k], motions_[1][k], spins_[1][k]}, shear, Rolls ? &couple : nullptr);
      int row = 0;
      UNROLL
      for (const Float3& v : {exchange.force, exchange.torque, exchange.second_torque, shear, couple}) {
        results_[row++][k] = v.x;
        results_[row++][k] = v.y;
        results_[row++][k] = v.z;
      }
    }
  }

  template <bool Rolls>
  void scatter(int count) {
    for (int k = 0; k < count; ++k) {
      const auto result = [&](int row) { return Float3{results_[row][k], results_[row + 1][k], results_[row + 2][k]}; };
      const Pair pair = press_.pairs.items[picked_[k]];
      const Exchange exchange{result(0), result(3), result(6)};
      add(pair.first(), exchange.on_first());
      add(pair.second(), exchange.on_second());
      press_.pairs.shears[picked_[k]] = result(9);
      if (Rolls) press_.pairs.couples[picked_[k]] = result(12);
    }
  }

  void add(int grain, const Wrench& wrench) {
    if (grain >= first_ && grain < end_) return press_.sums.add_alone(grain, wrench);
    defer(grain, wrench);
  }
  __attribute__((noinline)) void defer(int grain, Wrench wrench) { for_others_.emplace_back(grain, wrench); }

  const PressSpheres press_;
  const Index first_;
  const Index end_;
  std::vector<std::pair<int, Wrench>> for_others_;
  Index picked_[kBatch];
  Place places_[2][kBatch];
  Motion motions_[2][kBatch];
  Spin spins_[2][kBatch];
  Law laws_[kBatch];
  Spring shears_[kBatch];
  Spring couples_[kBatch];
  float results_[15][kBatch];
};

}  // namespace

void step_spheres_on_cpu(int threads, Index count, const Index* ends, const PressSpheres& press,
                         const MoveSpheres& move) {
  constexpr Index kMinShare = 128;
#pragma omp parallel num_threads(clamp<Index>(count / kMinShare, 1, threads))
  {
    const Index first = count * omp_get_thread_num() / omp_get_num_threads();
    const Index end = count * (omp_get_thread_num() + 1) / omp_get_num_threads();
    const auto pairs_before = [&](Index grain) { return grain == 0 ? 0 : ends[grain - 1]; };
    Share share(press, first, end);
    run_vectorised([&](auto /*lanes*/) {
      if (press.pairs.couples != nullptr) return share.press_pairs<true>(pairs_before(first), pairs_before(end));
      share.press_pairs<false>(pairs_before(first), pairs_before(end));
    });
#pragma omp barrier
    share.add_to_other_shares();
#pragma omp barrier
    run_vectorised([&](auto /*lanes*/) {
      const MoveSpheres local = move;
      for (Index i = first; i < end; ++i) local(i, local.load(i), local.sums.take(i));
    });
  }
}

}  // namespace dynascope::granular
