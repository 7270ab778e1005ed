#include <vector>

#include "kernels/fluid/cpu_packs.h"

namespace dynascope::fluid {
namespace {

constexpr int kMoments = 10;

// Moves a cell's state, or a pack's, to and from ten arrays that lie `pitch` apart.
template <class Real>
ALWAYS_INLINE CellState<Real> load_state(const float* first, int pitch) {
  const auto at = [&](int k) { return load_pack<Real>(first + k * pitch); };
  return {at(0), {at(1), at(2), at(3)}, {at(4), at(5), at(6), at(7), at(8), at(9)}};
}
template <class Real>
ALWAYS_INLINE void store_state(float* first, int pitch, const CellState<Real>& s) {
  const Real all[kMoments] = {s.density,   s.velocity.x, s.velocity.y, s.velocity.z, s.stress.xx,
                              s.stress.yy, s.stress.zz,  s.stress.xy,  s.stress.xz,  s.stress.yz};
  UNROLL
  for (int k = 0; k < kMoments; ++k) {
    if constexpr (std::is_same_v<Real, float>) {
      first[k * pitch] = all[k];
    } else {
      store_pack(first + k * pitch, all[k]);
    }
  }
}

// Marches along y. It keeps the populations that three rows send into the present plane.
template <class T, int Dimensions>
class RowMarcher {
 public:
  explicit RowMarcher(const Step& step)
      : step_(step),
        cells_(step.flow.cells),
        pitch_((ceil_div(cells_.x, kMaxPackWidth) + 2) * kMaxPackWidth),
        states_(static_cast<std::size_t>(kMoments) * pitch_),
        sent_(static_cast<std::size_t>(3) * kCount * pitch_) {}

  void step_rows(int first, int past) {
    for (int row = first; row < past; ++row) {
      const int y = row % cells_.y;
      const int z = row / cells_.y;
      for (int source = row == first || y == 0 ? y - 1 : y + 1; source <= y + 1; ++source) {
        for (int rise = 2 - Dimensions; rise <= Dimensions - 2; ++rise) {
          unpack({0, source, z - rise});
          send(source, rise);
          send_ends({0, source, z - rise}, rise);
        }
      }
      const CellRun run{{0, y, z}, Index{row} * cells_.x, cells_.x};
      collide(run);
      pack(run.index);
    }
  }

 private:
  static constexpr int kCount = kDirectionsIn<Dimensions>;

  float* sent(int y, int direction) { return &sent_[((y + 1) % 3 * kCount + direction) * pitch_ + kMaxPackWidth]; }

  void unpack(Int3 first) {
    const GhostCells& ghosts = step_.ghosts;
    if (const Boundary side = ghosts.faces.crossed(cells_, first); side != Boundary::Periodic) {
      for (int x = 0; x < cells_.x; ++x) store_state(&states_[x], pitch_, ghosts.ghost_state(side, cells_, {}));
      return;
    }
    const Index row = cell_index(cells_, wrapped(first, cells_));
    run_vectorised(
        [from = step_.flow.moments<T>(), row, to = states_.data(), pitch = pitch_, size = cells_.x](auto /*lanes*/) {
#pragma GCC ivdep
          for (int x = 0; x < size; ++x) store_state(to + x, pitch, from.load(row + x, Dimensions).state());
        });
  }

  void pack(Index row) {
    run_vectorised([to = StepMoments<T, Dimensions>{step_}, row, from = states_.data(), pitch = pitch_,
                    size = cells_.x](auto /*lanes*/) {
#pragma GCC ivdep
      for (int x = 0; x < size; ++x) to.store(row + x, load_state<float>(from + x, pitch));
    });
  }

  // Stores the populations whose z velocity is `rise`.
  void send(int y, int rise) {
    run_vectorised([from = states_.data(), to = sent(y, 0), pitch = pitch_, size = cells_.x, rise](auto lanes) {
      using Pack = typename PackOf<lanes()>::Type;
      for (int x = 0; x < size; x += lanes()) {
        Pack f[kDirections];
        reconstruct<Dimensions>(load_state<Pack>(from + x, pitch), f);
        UNROLL
        for (int i = 0; i < kCount; ++i) {
          if (velocity_of(i).z == rise) store_pack(to + i * pitch + x, f[i]);
        }
      }
    });
  }

  void send_ends(Int3 p, int rise) {
    for (const int x : {-1, cells_.x}) {
      float f[kDirections];
      StepMoments<T, Dimensions>{step_}.leaving({x, p.y, p.z}, f);
      UNROLL
      for (int i = 0; i < kCount; ++i) {
        if (velocity_of(i).z == rise) sent(p.y, i)[x] = f[i];
      }
    }
  }

  void collide(const CellRun& run) {
    const float* sources[kCount];
    for (int i = 0; i < kCount; ++i) sources[i] = sent(run.first.y - velocity_of(i).y, i) - velocity_of(i).x;
    run_vectorised(
        [&, collision = step_.collision, body_force = step_.body_force, times = step_.eddy_times](auto lanes) {
          using Pack = typename PackOf<lanes()>::Type;
          for (int x = 0; x < run.count; x += lanes()) {
            Pack f[kDirections];
            UNROLL
            for (int i = 0; i < kCount; ++i) f[i] = load_pack<Pack>(sources[i] + x);
            const Moments<Dimensions, Pack> m(f);
            const Pack time = times != nullptr ? load_pack<Pack>(times + run.index + x) : Pack{};
            CellState<Pack> after = regularised(m, collision, NoForce{}, times != nullptr ? &time : nullptr);
            if (body_force.is_active()) {
              const Vec3<Pack> force = force_on<Pack>(body_force, run, x);
              after.velocity = with_force(m.velocity, force);
              store_velocity(body_force, run, x, m.velocity, force);
            }
            store_state(states_.data() + x, pitch_, after);
          }
        });
  }

  const Step& step_;
  Int3 cells_;
  int pitch_;
  std::vector<float> states_;
  std::vector<float> sent_;
};

}  // namespace

void step_moments_cpu(Executor& executor, const Step& step) {
  with_format<Fixed>(step.flow, [&](auto value, auto dimensions) {
    using Marcher = RowMarcher<decltype(value), dimensions()>;
    parallel_rows(executor, step.layers, [&](int first, int past) { Marcher(step).step_rows(first, past); });
  });
}

}  // namespace dynascope::fluid
